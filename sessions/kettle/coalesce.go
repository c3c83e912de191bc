package kettle

import (
	"slices"
	"strings"
)

// coalesce works out all its fields from the row as it came. One with the name of an input field takes its place.
func coalesce(s *step) {
	declared := s.all("fields/field")
	inputs := make([][]column, len(declared))
	var removed, read []string
	for i, e := range declared {
		for name := range strings.SplitSeq(e.get("input"), ",") {
			name = strings.TrimSpace(name)
			if name != "" {
				inputs[i] = append(inputs[i], s.column(name))
			}
		}
		read = append(read, names(inputs[i])...)
		if e.on("remove") {
			isOutput := func(name string) bool { return name == s.resolve(e.get("name")) }
			removed = append(removed, slices.DeleteFunc(names(inputs[i]), isOutput)...)
		}
	}
	skipsEmpty := s.on("empty_is_null")
	var held []column // results that wait until no field needs the input of their name
	var heldFor []string
	for i, e := range declared {
		name := s.resolve(e.get("name"))
		if at := s.index(name); at >= 0 {
			name = s.columns[at].name
		}
		if name == "" || inputs[i] == nil {
			s.refuse("a field has no name or no inputs")
			return
		}
		as := s.formatOf(e)
		if as.kind == unknown {
			as = commonFormat(inputs[i])
		}
		if len(declared) > 1 && slices.Contains(read, name) {
			held = append(held, s.firstOf(s.freeName("_first"), inputs[i], as, skipsEmpty))
			heldFor = append(heldFor, name)
		} else {
			s.firstOf(name, inputs[i], as, skipsEmpty)
		}
	}
	s.drop(slices.Compact(slices.Sorted(slices.Values(removed)))...)
	for i, c := range held {
		if slices.Contains(removed, heldFor[i]) {
			s.rename([]string{c.name}, heldFor[i:i+1])
		} else {
			s.choose(heldFor[i], c.format, c.ref())
			s.drop(c.name)
		}
	}
}

// firstOf sets a column to the first of some others that is not null, in a given type.
func (s *step) firstOf(name string, inputs []column, f format, skipsEmpty bool) column {
	as := f.kind
	var values, working []string
	for _, c := range inputs {
		value := c.ref()
		if skipsEmpty {
			value = emptyAsNull(c)
		}
		switch {
		case as == text && !c.kind.mayBeText():
			value = s.asText(c)
		case as == text && c.kind == unknown:
			value = "cast(" + value + " as text)"
		case as == date && c.kind == date:
			value = asKey(c)
		case as != c.kind && as != unknown:
			converted := s.convert(s.derive(s.freeName("_copy"), c.format, value), format{kind: as})
			value = converted.ref()
			working = append(working, converted.name)
		}
		values = append(values, value)
	}
	result := s.choose(name, f, "coalesce("+strings.Join(values, ", ")+")")
	s.drop(working...)
	return result
}

// commonFormat returns the columns' type if they share one, the widest among numbers or dates, and otherwise text.
func commonFormat(columns []column) format {
	common := format{kind: columns[0].kind}
	for _, c := range columns {
		switch {
		case c.kind == unknown, common.kind == unknown:
			return format{}
		case c.kind.isNumber() && common.kind.isNumber():
			common.kind = max(common.kind, c.kind)
		case c.kind != common.kind:
			return format{kind: text}
		case c.typeName() == "Timestamp":
			common.mask = timestampMask
		}
	}
	return common
}
