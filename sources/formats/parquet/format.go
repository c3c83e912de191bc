package parquet

import (
	"bytes"
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
)

// magic starts every Parquet file.
const magic = "PAR1"

// Format is Apache Parquet. It has no options.
var Format = &formats.Format{
	Name: "parquet", Title: "Parquet", Extensions: []string{".parquet"}, Binary: true,
	// A text may start with the same four letters, so the recipe's word outweighs them.
	Signed: func(file formats.Probe) (bool, error) {
		return !file.Stated && bytes.HasPrefix(file.Start, []byte(magic)), nil
	},
	NewReader: func() formats.Reader { return &options{} },
	NewWriter: func() formats.Writer { return &options{} },
	Use:       rel.UseType,
}

type options struct{}

func (*options) Open(ctx context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	opened, err := open(ctx, file, origin)
	if err != nil {
		return nil, err
	}
	return &formats.Table{Columns: opened.columns, Rows: opened.rows, Filtered: opened.filtered}, nil
}

func (*options) Encoder() (formats.Encoder, error) { return formats.Encoder{Encode: write}, nil }
