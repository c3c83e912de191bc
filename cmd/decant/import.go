package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/internal/blocking"
	"decant/sessions/kettle"
	"decant/sessions/recipe"
)

func importCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import FILE.ktr|FILE.hpl",
		Short: "Turn a Kettle transformation or Hop pipeline into a recipe",
		Long: "import writes a recipe for each end of a transformation: the main one to -o, and the others beside it.\n" +
			"What a recipe cannot do in the same way is named, and nothing is written.",
		Args: cobra.ExactArgs(1),
	}
	output := command.Flags().StringP("output", "o", "", "write the recipe to `RECIPE`, and not to standard output")
	set := command.Flags().StringArray("set", nil, "give a variable its default, as `NAME=VALUE`")
	force := command.Flags().Bool("force", false, "replace the recipes of the other ends, if they are there")
	command.RunE = func(_ *cobra.Command, args []string) error {
		values, err := parseSet(*set)
		if err != nil {
			return err
		}
		if *output != "" && !recipe.IsPath(*output) {
			return diag.Usagef("a recipe's name ends in .yaml or .yml, and %s does not", *output)
		}
		imported, err := importKettle(command.Context(), args[0], values)
		if err != nil {
			return err
		}
		if *output == "" {
			return printImported(newStdout(command.Context()), imported)
		}
		return saveImported(imported, *output, *force)
	}
	return command
}

// importKettle tells the notes, or each problem, on a line of its own.
func importKettle(ctx context.Context, path string, values map[string]string) (*kettle.Imported, error) {
	imported, err := blocking.Call(ctx, func() (*kettle.Imported, error) { return kettle.Import(path, values) })
	if refusal, ok := errors.AsType[*kettle.Refusal](err); ok {
		for _, problem := range refusal.Problems {
			say("%s: %s", path, problem)
		}
		return nil, fmt.Errorf("%s was not imported, because of %s", path, diag.Count(len(refusal.Problems), "problem"))
	}
	if err != nil {
		return nil, err
	}
	for _, note := range imported.Notes {
		say("note: %s", note)
	}
	return imported, nil
}

func printImported(w io.Writer, imported *kettle.Imported) error {
	if len(imported.Ends) > 1 {
		return diag.Usagef("the transformation has %d ends, and each gets a recipe", len(imported.Ends)).
			Hintf("name the first with -o")
	}
	text, err := imported.Ends[0].Recipe.MovedTo("recipe.yaml").Text()
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}

func saveImported(imported *kettle.Imported, first string, force bool) error {
	paths := imported.Paths(first)
	for _, path := range paths[1:] { // the user did not name these
		if _, err := os.Stat(path); err == nil && !force {
			return diag.Usagef("%s is there already", path).Hintf("move it, or pass --force")
		}
	}
	for i, end := range imported.Ends {
		if err := end.Recipe.MovedTo(paths[i]).Save(); err != nil {
			return err
		}
		say("wrote %s, which gives the rows of %q", paths[i], end.Step)
	}
	return nil
}
