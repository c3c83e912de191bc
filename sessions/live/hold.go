package live

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/steps"
	"decant/engine/store"
	"decant/sessions/live/journal"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
)

// hold takes new rows through the steps before a windowed group, keeps them until their
// windows close, and writes the windows that they close. With last, that is all of them.
func (f *follower) hold(ctx context.Context, p *planner.Planner, scope *planner.Scope, windowed int, last bool) error {
	table, builder := scope.Recipe.Main(), scope.Builder(stages.Exact)
	in, err := builder.Source(ctx, table.Source)
	if err != nil {
		return err
	}
	in, err = build(ctx, builder, in, table.Steps[:windowed], refuseBefore)
	if err != nil {
		return err
	}
	if _, err := p.Local.Materialize(ctx, in.Node, scope.Pass(false)); err != nil {
		return err
	}
	group := table.Steps[windowed]
	grouped, err := builder.Step(ctx, in, group)
	if err != nil {
		return err
	}
	// A cell that the group cannot take has to stop the run now, while its line is known and the position has not passed it.
	trial, err := p.Backend.Rows(ctx, grouped.Node, scope.Pass(false), rel.UseCell)
	if err != nil {
		return err
	}
	if err := engine.Each(ctx, trial, func(*engine.Batch) error { return nil }); err != nil {
		return err
	}
	clock, err := steps.EventTimeOf(group.Fields(), scope.Params, in.Node.Schema())
	if err != nil {
		return scope.Locate(group.Entry(), group.Name(), err)
	}
	plan := scope.PlanOf(in)
	if err := f.admit(ctx, p.Backend, plan, clock, grouped.Node.(*rel.Step).Label); err != nil {
		return err
	}
	held := &f.journal.Held
	if last {
		held.Closed = math.MaxInt64
	}
	if held.Size == 0 || held.FirstEnd > held.Closed {
		return f.journal.Save()
	}
	return f.writeClosed(ctx, p, scope, in.Sources, table.Steps[windowed:])
}

// build plans steps over a stage, each of which refuse may turn down.
func build(
	ctx context.Context, builder *planner.Builder, in stages.Stage, list []recipe.Step, refuse func(step recipe.Step, in, out rel.Node) error,
) (stages.Stage, error) {
	for _, step := range list {
		if step.Disabled() {
			continue
		}
		out, err := builder.Step(ctx, in, step)
		if err != nil {
			return out, err
		}
		if err := refuse(step, in.Node, out.Node); err != nil {
			return out, builder.Locate(step.Entry(), step.Name(), err)
		}
		in = out
	}
	return in, nil
}

func errOtherWindows() error {
	return diag.Usagef("the last run grouped by other windows of time than the recipe does now").
		Hintf("put the group's window and the timezone back, or read all rows again with --from-start")
}

// admit holds a plan's rows, rejects those whose windows have closed, and moves event time on.
func (f *follower) admit(ctx context.Context, backend engine.Backend, plan planner.Plan, clock steps.EventTime, group diag.Step) error {
	held, own := &f.journal.Held, plan.Node.Schema()
	windows := fmt.Sprintf("%s of %s in %s", clock.Size, clock.Column, f.zone)
	if held.Windows == "" {
		*held = journal.Held{Windows: windows, Closed: math.MinInt64}
	}
	if held.Windows != windows {
		return errOtherWindows()
	}
	held.Columns = rel.NewUnion(&engine.Scan{Source: noRows{}, Columns: held.Columns}, plan.Node).Schema()
	places := held.Columns.Indexes(own)
	plan.Node = rel.NewProject(plan.Node, append(own.Refs(own.All()), rel.Field{Name: "time", Expr: clock.At}, rel.Field{Name: "end", Expr: clock.End}))
	log, closed := plan.Pass.Log.For(group), held.Closed

	var packed []byte
	columns := make([]engine.Vector, len(held.Columns))
	admitBatch := func(b *engine.Batch, keep journal.HeldRow) error {
		nulls := make([]engine.Cell, b.Rows)
		for i := range columns {
			columns[i] = engine.Vector{Cells: nulls}
		}
		for i, at := range places {
			columns[at] = b.Columns[i]
		}
		packed = engine.Resize(packed, engine.PackedBytes(1, len(columns), b.TextBytes()))
		for row := range b.Rows {
			at, atErr := strconv.ParseInt(string(b.Columns[len(own)].Bytes(row)), 10, 64)
			end, endErr := strconv.ParseInt(string(b.Columns[len(own)+1].Bytes(row)), 10, 64)
			var err error
			switch {
			case atErr != nil || endErr != nil:
				err = log.Reject(b.Position(row), clock.Column+" has no time, so the row is in no window", engine.RowText(b.Columns[:len(own)], row))
			case end <= closed:
				err = log.Reject(b.Position(row), "the row came after its window had closed", engine.RowText(b.Columns[:len(own)], row))
			default:
				held.Closed = max(held.Closed, at-clock.Lateness.Milliseconds())
				err = keep(end, packed[:engine.PackRow(packed, 0, columns, row)])
			}
			if err != nil {
				return err
			}
		}
		return nil
	}
	holding := &sources.Output{Use: rel.UseCell, Locates: true}
	holding.Write = func(ctx context.Context, _ rel.Schema, rows engine.Stream, pass engine.Pass) error {
		rows = rows.AfterFinish(func() error { return f.addRejects(pass.Log) })
		return f.journal.Hold(func(keep journal.HeldRow) error {
			return engine.Each(ctx, rows, func(b *engine.Batch) error { return admitBatch(b, keep) })
		})
	}
	return f.run(ctx, backend, plan, holding)
}

// writeClosed takes the rows of the closed windows through the group and the steps after it. They were read from some sources.
func (f *follower) writeClosed(ctx context.Context, p *planner.Planner, scope *planner.Scope, from []stages.Key, list []recipe.Step) error {
	closed, err := f.release(ctx)
	if err != nil {
		return err
	}
	builder := scope.Builder(stages.Exact)
	rows := stages.Stage{Key: "closed windows", Node: &engine.Scan{Source: closedRows{closed}, Columns: f.journal.Held.Columns}, Sources: from}
	grouped, err := builder.Step(ctx, rows, list[0])
	if err != nil {
		return err
	}
	result, err := build(ctx, builder, grouped, list[1:], refuseAfter)
	if err != nil {
		return err
	}
	return f.write(ctx, p.Backend, scope, scope.PlanOf(result))
}

// release takes the rows of the closed windows out of the journal.
func (f *follower) release(ctx context.Context) (*store.Table, error) {
	width := len(f.journal.Held.Columns)
	table, out := store.NewTable(width), engine.NewBuilder(width)
	cells, unpacked := make([]engine.Cell, width), make([]engine.Vector, width)
	for i := range unpacked {
		unpacked[i].Cells = cells[i : i+1]
	}
	nulls := make([]byte, width) // packed, for the columns that came after a row was held
	err := f.journal.Release(func(_ int64, row []byte) error {
		start := len(out.Data)
		out.Data = append(append(out.Data, row...), nulls...)
		engine.UnpackRow(out.Data, start, unpacked, 0)
		out.AddRow(cells, 0)
		if !out.Full() {
			return nil
		}
		full := out
		out = engine.NewBuilder(width)
		return table.Append(ctx, engine.Morsels(full.Morsel()))
	})
	if err != nil {
		return nil, err
	}
	return table, table.Append(ctx, engine.Morsels(out.Morsel()))
}

type closedRows struct{ table *store.Table }

func (closedRows) String() string { return "the closed windows" }

func (c closedRows) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	return c.table.Rows(), nil
}
