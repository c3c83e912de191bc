package main

import (
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/database"
)

// sourceFlags are the flags that set a field of the source.
var sourceFlags = []struct{ flag, field, help string }{
	{"table", "table", "the database table to read"},
	{"query", "query", "the SELECT to read, instead of a table"},
	{"input-format", "format", "the input's format, if its name does not tell"},
	{"encoding", "encoding", "the input's encoding, such as gb18030, unless it is UTF-8"},
	{"delimiter", "delimiter", "the text between the input's cells"},
	{"sheet", "sheet", "the workbook's sheet to read, by name or number"},
	{"member", "member", "the name or glob of the files to read in a zip"},
	{"header", "header", "the line that names the columns, or false"},
	{"file-column", "file_column", "add a column of this name, which tells each row's file"},
	{"on-bad-row", "on_bad_row", "fail or reject, for a row with too many cells or a stray quote"},
	{"blank-rows", "blank_rows", "skip or keep, for a row of empty cells"},
	{"rows", "rows", "the JSONPath to the input's records"},
}

// recipeFlags are the flags of every command that opens a recipe or an input.
type recipeFlags struct {
	flags  *pflag.FlagSet
	input  string
	set    []string
	memory string
}

func addRecipeFlags(command *cobra.Command) *recipeFlags {
	f := &recipeFlags{flags: command.Flags()}
	f.flags.StringVar(&f.input, "input", "", "read this `INPUT` instead of the recipe's own")
	f.flags.StringArrayVar(&f.set, "set", nil, "give a parameter a value, as `NAME=VALUE`")
	f.flags.StringVar(&f.memory, "memory", "", "spill to disk beyond this `SIZE`, such as 1GB")
	for _, flag := range sourceFlags {
		f.flags.String(flag.flag, "", flag.help)
	}
	return f
}

func (f *recipeFlags) options() (sessions.Options, error) {
	options := sessions.Options{Set: map[string]string{}, Stdout: newStdout()}
	for _, pair := range f.set {
		name, value, ok := strings.Cut(pair, "=")
		if options.Set[name] = value; !ok {
			return options, diag.Usagef("--set takes NAME=VALUE")
		}
	}
	if f.memory != "" {
		const least, most = 64_000_000, 1 << 60
		size, err := humanize.ParseBytes(f.memory)
		if options.Memory = int64(min(size, most)); err != nil || size < least {
			return options, diag.Usagef("--memory takes a size of at least 64MB, such as 1GB, not %q", f.memory)
		}
	}
	return options, nil
}

// recipe loads the named recipe, or makes one for the named input, and applies the flags.
func (f *recipeFlags) recipe(name string) (r *recipe.Recipe, err error) {
	if !recipe.IsPath(name) {
		if r = recipe.New(sources.Locate(name)); f.input != "" {
			return nil, diag.Usagef("--input goes with a recipe, whose name ends in .yaml")
		}
	} else if r, err = recipe.Load(name); err != nil {
		return nil, err
	} else if f.input != "" {
		r = r.With("source", sources.Sources.Redirect(r.Source(), locate(f.input, r)))
	}
	source := r.Source()
	for _, flag := range sourceFlags {
		if !f.flags.Changed(flag.flag) {
			continue
		}
		value := f.flags.Lookup(flag.flag).Value.String()
		if source = spec.With(source, flag.field, spec.Scalar(spec.Plain(value))); flag.field == "table" {
			source = spec.With(source, "query", nil)
		} else if flag.field == "query" && !f.flags.Changed("table") {
			source = spec.With(source, "table", nil)
		}
	}
	return r.With("source", source), nil
}

// locate is sources.Locate for use in a recipe: a path on the command line is relative to the working folder.
func locate(name string, r *recipe.Recipe) *yaml.Node {
	if path, isDatabase := database.FileOf(name); isDatabase && r.Folder != "." {
		if path, err := filepath.Abs(path); err == nil {
			return sources.Locate(database.FileURL(path))
		}
	}
	fields := sources.Locate(name)
	if spec.Get(fields, "file") == nil || name == "-" || strings.Contains(name, "://") || r.Folder == "." {
		return fields
	} else if path, err := filepath.Abs(name); err == nil {
		return sources.Locate(path)
	}
	return fields
}

// open returns the session and the recipe for a command's argument.
func (f *recipeFlags) open(command *cobra.Command, name string, adjust func(*sessions.Options)) (*sessions.Session, *recipe.Recipe, error) {
	options, err := f.options()
	if err != nil {
		return nil, nil, err
	}
	r, err := f.recipe(name)
	if err != nil {
		return nil, nil, err
	} else if adjust != nil {
		adjust(&options)
	}
	return sessions.New(command.Context(), options), r, nil
}
