// Package replay runs a recipe from its sources into its output, with no screen.
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	// MaxRejects, if set, is the most rows that may be rejected without failing the replay.
	MaxRejects *int64
	// Report is the file that the caller reports to, which no output may write.
	Report string
	// DryRun works every row out, and writes to no output and no rejects file.
	DryRun bool
}

// Report tells how a replay went.
type Report struct {
	// Rows counts the rows handed to the outputs so far, and may be read while the replay runs.
	// In the end it leaves out those that an output rejected or skipped.
	Rows atomic.Int64
	// These are set when the replay has ended. Output names all of Outputs.
	Output   string
	Outputs  []Written
	Notes    []diag.Note
	Counts   []*engine.RowCount
	Rejected int64
}

// Written is the rows that one output took.
type Written struct {
	Name, Table string
	Rows        int64
}

// job is an output with the plan of its rows.
type job struct {
	planner.Plan
	table  string
	writer *sources.Writer
	// staging is set if the output is one of several.
	staging *sources.Staging
}

// Run replays a recipe into its outputs. If there are several, none is committed before all are written.
func Run(ctx context.Context, p *planner.Planner, r *recipe.Recipe, options Options, report *Report) error {
	return settle(ctx, p, r, options, writes, func(ctx context.Context, jobs []job) error { return write(ctx, jobs, options, report) })
}

// Explain describes how a recipe would run. It writes nothing.
func Explain(ctx context.Context, p *planner.Planner, r *recipe.Recipe) (string, error) {
	var parts []string
	err := settle(ctx, p, r, Options{}, looks, func(_ context.Context, jobs []job) error {
		for _, j := range jobs {
			stages, err := j.writer.Explain(j.Node, j.Pass)
			if err != nil {
				return err
			}
			parts = append(parts, stages+"write "+j.writer.Name+"\n")
		}
		return nil
	})
	return strings.Join(parts, "\n"), err
}

// purpose says whether a plan is to be run.
type purpose bool

const (
	writes purpose = true
	looks  purpose = false
)

// settle checks a recipe's outputs, and passes use their plans as planner.Scope.Settle does. It then commits what has been staged.
func settle(
	ctx context.Context, p *planner.Planner, r *recipe.Recipe, options Options, purpose purpose, use func(context.Context, []job) error,
) error {
	if err := r.NeedFinished(); err != nil {
		return err
	}
	ctx, scope, end, err := p.BeginScope(ctx, r)
	if err != nil {
		return err
	}
	defer end()
	var staging sources.Staging
	defer staging.Close()
	jobs, err := jobsOf(ctx, p, scope, &staging, options)
	if err != nil {
		return err
	}
	goal := planner.Goal{Restartable: jobs[0].writer.Restartable, LookOnly: purpose == looks}
	for _, j := range jobs {
		goal.Wanted = append(goal.Wanted, planner.Wanted{Table: j.table, Use: j.writer.Use})
	}
	goal.Vet = func(plans []planner.Plan) error {
		var inputs []string
		for _, member := range scope.Family() {
			inputs = append(inputs, member.Recipe.Path)
		}
		for _, plan := range plans {
			inputs = append(inputs, plan.Reads...)
		}
		guardClaims(inputs, jobs, options)
		return refuseOverwrites(inputs, jobs, options)
	}
	err = scope.Settle(ctx, goal, func(plans []planner.Plan) error {
		for i, plan := range plans {
			jobs[i].Plan = plan
			if order := jobs[i].writer.Order; order != nil {
				keys, err := order(plan.Node.Schema())
				if err != nil {
					return scope.Locate(r.Written()[i].Fields, "output", err)
				}
				jobs[i].Node = &rel.Sort{Unary: rel.Over(plan.Node), Keys: keys}
			}
		}
		return use(ctx, jobs)
	})
	if err != nil || len(jobs) == 1 {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return staging.Commit()
}

// jobsOf checks the recipe's outputs. The jobs have no plans yet.
func jobsOf(ctx context.Context, p *planner.Planner, scope *planner.Scope, staging *sources.Staging, options Options) (jobs []job, err error) {
	outputs, env := scope.Recipe.Written(), scope.Env()
	if len(outputs) > 1 {
		env.Staging = staging
	}
	audit := options.Strict || options.Rejects != "" || options.MaxRejects != nil || options.DryRun || p.Options.CountRows
	for _, output := range outputs {
		writer, err := p.Backend.Writer(ctx, output.Fields, env, audit)
		if err != nil {
			return nil, scope.Locate(output.Fields, "output", err)
		}
		if options.DryRun {
			writer = sources.Streaming(p.Backend, discarding(writer.Output))
		}
		jobs = append(jobs, job{table: output.From, writer: writer, staging: env.Staging})
	}
	if last := &jobs[len(jobs)-1]; !p.Options.KeepRows { // kept rows were verified as they were read, and outlive their files
		last.writer = verifying(last.writer, scope)
	}
	return jobs, nil
}

// discarding returns an output that reads the rows as another would, checks that, and writes nothing.
func discarding(output *sources.Output) *sources.Output {
	dry := *output
	dry.Atomic = true
	dry.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		if err := engine.Drain[struct{}](ctx, rows, nil, nil); err != nil || output.Check == nil {
			return err
		}
		return output.Check(ctx, schema, pass) // only now are the columns known to be no wrong guess
	}
	return &dry
}

// verifying returns a writer that gives its output up if a source has changed by the last row, however much of it was read.
func verifying(writer *sources.Writer, scope *planner.Scope) *sources.Writer {
	verify := func(log *engine.Log) error {
		for _, member := range scope.Family() {
			for _, table := range member.Recipe.AllTables() {
				if input := member.Opened(table.Source); input != nil && input.Verify != nil {
					if err := input.Verify(log); err != nil {
						return err
					}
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
	return write(ctx, []job{{Plan: plan, table: recipe.MainTable, writer: writer}}, options, report)
}

func write(ctx context.Context, jobs []job, options Options, report *Report) (err error) {
	report.Rows.Store(0)
	report.Outputs = nil
	log, staging := jobs[0].Pass.Log, jobs[0].staging
	var names []string
	concluded := false
	finish := func() error {
		concluded = true
		return conclude(ctx, log, options)
	}
	for i := 0; i < len(jobs) && err == nil; i++ {
		j, before := jobs[i], report.Rows.Load()
		if staging != nil {
			staging.Begin(j.writer.Name)
		}
		err = j.writer.Run(ctx, j.Node, j.Pass, func(rows engine.Stream) engine.Stream {
			rows = engine.Counted(rows, &report.Rows)
			if staging != nil {
				return rows
			}
			return rows.AfterFinish(finish)
		})
		report.Outputs = append(report.Outputs, Written{Name: j.writer.Name, Table: j.table, Rows: report.Rows.Load() - before})
		names = append(names, j.writer.Name)
	}
	if staging != nil && err == nil {
		err = staging.Prepare()
		if err == nil {
			err = finish()
		}
	}
	for i := range report.Outputs {
		report.Rows.Add(-jobs[i].writer.LeftOut)
		report.Outputs[i].Rows -= jobs[i].writer.LeftOut
	}
	if !concluded && log.AllRejected() > 0 && ctx.Err() == nil { // The rejected rows may tell why it failed.
		if unwritten := options.writeRejects(ctx, log); unwritten != nil {
			err = errors.Join(err, unwritten)
		}
	}
	report.Output, report.Notes, report.Counts, report.Rejected = diag.List(names), notesBeside(err, log), log.Counts(), log.AllRejected()
	return err
}

// notesBeside returns a log's notes without the warning that stopped the run, which its failure repeats.
func notesBeside(failure error, log *engine.Log) []diag.Note {
	stop, explained := errors.AsType[*diag.Error](failure)
	return slices.DeleteFunc(log.Notes(), func(note diag.Note) bool {
		return explained && note.Unsettled && note.Place == stop.Place && note.Reason() == stop.Reason
	})
}

// conclude runs after the last row, while the output can still be given up.
func conclude(ctx context.Context, log *engine.Log, options Options) error {
	if err := options.writeRejects(ctx, log); err != nil {
		return err
	}
	if rejected := log.AllRejected(); options.MaxRejects != nil && rejected > *options.MaxRejects {
		return fmt.Errorf("rejected %s, and --max-rejects is %d", diag.Count(rejected, "row"), *options.MaxRejects)
	}
	return options.CheckWarnings(log)
}

func (o Options) writeRejects(ctx context.Context, log *engine.Log) error {
	if o.Rejects == "" {
		return nil
	}
	if !o.WritesRejects() {
		return atomicfile.Check(o.Rejects)
	}
	return atomicfile.WriteContext(ctx, o.Rejects, 0o666, log.WriteRejects)
}

// WritesRejects reports whether the rejected rows are written. A dry run gives them only to a pipe or a terminal.
func (o Options) WritesRejects() bool {
	return o.Rejects != "" && (!o.DryRun || !atomicfile.Replaceable(o.Rejects))
}

// CheckWarnings fails if the options are strict and a log has a warning.
func (o Options) CheckWarnings(log *engine.Log) error {
	warnings := slices.DeleteFunc(log.Notes(), func(note diag.Note) bool { return !note.Warning })
	if o.Strict && len(warnings) > 0 {
		return fmt.Errorf("stopped by --strict after %s", diag.Count(len(warnings), "warning"))
	}
	return nil
}
