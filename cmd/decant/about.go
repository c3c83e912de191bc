package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	mango "github.com/muesli/mango-cobra"
	"github.com/muesli/roff"
	"github.com/spf13/cobra"

	"decant/engine/duck"
	"decant/sessions/recipe"
)

// version names the commit that was built, which the Go toolchain records.
func version() string {
	recorded, name := map[string]string{}, "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			recorded[setting.Key] = setting.Value
		}
	}
	if commit := recorded["vcs.revision"]; commit != "" {
		name = fmt.Sprintf("%.7s of %.10s", commit, recorded["vcs.time"])
	}
	if recorded["vcs.modified"] == "true" {
		name += ", modified"
	}
	return fmt.Sprintf("%s (recipe format %d, DuckDB %s, %s, %s/%s)", name, recipe.Version, duck.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "schema",
		Short: "Print the JSON Schema of a recipe, for editors",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return writeJSON(newStdout(command.Context()), recipe.Schema())
		},
	}
}

func manCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "man",
		Short: "Print the man page",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			page, err := mango.NewManPage(1, command.Root())
			if err != nil {
				return err
			}
			page = page.WithSection("Exit status", "0 done; 1 the data or the outside world failed; 2 the call or the recipe is wrong; 130 interrupted.")
			_, err = fmt.Fprintln(newStdout(command.Context()), page.Build(roff.NewDocument()))
			return err
		},
	}
}
