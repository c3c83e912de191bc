package main

import (
	"os"

	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/sessions/kettle"
	"decant/sources"
	"decant/tui"
)

func workbenchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "decant [INPUT | RECIPE]",
		Short: "A terminal workbench for reshaping data",
		Long: "decant opens a file, a database table or a recipe in a workbench: add steps from a menu,\n" +
			"see the grid after each, and save a recipe that decant run replays without a screen.",
		Args: cobra.MaximumNArgs(1),
	}
	f := addRecipeFlags(command)
	command.RunE = func(command *cobra.Command, args []string) (err error) {
		var start tui.Start
		start.Options, err = f.options(command.Context())
		if err != nil {
			return err
		}
		if len(args) == 0 && !term.IsTerminal(os.Stdin.Fd()) {
			args = []string{sources.Stdio}
		}
		if len(args) > 0 && kettle.IsPath(args[0]) {
			start.Transformation = &tui.Transformation{Path: args[0]}
			start.Transformation.Imported, _, err = importKettle(command.Context(), args[0], start.Options.Set)
			if err != nil {
				return err
			}
			start.Options.Set = nil // they are the recipe's defaults now
		} else if len(args) > 0 {
			start.Recipe, err = f.recipe(command.Context(), args[0], start.Options.Set)
			if err != nil {
				return err
			}
		}
		return showWorkbench(command, start)
	}
	return command
}

func demoCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Open the workbench on built-in examples",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return showWorkbench(command, tui.Start{Demo: true}) },
	}
}

func showWorkbench(command *cobra.Command, start tui.Start) error {
	if !term.IsTerminal(os.Stdout.Fd()) {
		return diag.Usagef("the workbench needs a terminal").Hintf("without one, use decant run")
	}
	return tui.Run(command.Context(), start)
}
