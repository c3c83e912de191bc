package steps

import (
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "assert", Rank: 60,
		Summary: "Stop the run, or reject rows, unless the data is as expected",
		Details: "All rows are checked before the first goes on, so a failed replay writes nothing, not even to standard output. " +
			"The error names the first row at fault. A row where the condition is null fails it. " +
			"unique takes its columns together as one key, compares cells as group does, and passes a key that has a null. " +
			"With on_error: reject, rows at fault are left out and --rejects writes them to a file; the first row of a repeated key stays, " +
			"and min_rows and max_rows, which count the rows that are left, still stop the run. " +
			"A preview of the first rows is never stopped.",
		Aliases: []string{"validate", "check", "expect", "test", "data validator", "abort", "断言", "校验", "数据检验"},
		New:     func() Step { return &assertStep{} },
		Says:    says("Check {where}", "Check {unique} is unique", "Check {not_null} is filled", "Check for {min_rows}+ rows", "Check for up to {max_rows} rows"),
		Propose: func(view View) *spec.Value { return spec.Mapping("not_null", []string{view.Name()}) },
		Example: Example{
			Input:  "id,qty\n1,5\n2,-1\n1,7\n3,2\n",
			Fields: `{where: qty > 0, unique: [id], on_error: reject}`,
			Output: "id,qty\n1,5\n3,2\n",
		},
	})
}

type assertStep struct {
	Where   spec.Formula `label:"Every row meets" form:"condition" help:"A condition that every row meets"`
	NotNull spec.Columns `label:"Never empty" help:"Columns that have no null"`
	Unique  spec.Columns `label:"Never repeated" help:"Columns whose cells, taken together, no two rows share"`
	MinRows int          `label:"Fewest rows" form:"more" help:"The least number of rows"`
	MaxRows *int         `label:"Most rows" form:"more" help:"The greatest number of rows"`
	OnError string       `label:"A row at fault" default:"fail" choices:"fail|reject" means:"fail=stop the run|reject=set the row aside" form:"more" help:"What becomes of a row at fault"`
	After   spec.Source  `label:"Check after" form:"more" help:"Another table that is worked out first, so that its own asserts can stop the run"`
}

func (s *assertStep) Build(env Env, in rel.Node) (rel.Node, error) {
	if err := s.workOutOther(env); err != nil {
		return nil, err
	}
	schema := in.Schema()
	rules := newRules(in)
	filled, err := s.NotNull.In(schema)
	if err != nil {
		return nil, err
	}
	for _, at := range filled {
		rules.add(scalar.IsNull(rel.Cell{Index: at}), fmt.Sprintf("column %q is null", schema[at].Name), nil)
	}
	if s.Where != "" {
		where, err := env.Condition(s.Where, schema)
		if err != nil {
			return nil, err
		}
		uses := rel.Reads(make([]rel.Use, len(schema)), where)
		read := slices.DeleteFunc(schema.All(), func(at int) bool { return uses[at] == 0 })
		holds := rel.Apply("coalesce", rel.Boolean, where, rel.Literal{Text: "false", T: rel.Of(rel.Boolean)})
		// The formula has a projection of its own, so that the other rules stay out of its query.
		broken := rel.Field{Name: "broken", Expr: rel.Apply("not", rel.Boolean, holds)}
		rules.in = rel.NewProject(in, append(schema.Refs(schema.All()), broken))
		rules.add(rules.in.Schema().Ref(len(schema)), string(s.Where)+" does not hold", read)
	}
	keys, err := s.Unique.In(schema)
	if err != nil {
		return nil, err
	}
	if len(keys) > 0 && s.OnError == "reject" && rules.list != nil {
		// The other rules run first, so that a row which they reject does not make a later row a repeat.
		others := rules.assert()
		others.Reject = true
		rules = newRules(others)
	}
	if len(keys) > 0 {
		keyed, keyColumns := withKeys(rules.in, keys)
		rules.in = keyed
		rules.unique(keyColumns, keys, "not unique")
	}
	node := rules.assert()
	node.Reject = s.OnError == "reject"
	node.MinRows = int64(s.MinRows)
	if s.MaxRows != nil {
		node.MaxRows = int64(*s.MaxRows)
	}
	if node.MinRows < 0 || node.MaxRows < node.MinRows {
		return nil, diag.Usagef("min_rows and max_rows are 0 or more, and min_rows is not the greater")
	}
	if len(node.Rules) == 0 && node.MinRows == 0 && s.MaxRows == nil {
		if !s.After.IsEmpty() {
			return in, nil
		}
		return nil, diag.Usagef("give something to check: where, not_null, unique, min_rows, max_rows or after")
	}
	return node, nil
}

// workOutOther reads all rows of the table that after names, which no output need read.
func (s *assertStep) workOutOther(env Env) error {
	if s.After.IsEmpty() {
		return nil
	}
	other, err := env.Open(s.After)
	if err != nil {
		return err
	}
	return env.Rows(other, func(*engine.Batch) error { return nil })
}

// rules gathers what a rel.Assert checks.
type rules struct {
	in     rel.Node
	width  int
	fields []rel.Field // the columns to pass on, then one for each rule
	list   []rel.Rule
}

func newRules(in rel.Node) *rules {
	schema := in.Schema()
	return &rules{in: in, width: len(schema), fields: schema.Refs(schema.All())}
}

func (r *rules) add(broken rel.Expr, reason string, show []int) {
	r.list = append(r.list, rel.Rule{Broken: len(r.fields), Reason: reason, Show: show})
	r.fields = append(r.fields, rel.Field{Name: reason, Expr: broken})
}

// unique adds the rule that no row has the keys of an earlier one, unless one of them is null. Its message shows other columns' cells.
func (r *rules) unique(keys, show []int, reason string) {
	counted, occurrence := countKeys(r.in, keys)
	r.in = counted
	r.add(scalar.Repeats(occurrence, cellsOf(keys)), reason, show)
}

func (r *rules) assert() *rel.Assert {
	return &rel.Assert{Unary: rel.Over(rel.NewProject(r.in, r.fields)), Width: r.width, Rules: r.list, MaxRows: rel.AnyRows}
}
