package steps

import (
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
)

func init() {
	register(Kind{
		Name: "drop", Rank: 31,
		Summary: "Remove some columns",
		Details: "With empty, the columns in which every row of the input is null or only spaces go too, with a note. " +
			"They are found anew on each run, and if no column has a value, all stay.",
		Aliases: []string{"remove columns", "delete columns", "删除列", "移除字段"},
		New:     func() Step { return &dropStep{} },
		Says:    says("Drop {columns}[, empty columns{empty=true|yes}]", "Drop empty columns{empty=true|yes}"),
		Propose: proposeColumns,
		Whole: func(fields *spec.Value) bool {
			return spec.AsWritten[dropStep](fields).Empty || spec.HasReference(fields.Get("empty").Text())
		},
		Example: Example{
			Input:  "id,name,tmp_a,tmp_b\n7,Lin,x,y\n",
			Fields: `{columns: ["tmp_*"]}`,
			Output: "id,name\n7,Lin\n",
		},
	})
}

type dropStep struct {
	Columns spec.Columns `label:"Columns to drop" help:"The columns to remove: names or * patterns"`
	Empty   bool         `label:"Empty columns too" help:"Also remove every column that has no value in any row"`
}

func (s *dropStep) Build(env Env, in rel.Node) (rel.Node, error) {
	if len(s.Columns) == 0 && !s.Empty {
		return nil, diag.Usagef("columns is missing: the columns to remove").Hintf("or give empty: true")
	}
	columns, err := s.Columns.In(in.Schema())
	if err != nil {
		return nil, err
	}
	if len(columns) > 0 && len(columns) == len(in.Schema()) {
		return nil, diag.Usagef("no column would be left")
	}
	out := pick(in, in.Schema().Except(columns...))
	if s.Empty && len(out.Schema()) > 0 {
		return withoutEmptyColumns(env, out)
	}
	return out, nil
}

func withoutEmptyColumns(env Env, in rel.Node) (rel.Node, error) {
	schema := in.Schema()
	filled := edited(in, schema.All(), func(cell rel.Expr) rel.Expr { return scalar.NullIfEmpty(scalar.Trim(cell)) })
	counts := &rel.Aggregate{Unary: rel.Over(filled), Survey: true}
	for i, column := range schema {
		counts.Aggs = append(counts.Aggs, rel.Agg{Name: column.Name, Op: rel.Count, Arg: rel.Cell{Index: i}})
	}
	var empty []int
	err := env.Rows(counts, func(b *engine.Batch) error {
		empty = slices.DeleteFunc(schema.All(), func(at int) bool { return string(b.Columns[at].Bytes(0)) != "0" })
		return nil
	})
	if err != nil || len(empty) == 0 || len(empty) == len(schema) {
		return in, err
	}
	note := "left out " + diag.Count(len(empty), "empty column") + ": " + diag.List(schema.Pick(empty).Names())
	return withNotes(pick(in, schema.Except(empty...)), []string{note}), nil
}
