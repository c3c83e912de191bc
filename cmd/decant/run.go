package main

import (
	"os"
	"time"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
)

func init() { commands = append(commands, runCommand) }

type runFlags struct {
	*recipeFlags
	output, format, rejects string
	strict, fromStart       bool
	every                   time.Duration
}

func runCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "run RECIPE | INPUT",
		Short: "Replay a recipe, or convert an input with no steps",
		Args:  cobra.ExactArgs(1),
	}
	f := &runFlags{recipeFlags: addRecipeFlags(command)}
	f.flags.StringVarP(&f.output, "output", "o", "", "write to this `PATH`, or - for standard output")
	f.flags.StringVar(&f.format, "format", "", "the output's format, if its name does not tell")
	f.flags.StringVar(&f.rejects, "rejects", "", "write rejected rows to this `PATH`, as CSV")
	f.flags.BoolVar(&f.strict, "strict", false, "fail on a warning")
	f.flags.DurationVar(&f.every, "every", 0, "follow the input, and add the new rows' result to the output after each `TIME`, such as 10s")
	f.flags.BoolVar(&f.fromStart, "from-start", false, "with --every, read all rows again and do not resume")
	engine := addEngineFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		command.SetContext(withPasswordPrompt(command.Context()))
		session, r, err := f.open(command, args[0], func(options *sessions.Options) {
			options.Strict, options.Rejects, options.Engine = f.strict, f.rejects, *engine
		})
		if err != nil {
			return err
		}
		defer session.Close()
		if r = f.withOutput(r); f.flags.Changed("every") {
			return session.Follow(command.Context(), r, sessions.Live{Every: f.every, FromStart: f.fromStart, Tell: tell})
		} else if f.fromStart {
			return diag.Usagef("--from-start goes with --every")
		}
		var report sessions.Report
		onScreen := spec.GetText(r.Get("output"), "file") == sources.Stdout && term.IsTerminal(os.Stdout.Fd())
		err = withProgress(&report, onScreen, func() error { return session.Run(command.Context(), r, &report) })
		tell(report.Notes)
		return err
	}
	return command
}

func (f *runFlags) withOutput(r *recipe.Recipe) *recipe.Recipe {
	output := r.Get("output")
	if f.output != "" {
		output = sources.Outputs.Redirect(output, locate(f.output, r))
	} else if spec.IsEmpty(output) {
		output = sources.Locate(sources.Stdout)
	}
	if f.format != "" {
		output = spec.With(output, "format", spec.Scalar(f.format))
	}
	return r.With("output", output)
}
