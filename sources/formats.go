package sources

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats/csv"
	"decant/sources/formats/encode"
	"decant/sources/formats/parquet"
	"decant/sources/formats/xlsx"
)

// format is a kind of file.
type format struct {
	name       string
	extensions []string
	// use is what writing asks of every column.
	use rel.Use
	// A text format has a layout, and any other writes itself.
	layout func(o *fileOutput, schema rel.Schema) encode.Layout
	write  func(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error
}

var formats = []format{
	{name: "csv", extensions: []string{".csv"}, use: rel.UseCell, layout: delimited(",")},
	{name: "tsv", extensions: []string{".tsv", ".tab"}, use: rel.UseCell, layout: delimited("\t")},
	{name: "json", extensions: []string{".json", ".geojson"}, use: rel.UseType, layout: func(o *fileOutput, schema rel.Schema) encode.Layout {
		return encode.JSONArray(schema, o.lineEnd())
	}},
	{name: "jsonl", extensions: []string{".jsonl", ".ndjson"}, use: rel.UseType, layout: func(o *fileOutput, schema rel.Schema) encode.Layout {
		return encode.JSONLines(schema, o.lineEnd())
	}},
	{name: "markdown", extensions: []string{".md", ".markdown"}, use: rel.UseCell, layout: func(o *fileOutput, schema rel.Schema) encode.Layout {
		return encode.Markdown(schema.Names(), o.lineEnd())
	}},
	{name: "parquet", extensions: []string{".parquet"}, use: rel.UseType, write: parquet.Write},
	{name: "xlsx", extensions: []string{".xlsx", ".xlsm"}, use: rel.UseType, write: xlsx.Write},
}

func delimited(usual string) func(*fileOutput, rel.Schema) encode.Layout {
	return func(o *fileOutput, schema rel.Schema) encode.Layout {
		delimiter, _ := parseDelimiter(o.Delimiter, usual) // Output has checked it
		style := csv.Style{Delimiter: delimiter, LineEnd: o.lineEnd(), QuoteAll: o.Quote == "all"}
		if o.Header != nil && !*o.Header {
			return csv.Layout(nil, style)
		}
		return csv.Layout(schema.Names(), style)
	}
}

// formatOf returns the name of the format that a path's extension stands for, or nothing. It looks past a compression's.
func formatOf(path string) string {
	for _, format := range formats {
		if slices.Contains(format.extensions, strings.ToLower(filepath.Ext(content.Uncompressed(path)))) {
			return format.name
		}
	}
	return ""
}

// IsDataFile reports whether a file's name says that it can be read.
func IsDataFile(path string) bool {
	format := formatOf(path)
	return format != "" && format != "markdown" || content.Uncompressed(path) != path
}
