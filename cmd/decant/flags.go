package main

import (
	"cmp"
	"context"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/blocking"
	"decant/internal/paths"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/cluster"
	"decant/sources/content"
	"decant/sources/database"
)

// sourceFlags are the flags that set a field of the source.
var sourceFlags = []struct{ flag, field, help string }{
	{"table", "table", "the database table to read"},
	{"query", "query", "the SELECT to read, instead of a table"},
	{"input-format", "format", "the input's format, if its name does not tell"},
	{"encoding", "encoding", "the input's encoding, such as gb18030, unless it is UTF-8"},
	{"delimiter", "delimiter", "the text between the input's cells"},
	{"quote", "quote", "the character around the input's cells, or none"},
	{"escape", "escape", "double, backslash or none, for a quote inside quotes"},
	{"widths", "widths", "the widths of the input's columns, such as 8,4"},
	{"widths-in", "widths_in", "characters, bytes or display, for what widths count"},
	{"sheet", "sheet", "the sheet or web page's table to read, by name or number, or a pattern such as '*' to stack several"},
	{"sheet-column", "sheet_column", "add a column of this name, which tells each row's sheet"},
	{"member", "member", "the name or glob of the files to read in a zip"},
	{"header", "header", "the line that names the columns, or false"},
	{"file-column", "file_column", "add a column of this name, which tells each row's file"},
	{"range", "range", "the cells that hold the table, such as B3:F20, or an Excel table's name"},
	{"footer", "footer", "how many lines at the end are no data"},
	{"totals", "totals", "skip or keep, for rows labelled as totals"},
	{"on-bad-row", "on_bad_row", "fail or reject, for a row that cannot be read"},
	{"blank-rows", "blank_rows", "skip or keep, for a row of empty cells"},
	{"rows", "rows", "the JSONPath to the input's records"},
}

// recipeFlags are the flags of every command that opens a recipe or an input.
type recipeFlags struct {
	flags  *pflag.FlagSet
	inputs []string
	steps  []string
	set    []string
	memory string
	engine string
}

func addRecipeFlags(command *cobra.Command) *recipeFlags {
	f := &recipeFlags{flags: command.Flags()}
	f.flags.StringArrayVar(&f.inputs, "input", nil, "read this `INPUT` instead of the recipe's own, or with NAME=INPUT instead of a named table's")
	f.addRunningFlags()
	for _, flag := range sourceFlags {
		f.flags.String(flag.flag, "", flag.help)
	}
	return f
}

// addRunningFlags adds the flags that say nothing of the source.
func (f *recipeFlags) addRunningFlags() {
	f.flags.StringArrayVar(&f.steps, "step", nil, "add a step after the others, as `YAML` such as 'filter: {where: n > 1}'")
	f.flags.StringArrayVar(&f.set, "set", nil, "give a parameter a value, as `NAME=VALUE`")
	f.flags.StringVar(&f.memory, "memory", "", "spill to disk beyond this `SIZE`, such as 1GB")
}

// addEngineFlag adds --engine, for a command that can run elsewhere.
func (f *recipeFlags) addEngineFlag() {
	f.flags.StringVar(&f.engine, "engine", "", "run on the Spark cluster at this `URL`, as in sc://host:15002")
}

func parseSet(pairs []string) (map[string]string, error) {
	values := map[string]string{}
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return nil, diag.Usagef("--set takes NAME=VALUE")
		}
		values[name] = value
	}
	return values, nil
}

// parseMemory returns the bytes that --memory stands for, or 0 if it is not given.
func parseMemory(text string) (int64, error) {
	const least, most = 64_000_000, 1 << 60
	if text == "" {
		return 0, nil
	}
	size, err := humanize.ParseBytes(text)
	if err != nil || size < least {
		return 0, diag.Usagef("--memory takes a size of at least 64MB, such as 1GB, not %q", text)
	}
	return int64(min(size, most)), nil
}

func (f *recipeFlags) options(ctx context.Context) (options planner.Options, err error) {
	options = planner.Options{Files: content.NewFiles(ctx, os.Stdin), Stdout: newStdout(ctx)}
	options.Set, err = parseSet(f.set)
	if err != nil {
		return options, err
	}
	options.Memory, err = parseMemory(f.memory)
	if err != nil {
		return options, err
	}
	// Left alone, the collector lets garbage grow as large as what is held. Below the floor, it would run all the time.
	const floor = 256 << 20
	debug.SetMemoryLimit(max(cmp.Or(options.Memory, planner.DefaultMemory()), floor))
	if f.engine != "" {
		options.Backend, err = cluster.At(f.engine)
	}
	return options, err
}

// recipe loads the named recipe, or makes one for the named input, and applies the flags.
func (f *recipeFlags) recipe(ctx context.Context, name string, set map[string]string) (*recipe.Recipe, error) {
	r, err := blocking.Call(ctx, func() (*recipe.Recipe, error) { return f.load(name) })
	if err != nil {
		return nil, err
	}
	r, err = f.withInputs(r, set)
	if err != nil {
		return nil, err
	}
	// These tell how the file is written, and not which part of it to read, so they hold for whatever source reads it.
	for _, flag := range sourceFlags {
		if f.flags.Changed(flag.flag) && slices.Contains([]string{"format", "encoding", "delimiter", "quote", "escape"}, flag.field) {
			r = r.MapPlace(r.Origin().Source, set, func(s recipe.Source) recipe.Source {
				return s.WithText(flag.field, f.flags.Lookup(flag.flag).Value.String())
			})
		}
	}
	table := r.Origin()
	// A table and a query exclude each other, so a flag for one takes the recipe's other away.
	if f.flags.Changed("table") || f.flags.Changed("query") {
		table.Source.Fields = table.Source.Fields.Without("table", "query")
	}
	for _, flag := range sourceFlags {
		if f.flags.Changed(flag.flag) {
			table.Source = table.Source.WithText(flag.field, f.flags.Lookup(flag.flag).Value.String())
		}
	}
	return f.withSteps(r.WithTable(table))
}

// withSteps applies --step.
func (f *recipeFlags) withSteps(r *recipe.Recipe) (*recipe.Recipe, error) {
	if f.steps == nil {
		return r, nil
	}
	typed, err := recipe.TypedSteps(f.steps, cmp.Or(r.Path, "recipe.yaml"))
	if err != nil {
		return nil, err
	}
	main := r.Main()
	r = r.WithMain(main.WithSteps(append(main.Steps, typed...)))
	return r, r.Check()
}

// withInputs applies --input. A path may hold an equals sign too, so NAME=INPUT takes a table's name unless there is such a file.
func (f *recipeFlags) withInputs(r *recipe.Recipe, set map[string]string) (*recipe.Recipe, error) {
	moved := map[string]bool{}
	for _, input := range f.inputs {
		table := r.Origin()
		if name, rest, named := strings.Cut(input, "="); named && !exists(input) {
			found, err := r.Table(name)
			if err == nil {
				table, input = found, rest
			} else if len(r.Tables()) > 1 && !strings.ContainsAny(input, "*?[") && !strings.ContainsAny(name, "/:") && exists(rest) {
				return nil, diag.Errorf("--input: %w", err)
			}
		}
		if moved[table.Name] {
			return nil, diag.Usagef("--input is given twice for the table %s", table.Name)
		}
		moved[table.Name] = true
		before := r
		r = r.WithTable(table.WithSource(table.Source.Redirect(namedFor(input, r))))
		r = r.MovedAlong(before, table.Name, set)
	}
	return r, nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (f *recipeFlags) load(name string) (*recipe.Recipe, error) {
	if recipe.IsPath(name) {
		return recipe.Load(name)
	}
	if f.inputs != nil {
		return nil, diag.Usagef("--input goes with a recipe, whose name ends in .yaml")
	}
	return recipe.New(recipe.Source{Fields: sources.Named(name)}), nil
}

// namedFor is sources.Named for use in a recipe: a path on the command line is relative to the working folder.
func namedFor(name string, r *recipe.Recipe) *spec.Value {
	if r.Folder == "." {
		return sources.Named(name)
	}
	if path, isDatabase := database.FileOf(name); isDatabase {
		return sources.Named(database.FileURL(paths.Absolute(path)))
	}
	if name == sources.Stdio || strings.Contains(name, "://") {
		return sources.Named(name)
	}
	return sources.Named(paths.Absolute(name))
}

// open returns the options and the recipe for a command's argument.
func (f *recipeFlags) open(ctx context.Context, name string) (planner.Options, *recipe.Recipe, error) {
	options, err := f.options(ctx)
	if err != nil {
		return options, nil, err
	}
	r, err := f.recipe(ctx, name, options.Set)
	return options, r, err
}
