package main

import (
	"context"
	"encoding/csv"
	"strconv"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sessions/trace"
)

type whyFlags struct {
	*recipeFlags
	row          int64
	dropped      int
	column, from string
}

func whyCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "why RECIPE --row N [--column NAME] | --dropped STEP",
		Short: "Print the source rows behind a row or a cell of the result, or those that a step left out",
		Args:  cobra.ExactArgs(1),
	}
	f := &whyFlags{recipeFlags: addRecipeFlags(command)}
	f.flags.Int64Var(&f.row, "row", 0, "trace row `N` of the result, counted from 1 below the header")
	f.flags.StringVar(&f.column, "column", "", "trace only that row's cell in the column of this `NAME`")
	f.flags.IntVar(&f.dropped, "dropped", 0, "trace the rows that step number `STEP` left out")
	f.flags.StringVar(&f.from, "from", recipe.MainTable, "the `TABLE` whose result or step is meant")
	command.RunE = func(command *cobra.Command, args []string) error { return f.why(command.Context(), args[0]) }
	return command
}

func (f *whyFlags) why(ctx context.Context, name string) error {
	byStep := f.flags.Changed("dropped")
	if byStep == f.flags.Changed("row") || byStep && f.flags.Changed("column") {
		return diag.Usagef("give --row, with or without --column, or else --dropped")
	}
	options, r, err := f.open(ctx, name)
	if err != nil {
		return err
	}
	table, err := f.table(r, byStep)
	if err != nil {
		return err
	}
	options.KeepRows = true
	p := planner.New(ctx, options)
	defer p.Close()
	scope, err := p.Scope(r)
	if err != nil {
		return err
	}
	traced, err := trace.Open(ctx, p, scope.Builder(stages.Exact), table)
	if err != nil {
		return err
	}
	tell(traced.Notes)
	question := f.cellsOfRow
	if byStep {
		question = droppedRows
	}
	node, cells, err := question(ctx, traced)
	if err != nil {
		return err
	}
	out := csv.NewWriter(newStdout(ctx))
	_ = out.Write([]string{"source", "line", "row"}) // It is held back, so it goes out only with an answer.
	err = traced.SourceRows(ctx, node, cells, func(place diag.Place, row string) error {
		return out.Write([]string{place.Name, strconv.FormatInt(place.Line, 10), row})
	})
	if err != nil {
		return err
	}
	out.Flush()
	return out.Error()
}

// table returns the table that is asked about, which ends with the step if the question is about one.
func (f *whyFlags) table(r *recipe.Recipe, byStep bool) (recipe.Table, error) {
	table, err := r.Table(f.from)
	if err == nil && f.from == recipe.MainTable {
		err = r.NeedSource()
	}
	if err != nil || !byStep {
		return table, err
	}
	if f.dropped < 1 || f.dropped > len(table.Steps) {
		return table, diag.Usagef("there is no step %d", f.dropped).Hintf("the table %s has %s, counted from 1", f.from, diag.Count(len(table.Steps), "step"))
	}
	return table.WithSteps(table.Steps[:f.dropped]), nil
}

func (f *whyFlags) cellsOfRow(ctx context.Context, t *trace.Table) (node rel.Node, cells trace.Cells, err error) {
	node = t.Last()
	rows, err := t.Count(ctx, node)
	switch {
	case err != nil:
		return nil, cells, err
	case f.row < 1 || f.row > int64(rows):
		return nil, cells, diag.Usagef("there is no row %d", f.row).Hintf("the result has %s, counted from 1", diag.Count(rows, "row"))
	case !f.flags.Changed("column"):
		return node, trace.Row(node, f.row-1), nil
	}
	if alike := node.Schema().Alike(f.column); alike >= 0 {
		return node, trace.Cell(node, f.row-1, alike), nil
	}
	column, err := spec.Column(f.column).In(node.Schema())
	if err != nil {
		return nil, cells, err
	}
	return node, trace.Cell(node, f.row-1, column), nil
}

func droppedRows(ctx context.Context, t *trace.Table) (rel.Node, trace.Cells, error) {
	effects, err := t.Effects(ctx, t.Last(), t.Stages[len(t.Stages)-2])
	if err != nil {
		return nil, trace.Cells{}, err
	}
	dropped := effects.Dropped
	return dropped.Node, trace.RowsAsSuch(dropped.Node, dropped.Rows()), nil
}
