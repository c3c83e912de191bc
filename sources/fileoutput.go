package sources

import (
	"cmp"
	"context"
	"io"
	"slices"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/atomicfile"
)

func init() {
	Outputs.register(Kind[Destination]{
		Key: "file", Summary: "A file, replaced whole or not at all", New: func() Destination { return &fileOutput{} },
	})
}

// Stdout is the path that stands for standard output.
const Stdout = "-"

type fileOutput struct {
	File      spec.File `spec:"required" help:"The file's path, or - for standard output"`
	Format    string    `choices:"csv|tsv|json|jsonl" help:"By default found from the name, or else csv"`
	Delimiter string    `help:"The character between cells"`
}

func (o *fileOutput) Output(env Env) (*Output, error) {
	if _, err := parseDelimiter(o.Delimiter, ','); err != nil {
		return nil, err
	}
	path, name := string(o.File), cmp.Or(o.Format, formatOf(string(o.File)), "csv")
	format := formats[slices.IndexFunc(formats, func(f format) bool { return f.name == name })]
	output := &Output{Name: path, Writes: path, Use: format.use, Atomic: atomicfile.Replaceable(path)}
	open := func(write func(io.Writer) error) error { return atomicfile.Write(path, 0o666, write) }
	if path == Stdout {
		output.Name, output.Writes, output.Atomic = "standard output", "", false
		open = func(write func(io.Writer) error) error { return write(env.Stdout) }
	}
	output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, _ engine.Pass) error {
		return open(func(w io.Writer) error { return format.write(ctx, w, o, schema, rows) })
	}
	return output, nil
}
