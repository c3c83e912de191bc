package sources

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/encode"
)

// format is a kind of file.
type format struct {
	name       string
	extensions []string
	// use is what writing asks of every column.
	use   rel.Use
	write writeFunc
}

type writeFunc func(ctx context.Context, w io.Writer, o *fileOutput, schema rel.Schema, rows engine.Stream) error

var formats = []format{
	{"csv", []string{".csv"}, rel.UseCell, writeDelimited(',')},
	{"tsv", []string{".tsv", ".tab"}, rel.UseCell, writeDelimited('\t')},
	{"json", []string{".json", ".geojson"}, rel.UseType, writeLayout(encode.JSONArray)},
	{"jsonl", []string{".jsonl", ".ndjson"}, rel.UseType, writeLayout(encode.JSONLines)},
}

func writeLayout(layout func(rel.Schema) encode.Layout) writeFunc {
	return func(ctx context.Context, w io.Writer, _ *fileOutput, schema rel.Schema, rows engine.Stream) error {
		return encode.Write(ctx, w, rows, layout(schema))
	}
}

// formatOf returns the name of the format that a path's extension stands for, or nothing.
func formatOf(path string) string {
	for _, format := range formats {
		if slices.Contains(format.extensions, strings.ToLower(filepath.Ext(path))) {
			return format.name
		}
	}
	return ""
}
