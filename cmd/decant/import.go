package main

import (
	"context"
	"errors"
	"io"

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
		Long: "import writes one recipe, with a table for each end of the transformation.\n" +
			"A step that cannot be carried over is named, and a todo step takes its place, so the recipe does not run until that is replaced.",
		Args: cobra.ExactArgs(1),
	}
	output := command.Flags().StringP("output", "o", "", "write the recipe to `RECIPE`, and not to standard output")
	set := command.Flags().StringArray("set", nil, "give a variable its default, as `NAME=VALUE`")
	command.Flags().Bool("force", false, "has no effect")
	command.Flags().Lookup("force").Hidden = true // Scripts may still pass it.
	command.RunE = func(_ *cobra.Command, args []string) error {
		values, err := parseSet(*set)
		if err != nil {
			return err
		}
		if *output != "" && !recipe.IsPath(*output) {
			return diag.Usagef("a recipe's name ends in .yaml or .yml, and %s does not", *output)
		}
		imported, problems, err := importKettle(command.Context(), args[0], values)
		if err != nil {
			return err
		}
		if *output == "" {
			err = printRecipe(newStdout(command.Context()), imported.Recipe)
		} else {
			err = imported.Recipe.MovedTo(*output).Save()
		}
		if err != nil {
			return err
		}
		if *output != "" {
			say("wrote %s", *output)
		}
		if problems > 0 {
			return diag.Errorf("%s was imported only in part, because of %s", args[0], diag.Count(problems, "problem")).
				Hintf("the recipe does not run until each todo step in it is replaced")
		}
		return nil
	}
	return command
}

// importKettle tells each note and each problem on a line of its own, and counts the problems.
func importKettle(ctx context.Context, path string, values map[string]string) (_ *kettle.Imported, problems int, _ error) {
	imported, err := blocking.Call(ctx, func() (*kettle.Imported, error) { return kettle.Import(path, values) })
	var refused []*diag.Error
	if refusal, ok := errors.AsType[*kettle.Refusal](err); ok {
		imported, refused = refusal.Rest, refusal.Problems
	} else if err != nil {
		return nil, 0, err
	}
	for _, note := range imported.Notes {
		say("note: %s", note)
	}
	for _, problem := range refused {
		say("%s: %s", path, problem)
	}
	return imported, len(refused), nil
}

func printRecipe(w io.Writer, r *recipe.Recipe) error {
	text, err := r.MovedTo("recipe.yaml").Text()
	if err == nil {
		_, err = w.Write(text)
	}
	return err
}
