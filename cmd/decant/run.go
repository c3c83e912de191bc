package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/blocking"
	"decant/internal/paths"
	"decant/sessions/live"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sources/database"
)

type runFlags struct {
	*recipeFlags
	output, format          string
	replay                  replay.Options
	once, fromStart, resume bool
	every                   time.Duration
	maxRejects              int64
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run RECIPE | INPUT",
		Short: "Replay a recipe, or convert an input with no steps",
		Args:  cobra.ExactArgs(1),
	}
	f := &runFlags{recipeFlags: addRecipeFlags(command)}
	f.addOutputFlags()
	f.flags.StringVar(&f.replay.Rejects, "rejects", "", "write rejected rows to this `PATH`, as CSV")
	f.flags.BoolVar(&f.replay.Strict, "strict", false, "fail on a warning")
	f.flags.DurationVar(&f.every, "every", 0, "follow the input, and add the new rows' result to the output after each `TIME`, such as 10s")
	f.flags.BoolVar(&f.once, "once", false, "add the result of the rows that are new since the last good run to the output, and exit")
	f.flags.BoolVar(&f.fromStart, "from-start", false, "with --every or --once, read all rows again and do not resume")
	f.flags.BoolVar(&f.resume, "resume", false, "with --every or --once, go on from the last run although the output or the query has changed")
	f.flags.Int64Var(&f.maxRejects, "max-rejects", 0, "fail if more than `N` rows are rejected")
	f.flags.BoolVar(&f.replay.DryRun, "dry-run", false, "work every row out, and write to no output")
	f.flags.StringVar(&f.replay.Report, "report", "", "write how the run went to this `PATH`, as JSON, also if it fails")
	f.addEngineFlag()
	command.RunE = func(command *cobra.Command, args []string) error { return f.run(command.Context(), args[0]) }
	return command
}

func (f *runFlags) addOutputFlags() {
	f.flags.StringVarP(&f.output, "output", "o", "", "write to this `PATH`, or - for standard output")
	f.flags.StringVar(&f.format, "format", "", "the output's format, if its name does not tell")
}

func (f *runFlags) run(ctx context.Context, name string) error {
	var report replay.Report
	if f.replay.Report == "" {
		return f.replayInto(ctx, name, &report)
	}
	if err := checkReport(f.replay.Report); err != nil {
		return err
	}
	started := time.Now()
	err := f.replayInto(ctx, name, &report)
	return errors.Join(err, f.writeReport(started, &report, err))
}

func (f *runFlags) replayInto(ctx context.Context, name string, report *replay.Report) error {
	options, r, err := f.open(ctx, name)
	if err != nil {
		return err
	}
	return f.replayRecipe(ctx, options, r, report)
}

func (f *runFlags) replayRecipe(ctx context.Context, options planner.Options, r *recipe.Recipe, report *replay.Report) (err error) {
	options.CountRows = f.replay.Report != ""
	if f.maxRejects < 0 {
		return diag.Usagef("--max-rejects cannot be negative")
	}
	if f.flags.Changed("max-rejects") {
		f.replay.MaxRejects = &f.maxRejects
	}
	r, err = f.withOutput(r)
	if err != nil {
		return err
	}
	if f.replay.Rejects != "" && writesDatabaseFile(r, options.Set, f.replay.Rejects) {
		return diag.Usagef("the rejects file %s is also the output's database", f.replay.Rejects).Hintf("write to another name")
	}
	tellRun := func(notes []diag.Note) { f.tellRun(ctx, notes) }
	prompt := &passwordPrompt{}
	if canPrompt() {
		options.AskPassword = prompt.ask
	}
	switch following := f.flags.Changed("every") || f.once; {
	case f.once && f.flags.Changed("every"):
		return diag.Usagef("give --every or --once, not both")
	case f.fromStart && f.resume:
		return diag.Usagef("give --from-start or --resume, not both")
	case following && (f.replay.DryRun || f.replay.Report != "" || f.replay.MaxRejects != nil):
		return diag.Usagef("--every and --once do not go with --dry-run, --report or --max-rejects")
	case following && f.engine != "":
		return diag.Usagef("--every and --once run on this machine, so they do not go with --engine")
	case following:
		return live.Follow(ctx, r, live.Options{
			Planner: options, Replay: f.replay, Every: f.every, Once: f.once, FromStart: f.fromStart, Resume: f.resume, Tell: tellRun,
		})
	case f.fromStart || f.resume:
		return diag.Usagef("--from-start and --resume go with --every or --once")
	}
	p := planner.New(ctx, options)
	defer p.Close()
	// Rows that go to the terminal are their own progress, and the progress line would wipe a question out.
	rowsOnScreen := r.Output().Location(spec.Params{}).Stdio && term.IsTerminal(os.Stdout.Fd())
	hidden := func() bool { return rowsOnScreen || prompt.waiting.Load() }
	err = withProgress(report, options.Files, !f.replay.DryRun, hidden, func() error { return replay.Run(ctx, p, r, f.replay, report) })
	tellRun(report.Notes)
	if err == nil && f.replay.DryRun {
		for _, output := range report.Outputs {
			say("would write %s to %s", diag.Count(output.Rows, "row"), output.Name)
		}
	}
	return err
}

// writesDatabaseFile reports whether a recipe writes to a SQLite file at some path. The run reports any fault of the recipe.
func writesDatabaseFile(r *recipe.Recipe, set map[string]string, path string) bool {
	settings, _ := r.Settings(set)
	return slices.ContainsFunc(r.Outputs(), func(output recipe.Output) bool {
		address, _ := database.AddressOf(output.Fields, settings.Params)
		return paths.SameFile(path, address.File)
	})
}

// tellRun shows a run's notes, without advice that it has taken already.
func (f *runFlags) tellRun(ctx context.Context, notes []diag.Note) {
	for i, note := range notes {
		switch {
		case note.Hint != engine.RejectsHint || f.replay.Rejects == "":
		case f.replay.WritesRejects():
			notes[i] = note.Hintf("see %s", f.replay.Rejects)
		default:
			notes[i] = note.Hintf("a dry run leaves %s alone, and --rejects /dev/stdout shows the rows", f.replay.Rejects)
		}
	}
	_ = blocking.Do(ctx, func() error { tell(notes); return nil }) // it fails only at an interrupt, while standard error is blocked
}

// withOutput applies -o and --format. Where the recipe has several outputs, -o writes the main table in the place of them all.
func (f *runFlags) withOutput(r *recipe.Recipe) (*recipe.Recipe, error) {
	switch several := len(r.Outputs()) > 1; {
	case f.output == "" && f.format == "":
		return r, nil
	case several && f.output == "":
		return nil, diag.Usagef("the recipe has several outputs, so --format goes with -o")
	case several:
		r = r.WithOutputs()
	}
	output := r.Output()
	if f.output != "" {
		output = output.Redirect(namedFor(f.output, r))
	}
	if f.format != "" {
		output.Fields = output.Fields.With("format", spec.Scalar(f.format))
	}
	return r.WithOutputs(output), nil
}
