package kettle

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/spec"
)

func appendStreams(s *step) {
	s.flow = s.side("head_name").flow
	s.appendFlow(s.side("tail_name").flow)
}

// merge starts the flow with the rows of some steps.
func (s *step) merge(from []*node) {
	for i, n := range from {
		incoming := s.input(n)
		if i == 0 {
			s.flow = s.branch(incoming).flow
		} else {
			s.note("the rows of its inputs come one input after another, where Kettle mixes them as they arrive")
			s.appendFlow(incoming)
		}
	}
}

// appendFlow adds the rows of another flow, whose fields Kettle lines up by position.
func (s *step) appendFlow(f *flow) {
	other := s.branch(f)
	switch own, theirs := names(s.columns), names(other.columns); {
	case s.refused:
		return
	case s.open || other.open:
		s.note("its inputs' columns are lined up by name, where Kettle goes by position")
		s.open = true
	case len(own) == len(theirs):
		other.rename(theirs, own)
	case !slices.Equal(own[:min(len(own), len(theirs))], theirs[:min(len(own), len(theirs))]):
		s.refuse("its inputs have different fields")
	}
	s.unsort()
	for _, c := range other.columns {
		at := s.index(c.name)
		if at < 0 {
			s.set(c)
			continue
		}
		own := &s.columns[at]
		if c.kind == date {
			own.raw = own.raw && c.raw && own.mask == c.mask
		} else {
			own.raw = own.raw || c.raw
		}
	}
	s.absorb(other.flow)
	s.add("append", "with", other.table.Field())
}

// side returns the input that one of the step's tags names.
func (s *step) side(tags ...string) *step { return s.sideNamed(s.get(tags...)) }

func (s *step) sideNamed(name string) *step {
	n := s.named[name]
	if !slices.Contains(s.from, n) {
		s.refuse("no hop comes from %q, which it names as an input", name)
		return s.branch(&flow{refused: true, open: true})
	}
	return s.branch(s.input(n))
}

// join adds a join with the rows of another side. It is refused if that side was.
func (s *step) join(other *step, keys []string, kind string, more ...any) {
	s.refused = s.refused || other.refused
	s.absorb(other.flow)
	s.add("join", append([]any{"with", other.table.Field(), "keys", keys, "kind", kind}, more...)...)
}

// joinKeys gives both sides a working column for each pair of keys, in which cells are the same
// text just when Kettle would match them. That is so for two nulls too.
func (s *step) joinKeys(other *step, own, theirs []column) (working []string) {
	if len(own) == 0 || len(own) != len(theirs) {
		s.refuse("its two sides need the same number of keys, and at least one")
		return nil
	}
	for i, a := range own {
		b := theirs[i]
		b.ignoresCase = a.ignoresCase
		if a.kind.isNumber() && b.kind == unknown || b.kind.isNumber() && a.kind == unknown {
			a.kind, b.kind = number, number
			a.raw, b.raw = true, true
		} else if (a.kind == date) != (b.kind == date) && (a.kind == unknown || b.kind == unknown) {
			a.kind, b.kind = date, date
		}
		name := s.keyName(other)
		s.derive(name, format{kind: text}, "concat("+asKey(a)+")")
		other.derive(name, format{kind: text}, "concat("+asKey(b)+")")
		working = append(working, name)
	}
	return working
}

// keyName returns a name for a working key that neither side has.
func (s *step) keyName(other *step) string {
	name := s.freeName("_key")
	for other.index(name) >= 0 {
		name = s.freeName(name + "_")
	}
	return name
}

var joinKinds = map[string]string{"INNER": "inner", "LEFT OUTER": "left", "RIGHT OUTER": "right", "FULL OUTER": "full"}

func mergeJoin(s *step) {
	left, right := s.side("step1", "transform1"), s.side("step2", "transform2")
	kind := joinKinds[strings.ToUpper(s.get("join_type"))]
	left.refused = s.refused
	if s.refused {
		return
	}
	s.flow = left.flow
	if kind == "" {
		s.refuse("the join type %q cannot be carried over", s.get("join_type"))
	}
	own, theirs := s.columnsAt("keys_1/key"), right.columnsAt("keys_2/key")
	s.noteUnsorted(own)
	s.noteUnsorted(theirs)
	for _, c := range slices.Concat(own, theirs) { // Of a query's columns, only the keys become known.
		if slices.Contains(own, c) && s.index(c.name) < 0 {
			s.set(c)
		}
		if slices.Contains(theirs, c) && right.index(c.name) < 0 {
			right.set(c)
		}
	}
	keys := s.joinKeys(right, own, theirs)
	old := names(right.columns)
	as := s.joinAllFields(right, keys, kind)
	// A recipe's join puts the rows that only the right side has last. Kettle gives them in the order of their keys.
	if (kind == "right" || kind == "full") && !s.refused {
		var by []*spec.Value
		for i, key := range keys {
			other := column{name: as[slices.Index(old, theirs[i].name)]}
			s.derive(key, own[i].format, fmt.Sprintf("coalesce(%s, %s)", own[i].ref(), other.ref()))
			by = append(by, mergeOrder(column{name: key, ignoresCase: own[i].ignoresCase}))
		}
		s.add("sort", "by", by)
		s.unsort()
	}
	s.drop(keys...)
}

// joinAllFields joins by working keys, and brings in all the other side's fields. It returns the names that they get.
func (s *step) joinAllFields(right *step, keys []string, kind string) []string {
	old := names(right.columns)
	as := slices.Clone(old)
	for i, c := range right.columns {
		if !slices.Contains(keys, c.name) {
			c.name = s.freeName(c.name)
			c.sortRank = 0
			as[i] = s.set(c).name
		}
	}
	right.rename(old, as)
	s.open = s.open || right.open
	if s.open {
		s.note("another name that both sides have gets the prefix right_, where Kettle adds _1")
		s.join(right, keys, kind, "prefix", "right_")
	} else {
		s.join(right, keys, kind)
	}
	return as
}

// noteUnsorted tells of a side of a merge join that is not known to be sorted by its keys.
func (s *step) noteUnsorted(keys []column) {
	if !sortedBy(keys) {
		s.note("the recipe finds every match, where Kettle misses some if its inputs are not sorted")
	}
}

// mergeOrder returns the key of a sort step that orders a column as Kettle's merging steps give their rows.
func mergeOrder(c column) *spec.Value {
	return spec.Mapping("column", c.name, "nulls_first", true, "ignore_case", c.ignoresCase)
}
