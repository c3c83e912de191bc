package main

import (
	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/replay"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check RECIPE",
		Short: "Check a recipe against its input's columns, and write nothing",
		Args:  cobra.ExactArgs(1),
	}
	f := addRecipeFlags(command)
	f.addEngineFlag()
	command.RunE = func(command *cobra.Command, args []string) error {
		options, r, err := f.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		p := planner.New(command.Context(), options)
		defer p.Close()
		columns, err := replay.Check(command.Context(), p, r)
		if err == nil {
			say("the recipe fits its input, and gives %s: %s", diag.Count(len(columns), "column"), diag.List(columns.Names()))
		}
		return err
	}
	return command
}
