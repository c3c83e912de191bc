package main

import (
	"cmp"
	"io"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/engine/spark"
	"decant/sessions"
)

func init() { commands = append(commands, checkCommand, explainCommand) }

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check RECIPE",
		Short: "Check a recipe against its input's columns, and write nothing",
		Args:  cobra.ExactArgs(1),
	}
	f, engine := addRecipeFlags(command), addEngineFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		session, r, err := f.open(command, args[0], func(options *sessions.Options) { options.Engine = *engine })
		if err != nil {
			return err
		}
		defer session.Close()
		columns, err := session.Check(command.Context(), r)
		if err == nil {
			say("the recipe fits its input, and gives %s: %s", diag.Count(len(columns), "column"), diag.List(columns.Names()))
		}
		return err
	}
	return command
}

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "explain RECIPE",
		Short: "Print a recipe's plan and its SQL",
		Args:  cobra.ExactArgs(1),
	}
	f, engine := addRecipeFlags(command), addEngineFlag(command)
	dialect := command.Flags().String("dialect", "", "whose SQL to print: duckdb or spark; by default that of the engine")
	command.RunE = func(command *cobra.Command, args []string) error {
		switch {
		case *dialect == "spark":
			*engine = cmp.Or(*engine, spark.Unconnected)
		case *dialect == "duckdb":
			*engine = ""
		case *dialect != "":
			return diag.Unknown("dialect", *dialect, []string{"duckdb", "spark"})
		}
		session, r, err := f.open(command, args[0], func(options *sessions.Options) { options.Engine = *engine })
		if err != nil {
			return err
		}
		defer session.Close()
		plan, err := session.Explain(command.Context(), r)
		if err == nil {
			_, err = io.WriteString(newStdout(), plan)
		}
		return err
	}
	return command
}
