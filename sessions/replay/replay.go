// Package replay runs a recipe from its sources into its output, with no screen.
package replay

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/atomicfile"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sources"
)

// Options is what a command says about warnings and rejected rows.
type Options struct {
	// Strict makes a warning fail the replay.
	Strict bool
	// Rejects is the file that rejected rows are written to, if any.
	Rejects string
}

// Report tells how a replay went. It may be read while the replay runs.
type Report struct {
	// Rows counts the rows handed to the output so far. In the end it leaves out those that the output rejected.
	Rows atomic.Int64
	// These are set when the replay has ended.
	Output string
	Notes  []diag.Note
}

// Run replays a recipe into its output.
func Run(ctx context.Context, p *planner.Planner, r *recipe.Recipe, options Options, report *Report) error {
	return settle(ctx, p, r, options, writes, func(ctx context.Context, plan planner.Plan, writer *sources.Writer) error {
		return Write(ctx, plan, writer, options, report)
	})
}

// Check plans a recipe against its input's columns, and returns the result's. It writes nothing.
func Check(ctx context.Context, p *planner.Planner, r *recipe.Recipe) (columns rel.Schema, err error) {
	err = settle(ctx, p, r, Options{}, looks, func(_ context.Context, plan planner.Plan, _ *sources.Writer) error {
		columns = plan.Node.Schema()
		return nil
	})
	return columns, err
}

// Explain describes how a recipe would run. It writes nothing.
func Explain(ctx context.Context, p *planner.Planner, r *recipe.Recipe) (text string, err error) {
	err = settle(ctx, p, r, Options{}, looks, func(_ context.Context, plan planner.Plan, writer *sources.Writer) error {
		stages, err := writer.Explain(plan.Node, plan.Pass)
		text = stages + "write " + writer.Name + "\n"
		return err
	})
	return text, err
}

// purpose says whether a plan is to be run.
type purpose bool

const (
	writes purpose = true
	looks  purpose = false
)

// settle checks a recipe's output, and passes use its plan as planner.Scope.Settle does.
func settle(
	ctx context.Context, p *planner.Planner, r *recipe.Recipe, options Options, purpose purpose,
	use func(context.Context, planner.Plan, *sources.Writer) error,
) error {
	ctx, end, err := p.Begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	scope, err := p.Scope(r)
	if err != nil {
		return err
	}
	output := r.Output()
	audit := options.Strict || options.Rejects != ""
	writer, err := p.Backend.Writer(ctx, output.Fields, scope.Env(), audit)
	if err != nil {
		return scope.Locate(output.Fields, "output", err)
	}
	if !p.Options.KeepRows { // kept rows were verified as they were read, and outlive their files
		writer = verifying(writer, scope)
	}
	table, err := r.Table(output.From)
	if err != nil {
		return err
	}
	goal := planner.Goal{
		Table: table, Use: writer.Use, Restartable: writer.Restartable, LookOnly: purpose == looks,
		Vet: func(plan planner.Plan) error {
			return RefuseOverwrite(append(plan.Reads, r.Path), writer.Output, options)
		},
	}
	return scope.Settle(ctx, goal, func(plan planner.Plan) error { return use(ctx, plan, writer) })
}

// verifying returns a writer that gives its output up if a source has changed by the last row, however much of it was read.
func verifying(writer *sources.Writer, scope *planner.Scope) *sources.Writer {
	verify := func(log *engine.Log) error {
		for _, table := range scope.Recipe.AllTables() {
			if input := scope.Opened(table.Source); input != nil && input.Verify != nil {
				if err := input.Verify(log); err != nil {
					return err
				}
			}
		}
		return nil
	}
	verified := *writer
	verified.Run = func(ctx context.Context, plan rel.Node, pass engine.Pass, watch sources.Watch) error {
		return writer.Run(ctx, plan, pass, func(rows engine.Stream) engine.Stream {
			return watch(rows.AfterFinish(func() error { return verify(pass.Log) }))
		})
	}
	return &verified
}

// Write runs a plan into its output.
func Write(ctx context.Context, plan planner.Plan, writer *sources.Writer, options Options, report *Report) error {
	report.Rows.Store(0)
	log := plan.Pass.Log
	err := writer.Run(ctx, plan.Node, plan.Pass, func(rows engine.Stream) engine.Stream {
		return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
			report.Rows.Add(int64(b.Rows))
			return emit(b)
		}).AfterFinish(func() error { return conclude(ctx, log, options) })
	})
	report.Rows.Add(-log.Rejected(engine.OutputStep()))
	report.Output, report.Notes = writer.Name, log.Notes()
	return err
}

// conclude runs after the last row, while the output can still be given up.
func conclude(ctx context.Context, log *engine.Log, options Options) error {
	if options.Rejects != "" {
		if err := atomicfile.WriteContext(ctx, options.Rejects, 0o666, log.WriteRejects); err != nil {
			return err
		}
	}
	return options.CheckWarnings(log)
}

// CheckWarnings fails if the options are strict and a log has a warning.
func (o Options) CheckWarnings(log *engine.Log) error {
	warnings := slices.DeleteFunc(log.Notes(), func(note diag.Note) bool { return !note.Warning })
	if o.Strict && len(warnings) > 0 {
		return fmt.Errorf("stopped by --strict after %s", diag.Count(len(warnings), "warning"))
	}
	return nil
}
