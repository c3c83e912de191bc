package steps

import (
	"cmp"
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "join", Rank: 14,
		Summary: "Bring in columns from another source, matched by keys",
		Details: "Keys match when their cells are the same text, so 1 is not 1.0, and null matches nothing. " +
			"left keeps every row, inner those with a match, right every row of the other side, and full all of both; " +
			"semi and anti keep the rows with and without a match, and add no column. " +
			"Rows keep their order; one with several matches is repeated, and those that only the other side has come last. " +
			"A key that has one name on both sides comes out once. Notes count the rows that found no match and those that repeats added, " +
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
	join := &rel.Join{Left: in, Right: right, Kind: s.Kind, Report: s.report}
	for _, key := range s.Keys {
		left, err := key.Left.In(in.Schema())
		if err != nil {
			return nil, err
		}
		other, err := cmp.Or(spec.Column(key.Right), key.Left).In(right.Schema())
		if err != nil {
			return nil, onOtherSide(right, err)
		}
		join.LeftKeys = append(join.LeftKeys, left)
		join.RightKeys = append(join.RightKeys, other)
	}
	if s.Expect != "" {
		rules := newRules(right)
		rules.unique(join.RightKeys, "expected many_to_one, but the other side repeats a key")
		join.Right = rules.assert()
	}
	if !join.OnlyFilters() {
		return s.arrange(join)
	}
	if len(s.Columns) > 0 {
		return nil, diag.About(string(s.Kind), "%s only keeps or drops rows, so it takes no columns", s.Kind)
	}
	return join, nil
}

// onOtherSide returns an error about one of the right side's columns, marked so that it is not taken for one about the input's.
func onOtherSide(right rel.Node, err error) error {
	if usage := diag.AsUsage(err); usage != nil {
		usage.NeedsAllRows = engine.Provisional(right) // Its later rows may have the column.
		usage.MissingColumn = ""
	}
	return diag.Errorf("on the other side, %w", err)
}

// brought returns the right side's columns that the result has.
func (s *joinStep) brought(join *rel.Join) ([]int, error) {
	left, right := join.Left.Schema(), join.Right.Schema()
	columns := right.All()
	if s.Columns != nil {
		list := make(spec.Columns, len(s.Columns))
		for i, name := range s.Columns {
			list[i] = spec.Column(name)
		}
		var err error
		columns, err = list.In(right)
		if err != nil {
			return nil, onOtherSide(join.Right, err)
		}
	}
	for i, key := range join.RightKeys {
		if right[key].Name == left[join.LeftKeys[i]].Name {
			columns = slices.DeleteFunc(columns, func(at int) bool { return at == key })
		}
	}
	return columns, nil
}

// arrange gives the join's final columns.
func (s *joinStep) arrange(join *rel.Join) (rel.Node, error) {
	left, right, both := join.Left.Schema(), join.Right.Schema(), join.Schema()
	brought, err := s.brought(join)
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
		fields = append(fields, rel.Field{Name: name, Expr: both.Ref(len(left) + at)})
	}
	// A key that has one name on both sides comes out once, with the cell of whichever side has the row.
	merged := map[int]rel.Type{}
	for i, key := range join.LeftKeys {
		other := len(left) + join.RightKeys[i]
		if both[key].Name != both[other].Name {
			continue
		}
		switch s.Kind {
		case rel.RightJoin:
			fields[key].Expr = both.Ref(other)
		case rel.FullJoin:
			fields[key].Expr = rel.Apply("coalesce", rel.Text, rel.Cell{Index: key, ByType: true}, rel.Cell{Index: other, ByType: true})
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
	none := make([]bool, len(in.Schema()))
	typed := &rel.Typed{Unary: rel.Over(in), Columns: slices.Clone(in.Schema()), Guessed: none, Pinned: none, Found: none}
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
