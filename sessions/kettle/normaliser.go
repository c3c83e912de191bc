package kettle

import (
	"slices"
	"strings"

	"decant/engine/spec"
)

func init() { register(normalise, needsRows|rowWise, "Normaliser") }

func normalise(s *step) {
	entries := s.all("fields/field")
	if entries == nil {
		s.refuse("it has no fields")
	}
	values, places := s.places(entries)
	if s.broken {
		return
	}
	var mapping []*spec.Value
	filling := make([][]column, len(values))
	for i, e := range entries {
		c := s.column(e.get("name"))
		filling[places[i]] = append(filling[places[i]], c)
		mapping = append(mapping, spec.Mapping("column", c.name, "key", spec.Plain(e.get("value")), "value", values[places[i]]))
	}
	var added []column
	for i, name := range values {
		added = append(added, s.common(name, filling[i]))
	}
	s.forget(names(slices.Concat(filling...))...)
	key := s.set(column{name: s.fresh(s.get("typefield")), format: format{kind: text}})
	s.add("unpivot", "key", key.name, "mapping", mapping)
	if strings.ContainsAny(strings.Join(s.ofEachField("value"), ""), "0123456789") { // such labels could be typed as numbers or dates
		s.cast([]string{key.name}, text)
	}
	s.columns = append(s.columns, added...)
}

// places returns the new fields, and which of them each entry fills. Kettle goes by the order
// of a type's entries, whatever field they name. Hop did so too, and now goes by the name.
func (s *step) places(entries []*element) (values []string, places []int) {
	for _, e := range entries {
		addOnce(&values, s.fixed(e.get("norm")))
	}
	placed := map[string]int{}
	for _, e := range entries {
		named, position := slices.Index(values, s.fixed(e.get("norm"))), placed[e.get("value")]
		placed[e.get("value")]++
		switch {
		case position >= len(values):
			s.refuse("the type %q has more fields than there are new ones", e.get("value"))
		case position != named && s.isHop:
			s.note("%q goes in %q, which it is listed for; older releases of Hop put it in %q", e.get("name"), values[named], values[position])
			position = named
		case position != named:
			s.note("Kettle puts %q in %q by its position, though it is listed for %q; so does the recipe", e.get("name"), values[position], values[named])
		}
		places = append(places, position)
	}
	return values, places
}

// common returns the column that holds the cells of some others. If their types clash, it turns them into text first.
func (s *step) common(name string, columns []column) column {
	merged := column{name: name}
	for i, c := range columns {
		switch {
		case i == 0:
			merged.format, merged.raw = c.format, c.raw
		case c.kind == unknown || merged.kind == unknown:
			merged.format = format{}
		case c.kind.isNumber() && merged.kind.isNumber():
			merged.kind, merged.raw = max(merged.kind, c.kind), merged.raw || c.raw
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
