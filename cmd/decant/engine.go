package main

import "github.com/spf13/cobra"

// addEngineFlag adds --engine, whose value goes into sessions.Options.Engine.
func addEngineFlag(command *cobra.Command) *string {
	return command.Flags().String("engine", "", "run on the Spark cluster at this `URL`, as in sc://host:15002")
}
