package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/spec"
)

func init() {
	register(streamLookup, needsRows|twoSided, "StreamLookup")
	register(mergeJoin, needsRows|twoSided, "MergeJoin")
	register(func(s *step) {
		s.flow = s.side("head_name").flow
		s.appendFlow(s.side("tail_name").flow)
	}, needsRows|twoSided, "Append")
}

// merge starts the flow with the rows of some steps.
func (s *step) merge(from []*node) {
	for i, n := range from {
		if incoming := s.importer.flow(n, s.node); i == 0 {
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
	case s.broken:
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
		} else if own := &s.columns[at]; c.kind == date {
			own.raw = own.raw && c.raw && own.mask == c.mask
		} else {
			own.raw = own.raw || c.raw
		}
	}
	s.add("append", "with", other.nested())
}

// side returns the input that one of the step's tags names.
func (s *step) side(tags ...string) *step {
	n := s.named[s.get(tags...)]
	if !slices.Contains(s.from, n) {
		s.refuse("no hop comes from %q, which it names as an input", s.get(tags...))
		return s.branch(&flow{broken: true, open: true})
	}
	return s.branch(s.importer.flow(n, s.node))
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
		b.folded = a.folded
		if a.kind.isNumber() && b.kind == unknown || b.kind.isNumber() && a.kind == unknown {
			a.kind, b.kind, a.raw, b.raw = number, number, true, true
		} else if (a.kind == date) != (b.kind == date) && (a.kind == unknown || b.kind == unknown) {
			a.kind, b.kind = date, date
		}
		name := s.fresh("_key")
		for other.index(name) >= 0 {
			name = s.fresh(name + "_")
		}
		s.derive(name, format{kind: text}, "concat("+asKey(a)+")")
		other.derive(name, format{kind: text}, "concat("+asKey(b)+")")
		working = append(working, name)
	}
	return working
}

// streamLookup takes the values of the last row that has the key, and the defaults if none has.
func streamLookup(s *step) {
	s.merge(slices.DeleteFunc(slices.Clone(s.from), func(n *node) bool { return n.name == s.get("from") }))
	if len(s.from) < 2 {
		s.refuse("it needs two inputs")
	}
	table := s.side("from")
	if s.broken {
		return
	}
	own := s.columnsAt("lookup/key/name")
	for i := range own { // its hash table tells capitals apart
		own[i].folded = false
	}
	keys := s.joinKeys(table, own, table.columnsAt("lookup/key/field"))
	var items []*spec.Value
	var taken []string
	values := s.all("lookup/value")
	for _, e := range values {
		c := table.column(e.get("name"))
		result := s.set(column{name: s.fresh(cmp.Or(e.get("rename"), c.name)), format: c.format, raw: c.raw})
		items, taken = append(items, spec.Mapping("name", result.name, "op", "last", "column", c.name)), append(taken, result.name)
	}
	found := column{name: s.fresh("_found")}
	hasDefaults := strings.Join(s.texts("lookup/value/default"), "") != ""
	working := keys
	if hasDefaults {
		items, working = append(items, spec.Mapping("name", found.name, "op", "count")), append(slices.Clone(keys), found.name)
	}
	table.add("group", "by", keys, "aggregates", items)
	s.add("join", "with", s.branch(table.flow).nested(), "keys", keys, "kind", "left")
	for i, e := range values {
		if value := s.text(e.get("default")); value != "" {
			c := s.column(taken[i])
			if c.kind == date || c.kind == boolean {
				s.refuse("a default for %q, which is a %s, cannot be carried over", c.name, c.kind)
			}
			s.derive(c.name, c.format, fmt.Sprintf("if(%s is null, %s, %s)", found.ref(), quoted(value), c.ref()))
		}
	}
	s.drop(working...)
}

func mergeJoin(s *step) {
	left, right := s.side("step1", "transform1"), s.side("step2", "transform2")
	kind := map[string]string{"INNER": "inner", "LEFT OUTER": "left", "RIGHT OUTER": "right", "FULL OUTER": "full"}[strings.ToUpper(s.get("join_type"))]
	left.broken = s.broken
	if s.broken {
		return
	}
	s.flow = left.flow
	if kind == "" {
		s.refuse("the join type %q cannot be carried over", s.get("join_type"))
	}
	own, theirs := s.columnsAt("keys_1/key"), right.columnsAt("keys_2/key")
	if !sortedBy(own) || !sortedBy(theirs) {
		s.note("the recipe finds every match, where Kettle misses some if its inputs are not sorted")
	}
	for _, c := range slices.Concat(own, theirs) { // a query's keys are the only columns of it that are known
		if slices.Contains(own, c) && s.index(c.name) < 0 {
			s.set(c)
		}
		if slices.Contains(theirs, c) && right.index(c.name) < 0 {
			right.set(c)
		}
	}
	keys, old := s.joinKeys(right, own, theirs), names(right.columns)
	as := slices.Clone(old)
	for i, c := range right.columns {
		if !slices.Contains(keys, c.name) {
			c.name, c.sortRank = s.fresh(c.name), 0
			as[i] = s.set(c).name
		}
	}
	right.rename(old, as)
	s.open = s.open || right.open
	if s.open {
		s.note("another name that both sides have gets the prefix right_, where Kettle adds _1")
		s.add("join", "with", s.branch(right.flow).nested(), "keys", keys, "kind", kind, "prefix", "right_")
	} else {
		s.add("join", "with", s.branch(right.flow).nested(), "keys", keys, "kind", kind)
	}
	if (kind == "right" || kind == "full") && !s.broken { // rows that only the right has take their places by key
		var by []*spec.Value
		for i, key := range keys {
			other := column{name: as[slices.Index(old, theirs[i].name)]}
			s.derive(key, own[i].format, fmt.Sprintf("coalesce(%s, %s)", own[i].ref(), other.ref()))
			by = append(by, spec.Mapping("column", key, "nulls_first", true, "ignore_case", own[i].folded))
		}
		s.add("sort", "by", by)
		s.unsort()
	}
	s.drop(keys...)
}
