// Package json is the formats JSON and JSON Lines.
package json

import (
	"bytes"

	"decant/engine/rel"
	"decant/sources/formats"
)

const syntax = "JSON"

// Format is one JSON document, or several back to back. It is written as one array of objects.
var Format = &formats.Format{
	Name: "json", Title: "JSON", Extensions: []string{".json", ".geojson"}, Syntax: syntax,
	Resembles: func(start []byte) bool {
		start = bytes.TrimSpace(start)
		return bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("["))
	},
	NewReader: func() formats.Reader { return &Reader{} },
	NewWriter: func() formats.Writer { return &writer{layout: array} },
	Use:       rel.UseType,
}

// Lines is JSON Lines, in which each line is a record.
var Lines = &formats.Format{
	Name: "jsonl", Title: "JSON Lines", Extensions: []string{".jsonl", ".ndjson"}, Syntax: syntax,
	MediaTypes: []string{"application/x-ndjson", "application/jsonl"},
	NewReader:  func() formats.Reader { return &Reader{lines: true} },
	NewWriter:  func() formats.Writer { return &writer{layout: lines} },
	Use:        rel.UseType, Appending: formats.AnyColumns,
}
