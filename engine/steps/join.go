package steps

import (
	"cmp"
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "join", Rank: 14,
		Summary: "Bring in columns from another source, matched by keys",
		Details: "Numbers match numbers and times match times by value, so 3,141.40 is 3141.4, and a time with an offset is an instant. " +
			"If the other side has both 1.1 and 1.10 the run stops, as they may be versions; types settles it. " +
			"All else matches as text, in one Unicode form: a code such as 007, a word among numbers, " +
			"two columns of different kinds or currencies, and two whose spelling cannot be told. If that is so of only one, the run asks. " +
			"Null matches nothing. " +
			"left keeps every row, inner those with a match, right every row of the other side, and full all of both; " +
			"semi and anti keep the rows with and without a match, and add no column. " +
			"Rows keep their order; one with several matches is repeated, and those that only the other side has come last. " +
			"A key that has one name on both sides comes out once, with this side's cell, or the other's in a right join or a row that only it has. " +
			"Notes count the rows that found no match and those that repeats added, " +
			"and a warning tells when keys differ only in spelling.",
		Aliases: []string{"merge", "lookup", "vlookup", "stream lookup", "merge join", "left join", "连接", "关联", "合并查询", "记录集连接"},
		New:     func() Step { return &joinStep{} },
		Propose: func(view View) *spec.Value { return spec.Mapping("keys", []string{view.Name()}) },
		Example: Example{
			Input:  "order,customer\n1,c7\n2,c9\n",
			Files:  map[string]string{"customers.csv": "id,city\nc7,北京\nc8,Oslo\n"},
			Fields: `{with: {file: customers.csv}, keys: [{left: customer, right: id}], columns: [city]}`,
			Output: "order,customer,city\n1,c7,北京\n2,c9,\n",
		},
	})
}

type joinStep struct {
	With    spec.Source  `spec:"required" help:"The other side: a source, which may have steps of its own"`
	Keys    []joinKey    `spec:"required" help:"The columns to match: a name that both sides have, or left and right"`
	Kind    rel.JoinKind `default:"left" choices:"left|inner|right|full|semi|anti" help:"Which rows to keep"`
	Columns []string     `help:"The other side's columns to bring in: names or * patterns; by default all"`
	Prefix  string       `default:"right_" help:"What goes before a name of the other side that is taken"`
	Expect  string       `choices:"many_to_one" help:"many_to_one stops the run if the other side has a key twice"`
}

type joinKey struct {
	Left  spec.Column `spec:"required,short" help:"The column on this side"`
	Right string      `help:"The column on the other side, if its name differs"`
}

func (s *joinStep) Build(env Env, in rel.Node) (rel.Node, error) {
	right, err := env.Open(s.With)
	if err != nil {
		return nil, err
	}
	named := slices.Clone(s.Columns)
	for _, key := range s.Keys {
		named = append(named, cmp.Or(key.Right, string(key.Left)))
	}
	for _, name := range named {
		if mayBeUnseen(right, name) {
			right = withUnseenColumn(right, name)
		}
	}
	here := &rel.Keyed{Unary: rel.Over(in), Rule: rel.Matching}
	there := &rel.Keyed{Unary: rel.Over(right), Rule: rel.Matching, Twins: rel.StopAtTwins}
	join := &rel.Join{Left: here, Right: there, Kind: s.Kind, Report: s.report}
	var rightColumns []int
	for i, key := range s.Keys {
		left, err := key.Left.In(in.Schema())
		if err != nil {
			return nil, err
		}
		other, err := cmp.Or(spec.Column(key.Right), key.Left).In(right.Schema())
		if err != nil {
			return nil, onOtherSide(right, err)
		}
		leftAs, rightAs, err := cells.MatchAs(in.Schema()[left], right.Schema()[other])
		if err != nil {
			return nil, err
		}
		here.Keys = append(here.Keys, rel.Key{Column: left, As: leftAs})
		there.Keys = append(there.Keys, rel.Key{Column: other, As: rightAs})
		join.LeftKeys = append(join.LeftKeys, here.ColumnOf(i))
		join.RightKeys = append(join.RightKeys, there.ColumnOf(i))
		rightColumns = append(rightColumns, other)
	}
	if s.Expect != "" {
		rules := newRules(there)
		rules.unique(join.RightKeys, rightColumns, "expected many_to_one, but the other side repeats a key")
		join.Right = rules.assert()
	}
	if !join.OnlyFilters() {
		return s.arrange(join, here, there)
	}
	if len(s.Columns) > 0 {
		return nil, diag.About(string(s.Kind), "%s only keeps or drops rows, so it takes no columns", s.Kind)
	}
	return pick(join, in.Schema().All()), nil
}

// onOtherSide returns an error about one of the right side's columns, marked so that it is not taken for one about the input's.
func onOtherSide(right rel.Node, err error) error {
	if usage := diag.AsUsage(err); usage != nil {
		usage.NeedsAllRows = engine.Provisional(right) // Its later rows may have the column.
		usage.MissingColumn = ""
	}
	return diag.Errorf("on the other side, %w", err)
}

// shareName reports whether the recipe can call two keys by one name.
func shareName(a, b rel.Column) bool { return a.Answers(b.Name) || a.Answers(b.Alias) }

// brought returns the right side's columns that the result has.
func (s *joinStep) brought(here, there *rel.Keyed) ([]int, error) {
	left, right := here.Input.Schema(), there.Input.Schema()
	columns := right.All()
	if s.Columns != nil {
		list := make(spec.Columns, len(s.Columns))
		for i, name := range s.Columns {
			list[i] = spec.Column(name)
		}
		var err error
		columns, err = list.In(right)
		if err != nil {
			return nil, onOtherSide(there.Input, err)
		}
	}
	for i, key := range there.Keys {
		if shareName(left[here.Keys[i].Column], right[key.Column]) {
			columns = slices.DeleteFunc(columns, func(at int) bool { return at == key.Column })
		}
	}
	return columns, nil
}

// arrange gives the join's final columns.
func (s *joinStep) arrange(join *rel.Join, here, there *rel.Keyed) (rel.Node, error) {
	left, right, both := here.Input.Schema(), there.Input.Schema(), join.Schema()
	firstRight := len(here.Schema())
	brought, err := s.brought(here, there)
	if err != nil {
		return nil, err
	}
	fields := left.Refs(left.All())
	taken := left.Indexes(right)
	for _, at := range brought {
		name := right[at].Name
		if taken[at] >= 0 {
			name = s.Prefix + name
			if left.Index(name) >= 0 {
				return nil, diag.About(s.Prefix, "column %q of the other side cannot be named %q, which is taken", right[at].Name, name).
					Hintf("choose another prefix")
			}
		}
		fields = append(fields, rel.Field{Name: name, Expr: both.Ref(firstRight + at)})
	}
	// A key that has one name on both sides comes out once, with the cell of whichever side has the row.
	merged := map[int]rel.Type{}
	for i := range here.Keys {
		key, other := here.Keys[i].Column, firstRight+there.Keys[i].Column
		if !shareName(both[key], both[other]) {
			continue
		}
		switch s.Kind {
		case rel.RightJoin:
			fields[key].Expr = both.Ref(other)
		case rel.FullJoin:
			fields[key].Expr = scalar.Coalesce(rel.Cell{Index: key, ByType: true}, rel.Cell{Index: other, ByType: true})
			merged[key] = rel.Unify(both[key].Type, both[other].Type)
		}
	}
	return withTypes(rel.NewProject(join, fields), merged), nil
}

// withTypes returns in with other types for some columns, whose cells stay as they are.
func withTypes(in rel.Node, types map[int]rel.Type) rel.Node {
	if len(types) == 0 {
		return in
	}
	typed := withSchema(in, slices.Clone(in.Schema()))
	for at, t := range types {
		typed.Columns[at].Type = t
	}
	return typed
}

func (s *joinStep) report(counts rel.JoinCounts) (notes []string) {
	if counts.Unmatched > 0 && s.Kind != rel.AntiJoin {
		note := fmt.Sprintf("no match for %s of %s", diag.Number(counts.Unmatched), diag.Count(counts.LeftRows, "row"))
		if s.Kind != rel.LeftJoin && s.Kind != rel.FullJoin {
			note += ", which the result leaves out"
		}
		notes = append(notes, note)
	}
	if counts.Repeated > 0 {
		notes = append(notes, "repeated rows whose key the other side has more than once, which added "+diag.Count(counts.Repeated, "row"))
	}
	return notes
}
