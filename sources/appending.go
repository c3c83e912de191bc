package sources

import (
	"cmp"
	"context"
	"io"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
)

// Appending is an output that a live run adds to, window after window.
type Appending struct {
	// Output adds rows by Write, unless there is Encode.
	*Output
	// Encode is set for a file. It writes rows as a whole file: what it writes for no rows is the header.
	Encode func(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error
	// FixedColumns says that all rows have to have the same columns.
	FixedColumns bool
}

// appendable is a Destination that can be added to.
type appendable interface {
	appending(env Env) (*Appending, error)
}

// AppendTo checks that an output can be added to. It touches nothing.
func AppendTo(fields *yaml.Node, env Env) (*Appending, error) {
	declared, err := Outputs.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	} else if output, ok := declared.(appendable); ok {
		return output.appending(env)
	}
	return nil, diag.Usagef("--every cannot add rows to this kind of output")
}

func (o *fileOutput) appending(env Env) (*Appending, error) {
	output, err := o.Output(env)
	if err != nil {
		return nil, err
	}
	toWriter, path := *o, string(o.File)
	toWriter.File, toWriter.Format = Stdout, cmp.Or(o.Format, formatOf(path), "csv")
	if !slices.Contains([]string{"csv", "tsv", "jsonl"}, toWriter.Format) || content.Uncompressed(path) != path {
		return nil, diag.Usagef("--every adds rows to csv, tsv or jsonl, uncompressed, and %s is none of them", output.Name)
	}
	encode := func(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		output, err := toWriter.Output(Env{Params: env.Params, Stdout: w, Zone: env.Zone})
		if err != nil {
			return err
		}
		return output.Write(ctx, schema, rows, pass)
	}
	return &Appending{Output: output, Encode: encode, FixedColumns: toWriter.Format != "jsonl"}, nil
}
