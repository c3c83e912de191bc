package main

import (
	"context"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
)

func checkCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "check RECIPE...",
		Short: "Check recipes against their inputs' columns and their outputs' tables, and write nothing",
		Args:  cobra.MinimumNArgs(1),
	}
	f := addRecipeFlags(command)
	f.addEngineFlag()
	command.RunE = func(command *cobra.Command, names []string) error {
		if len(names) == 1 {
			return f.check(command.Context(), names[0], "the recipe")
		}
		var failures []error
		for _, name := range names {
			if hasOnlySteps(name) {
				say("%s has only steps, which are checked with the recipes that use it", name)
				continue
			}
			err := f.check(command.Context(), name, name)
			if command.Context().Err() != nil {
				return err
			}
			if err != nil {
				say("%s does not fit:", name)
				complain(err)
				failures = append(failures, err)
			}
		}
		return checked(failures, len(names))
	}
	return command
}

func (f *recipeFlags) check(ctx context.Context, name, subject string) error {
	options, r, err := f.open(ctx, name)
	if err != nil {
		return err
	}
	p := planner.New(ctx, options)
	defer p.Close()
	outputs, err := replay.Check(ctx, p, r)
	for _, output := range outputs {
		tell(output.Notes)
		whom := ""
		if len(outputs) > 1 {
			whom = output.Output + " "
		}
		say("%s fits its input, and gives %s%s: %s", subject, whom, diag.Count(len(output.Schema), "column"), diag.List(output.Names()))
	}
	return err
}

// hasOnlySteps reports whether a file is a sound recipe with neither a source nor an output.
func hasOnlySteps(name string) bool {
	if info, err := os.Stat(name); err != nil || !recipe.IsPath(name) || !info.Mode().IsRegular() { // a pipe can be read only once
		return false
	}
	r, err := recipe.LoadIncluded(name)
	return err == nil && r.NeedSource() != nil && r.Outputs() == nil
}

// checked returns the outcome of checking several recipes. It is an error of usage if any recipe is wrong.
func checked(failures []error, recipes int) error {
	const reason = "%d of %d recipes failed the check"
	switch {
	case failures == nil:
		return nil
	case slices.ContainsFunc(failures, func(err error) bool { return diag.AsUsage(err) != nil }):
		return diag.Usagef(reason, len(failures), recipes)
	}
	return diag.Errorf(reason, len(failures), recipes)
}
