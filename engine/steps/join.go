package steps

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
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
			"and a warning tells when keys differ only in spelling. " +
			"With match, a key may be spelt loosely, be only similar, or be the nearest date or number; [Joins](joins.md) shows each.",
		Aliases: []string{
			"merge", "lookup", "vlookup", "stream lookup", "merge join", "left join", "fuzzy match", "as of", "reconcile",
			"连接", "关联", "合并查询", "记录集连接", "模糊匹配", "对账",
		},
		New:     func() Step { return &joinStep{} },
		Says:    saysJoin,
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
	With    spec.Source  `label:"Join with" spec:"required" help:"The other side: a source, which may have steps of its own"`
	Keys    []joinKey    `label:"Match on" spec:"required" help:"The columns to match: a name that both sides have, or left and right"`
	Kind    rel.JoinKind `label:"Rows to keep" default:"left" choices:"left|inner|right|full|semi|anti" means:"left=all of these|inner=matched|right=all of the other's|full=all of both|semi=these, if matched|anti=these, if not" help:"Which rows to keep"`
	Once    bool         `label:"Pair only once" help:"Pair each row of either side at most once, the closest pairs first"`
	Status  string       `label:"Status column" help:"The name of a new column that tells which sides have the row: both, left or right"`
	Columns []string     `label:"Bring in" form:"other" help:"The other side's columns to bring in: names or * patterns; by default all"`
	Score   string       `label:"Score column" form:"more" help:"The name of a new column that tells how alike the texts of a similar key are, up to 1"`
	Prefix  string       `label:"Prefix for clashes" default:"right_" form:"more" help:"What goes before a name of the other side that is taken"`
	Expect  string       `choices:"many_to_one" means:"many_to_one=no key twice on the other side" form:"more" help:"many_to_one stops the run if the other side has a key twice"`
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
	right = withUnseenColumns(right, named)
	keys, err := findKeys(s.Keys, in, right)
	if err != nil {
		return nil, err
	}
	join, err := joinOn(keys, in, right)
	if err != nil {
		return nil, err
	}
	join.Kind, join.Once, join.Status, join.Report = s.Kind, s.Once, s.Status != "", s.report
	if s.Expect != "" {
		join.Right = withUniqueKeys(join, keys)
	}
	switch {
	case s.Score != "" && join.Similar == nil:
		return nil, diag.Usagef("score tells how alike two texts are, so it needs a key with match: similar")
	case !join.OnlyFilters():
		return s.arrange(join, keys, in, right)
	case len(s.Columns) > 0 || s.Status != "" || s.Score != "":
		return nil, diag.About(string(s.Kind), "%s only keeps or drops rows, so it takes no columns, status or score", s.Kind)
	}
	return pick(join, in.Schema().All()), nil
}

// withUniqueKeys returns a join's right side with the check that it has no key twice.
func withUniqueKeys(join *rel.Join, keys []keyColumns) rel.Node {
	side, read := join.Right, slices.Clone(join.RightKeys)
	if join.Similar != nil {
		read = append(read, join.Similar.Right)
	}
	if join.Near != nil {
		values := &rel.Keyed{Unary: rel.Over(side), Rule: rel.Matching}
		for i, key := range join.Near {
			values.Keys = append(values.Keys, rel.Key{Column: key.Right.Index, As: key.Right.T})
			read = append(read, values.ColumnOf(i))
		}
		side = values
	}
	var shown []int
	for _, key := range keys {
		shown = append(shown, key.right)
	}
	rules := newRules(side)
	rules.unique(read, shown, "expected many_to_one, but the other side repeats a key")
	return rules.assert()
}

func onOtherSide(right rel.Node, err error) error {
	return diag.Errorf("on the other side, %w", ofOtherSide(right, err))
}

// ofOtherSide returns an error about one of the right side's columns, marked so that it is not taken for one about the input's.
func ofOtherSide(right rel.Node, err error) error {
	if usage := diag.AsUsage(err); usage != nil {
		usage.NeedsAllRows = engine.Provisional(right) // Its later rows may have the column.
		usage.MissingColumn = ""
	}
	return err
}

// brought returns the right side's columns that the result has.
func (s *joinStep) brought(keys []keyColumns, right rel.Node) ([]int, error) {
	columns := right.Schema().All()
	if s.Columns != nil {
		list := make(spec.Columns, len(s.Columns))
		for i, name := range s.Columns {
			list[i] = spec.Column(name)
		}
		var err error
		columns, err = list.In(right.Schema())
		if err != nil {
			return nil, onOtherSide(right, err)
		}
	}
	// The other side's key is left out where it would only repeat this side's.
	for _, key := range keys {
		asked := key.Match == matchLoose && slices.ContainsFunc(s.Columns, right.Schema()[key.right].Answers)
		if key.shareName && key.isEqual() && !asked {
			columns = slices.DeleteFunc(columns, func(at int) bool { return at == key.right })
		}
	}
	return columns, nil
}

// broughtNames returns the names of the columns that are brought in. Those that are taken all get the prefix.
// If that gives a taken name too, as it does in a second join, they get it with a number, such as right2_.
func (s *joinStep) broughtNames(left, brought rel.Schema) ([]string, error) {
	all, clashes := slices.Concat(left, brought), left.Indexes(brought)
	stem := strings.TrimRight(s.Prefix, "_-. ")
	for prefix, number := s.Prefix, 2; ; number++ {
		names, isFree := brought.Names(), true
		for i, name := range names {
			if clashes[i] < 0 {
				continue
			}
			if prefix == "" {
				return nil, diag.Usagef("both sides have a column %q", name).Hintf("give a prefix, or leave it out of columns")
			}
			names[i] = prefix + name
			isFree = isFree && all.Index(names[i]) < 0
		}
		if isFree {
			return names, nil
		}
		prefix = stem + strconv.Itoa(number) + s.Prefix[len(stem):]
	}
}

// arrange gives the join's final columns.
func (s *joinStep) arrange(join *rel.Join, keys []keyColumns, in, right rel.Node) (rel.Node, error) {
	left, both := in.Schema(), join.Schema()
	firstRight := len(join.Left.Schema())
	brought, err := s.brought(keys, right)
	if err != nil {
		return nil, err
	}
	names, err := s.broughtNames(left, right.Schema().Pick(brought))
	if err != nil {
		return nil, err
	}
	fields := left.Refs(left.All())
	for i, at := range brought {
		fields = append(fields, rel.Field{Name: names[i], Expr: both.Ref(firstRight + at)})
	}
	if s.Score != "" {
		fields = append(fields, rel.Field{Name: s.Score, Expr: both.Ref(len(both) - 1)})
	}
	if s.Status != "" {
		fields = append(fields, rel.Field{Name: s.Status, Expr: both.Ref(firstRight + len(join.Right.Schema()))})
	}
	// A key that has one name on both sides has the cell of whichever side has the row.
	merged := map[int]rel.Type{}
	for _, key := range keys {
		here, there := key.left, firstRight+key.right
		switch {
		case !key.shareName || s.Kind != rel.RightJoin && s.Kind != rel.FullJoin:
		case s.Kind == rel.RightJoin && key.isEqual():
			fields[here].Expr = both.Ref(there)
		default:
			fields[here].Expr = scalar.Coalesce(rel.Cell{Index: here, ByType: true}, rel.Cell{Index: there, ByType: true})
			merged[here] = rel.Unify(both[here].Type, both[there].Type)
		}
	}
	return withTypes(rel.NewProject(join, fields), merged), nil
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
	if counts.Tied > 0 && s.Kind != rel.SemiJoin && s.Kind != rel.AntiJoin {
		notes = append(notes, "chose among equally close matches for "+diag.Count(counts.Tied, "row"))
	}
	if counts.Inexact > 0 {
		lowest := float64(counts.LowestScore/(rel.FullScore/100)) / 100
		notes = append(notes, fmt.Sprintf("matched %s by a text that is only similar; the lowest score is %g", diag.Count(counts.Inexact, "row"), lowest))
	}
	return notes
}
