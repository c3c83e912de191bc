package main

import (
	"context"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/internal/blocking"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sources"
)

type diffFlags struct {
	runFlags
	keys, ignore []string
	show         string
	exact        bool
}

func diffCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "diff OLD NEW --keys COLUMNS",
		Short: "List what has changed between two inputs or recipes",
		Long: "List what has changed between two inputs or recipes.\n\n" +
			"A flag that tells how to read an input holds for both. Given twice, it is for OLD and then for NEW.",
		Args: cobra.ExactArgs(2),
	}
	f := &diffFlags{runFlags: runFlags{recipeFlags: &recipeFlags{flags: command.Flags()}}}
	f.flags.StringSliceVarP(&f.keys, "keys", "k", nil, "the `COLUMNS` that together tell the rows apart, such as shop,day")
	f.flags.StringSliceVar(&f.ignore, "ignore", nil, "the `COLUMNS` whose changes do not count: names or * patterns")
	f.flags.StringVar(&f.show, "show", "", "cells for a row for each changed cell, which is the default, or rows for whole rows")
	f.flags.BoolVar(&f.exact, "exact", false, "compare cells as they are spelt, so that 5.00 is not 5")
	f.addOutputFlags()
	f.addRunningFlags()
	for _, flag := range sourceFlags {
		f.flags.StringArray(flag.flag, nil, flag.help)
	}
	command.RunE = func(command *cobra.Command, args []string) error { return f.diff(command.Context(), args) }
	return command
}

func (f *diffFlags) diff(ctx context.Context, names []string) error {
	options, err := f.options(ctx)
	if err != nil {
		return err
	}
	r, err := blocking.Call(ctx, func() (*recipe.Recipe, error) { return f.comparing(names, options.Set) })
	if err != nil {
		return err
	}
	options.Set, options.BareSteps = nil, true // the recipes that are compared have been given their parameters
	return f.replayRecipe(ctx, options, r, &replay.Report{})
}

// comparing returns the recipe that compares two inputs or recipes, of which the old one is named first.
func (f *diffFlags) comparing(names []string, set map[string]string) (*recipe.Recipe, error) {
	if names[0] == sources.Stdio && names[1] == sources.Stdio {
		return nil, diag.Usagef("only one side can be standard input")
	}
	var zone *spec.Value
	sides, unused := make([]recipe.Source, len(names)), maps.Clone(set)
	for i, name := range names {
		if !recipe.IsPath(name) {
			sides[i].Fields = sources.Named(name)
			continue
		}
		side, err := recipe.Load(name)
		if err != nil {
			return nil, err
		}
		params, own := spec.Mapping(), map[string]string{}
		for param, value := range set {
			if _, declared := side.Param(param); declared {
				params, own[param] = params.With(param, spec.Scalar(spec.Plain(value))), value
				delete(unused, param)
			}
		}
		settings, err := side.Settings(own)
		if err != nil {
			return nil, err
		}
		if !settings.ZoneUnset {
			zone = spec.Scalar(settings.Zone.String())
		}
		sides[i].Fields = spec.Mapping(recipe.RecipeKey, spec.Plain(name), "params", params)
	}
	if len(unused) > 0 {
		return nil, diag.Usagef("neither side has a parameter %q", slices.Min(slices.Collect(maps.Keys(unused))))
	}
	if err := f.applySourceFlags(sides); err != nil {
		return nil, err
	}
	r := recipe.New(sides[1]).WithDefaults(spec.Mapping().With("timezone", zone))
	return f.withSteps(r.WithMain(r.Main().WithSteps([]recipe.Step{f.step(sides[0])})))
}

// applySourceFlags gives each side the flags that its kind of source has, so that a file can be compared with a --table.
func (f *diffFlags) applySourceFlags(sides []recipe.Source) error {
	for _, flag := range sourceFlags {
		values, err := f.flags.GetStringArray(flag.flag)
		if err != nil {
			return err
		}
		if len(values) > len(sides) {
			return diag.Usagef("--%s is given once for both sides, or twice: for OLD and then for NEW", flag.flag)
		}
		taken := len(values) == 0
		for i := 0; i < len(sides) && len(values) > 0; i++ {
			kind, err := sides[i].Kind()
			if err != nil {
				return err
			}
			value := values[min(i, len(values)-1)]
			if kind.Fields().Field(flag.field) != nil && value != "" {
				sides[i], taken = sides[i].WithText(flag.field, value), true
			}
		}
		if !taken {
			return diag.Usagef("--%s applies to neither side", flag.flag)
		}
	}
	return nil
}

func (f *diffFlags) step(old recipe.Source) recipe.Step {
	columns := func(names []string) *spec.Value { return spec.Of(names).MapTexts(spec.Plain) }
	fields := spec.Mapping("with", old.Fields, "keys", columns(f.keys), "ignore", columns(f.ignore))
	if f.show != "" {
		fields = fields.With("show", spec.Scalar(spec.Plain(f.show)))
	}
	if f.exact {
		fields = fields.With("exact", spec.Scalar("true"))
	}
	return recipe.NewStep(steps.Compare, fields)
}
