package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/replay"
	"decant/sources/cluster"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain RECIPE",
		Short: "Print a recipe's plan and its SQL",
		Args:  cobra.ExactArgs(1),
	}
	f := addRecipeFlags(command)
	f.addEngineFlag()
	dialect := command.Flags().String("dialect", "", "whose SQL to print: duckdb or spark; by default that of the engine")
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case *dialect == "spark":
			f.engine = cmp.Or(f.engine, cluster.Unconnected)
		case *dialect == "duckdb":
			f.engine = ""
		case *dialect != "":
			return diag.Unknown("dialect", *dialect, []string{"duckdb", "spark"})
		}
		options, r, err := f.open(command.Context(), args[0])
		if err != nil {
			return err
		}
		p := planner.New(command.Context(), options)
		defer p.Close()
		plan, err := replay.Explain(command.Context(), p, r)
		if err == nil {
			_, err = io.WriteString(newStdout(command.Context()), plan)
		}
		return err
	}
	return command
}
