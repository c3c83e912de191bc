package kettle

import (
	"slices"
	"strings"

	"decant/engine/spec"
)

func normalise(s *step) {
	entries := s.all("fields/field")
	if entries == nil {
		s.refuse("it has no fields")
	}
	values, targets := s.valueFields(entries)
	if s.refused {
		return
	}
	var mapping []*spec.Value
	filling := make([][]column, len(values))
	for i, e := range entries {
		c := s.column(e.get("name"))
		at := targets[i]
		filling[at] = append(filling[at], c)
		mapping = append(mapping, spec.Mapping("column", c.name, "key", spec.Plain(e.get("value")), "value", values[at]))
	}
	var added []column
	for i, name := range values {
		added = append(added, s.mergedColumn(name, filling[i]))
	}
	s.forget(names(slices.Concat(filling...))...)
	key := s.set(column{name: s.freeName(s.get("typefield")), format: format{kind: text}})
	s.add("unpivot", "key", key.name, "mapping", mapping)
	if strings.ContainsAny(strings.Join(s.ofEachField("value"), ""), "0123456789") { // Such labels could be typed as numbers or dates.
		s.cast([]string{key.name}, text)
	}
	s.columns = append(s.columns, added...)
}

// valueFields returns the names of the new fields, and for each entry the index of the one that it fills.
// Kettle goes by the order of a type's entries, whatever field they name. Hop did so too, and now goes by the name.
func (s *step) valueFields(entries []*element) (values []string, targets []int) {
	for _, e := range entries {
		values = appendOnce(values, s.resolve(e.get("norm")))
	}
	seen := map[string]int{}
	for _, e := range entries {
		byName := slices.Index(values, s.resolve(e.get("norm")))
		byOrder := seen[e.get("value")]
		seen[e.get("value")]++
		target := byOrder
		switch {
		case byOrder >= len(values):
			s.refuse("the type %q has more fields than there are new ones", e.get("value"))
		case byOrder != byName && s.isHop:
			s.note("%q goes in %q, which it is listed for; older releases of Hop put it in %q",
				e.get("name"), values[byName], values[byOrder])
			target = byName
		case byOrder != byName:
			s.note("Kettle puts %q in %q by its position, though it is listed for %q; so does the recipe",
				e.get("name"), values[byOrder], values[byName])
		}
		targets = append(targets, target)
	}
	return values, targets
}

// mergedColumn returns the column that holds the cells of some others. If their types clash, it turns them into text first.
func (s *step) mergedColumn(name string, columns []column) column {
	merged := column{name: name}
	for i, c := range columns {
		switch {
		case i == 0:
			merged.format, merged.raw = c.format, c.raw
		case c.kind == unknown || merged.kind == unknown:
			merged.format = format{}
		case c.kind.isNumber() && merged.kind.isNumber():
			merged.kind = max(merged.kind, c.kind)
			merged.raw = merged.raw || c.raw
		case c.kind == merged.kind:
			merged.raw = merged.raw && c.raw && c.mask == merged.mask
		default:
			for _, c := range columns {
				s.convert(s.column(c.name), format{kind: text})
			}
			return column{name: name, format: format{kind: text}}
		}
	}
	return merged
}
