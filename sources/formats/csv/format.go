package csv

import (
	"bytes"
	"context"
	"io"
	"strings"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/layout"
)

// Format is delimited text whose delimiter is detected. It is written with commas.
var Format = &formats.Format{
	Name: "csv", Title: "CSV", Extensions: []string{".csv"},
	NewReader: func() formats.Reader { return &Reader{} },
	NewWriter: func() formats.Writer { return &Writer{usual: ","} },
	Use:       rel.UseCell, Appending: formats.UnderHeader,
}

// Tabbed is text with tabs between its cells.
var Tabbed = &formats.Format{
	Name: "tsv", Title: "TSV", Extensions: []string{".tsv", ".tab"}, MediaTypes: []string{"text/tab-separated-values"},
	NewReader: func() formats.Reader { return &Reader{usual: "\t"} },
	NewWriter: func() formats.Writer { return &Writer{usual: "\t"} },
	Use:       rel.UseCell, Appending: formats.UnderHeader,
}

// Reader is the options for reading delimited text.
type Reader struct {
	Delimiter string `help:"The text between cells, or spaces or tabs for any run of them; by default found from the content"`
	Quote     string `label:"Quote mark" form:"more" help:"The character around cells, none if quotes are plain characters, or rows if they stand around whole rows; by default found from the content"`
	Escape    string `label:"Quotes escaped by" choices:"double|backslash|none" form:"more" help:"How a quote is written inside quotes; backslash also reads \\N, \\t and the like; by default found from the content"`
	layout.Fields

	usual string // the format's delimiter, if it has one
	// foundQuote says that Quote is what a live run found at the file's start, and no word of the recipe.
	foundQuote bool
}

// Open implements formats.Reader.
func (r *Reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	opened, err := r.ReadHeader(file, origin)
	if err != nil {
		return nil, err
	}
	opened.trustsQuotes = r.Quote != "" && !r.foundQuote
	table := opened.Describe(func(file content.Content, log *engine.Log) (layout.Blocks, error) {
		return opened.Blocks(file, log), nil
	})
	table.Marks = opened.Marks()
	if r.Delimiter == "" && r.usual == "" && len(opened.Names) > 0 {
		table.Detect("delimiter", opened.Delimiter)
	}
	if r.Quote == "" && opened.Quote != `"` {
		table.Detect("quote", opened.Quote)
	}
	if r.Escape == "" && opened.Escape != doubling {
		table.Detect("escape", opened.Escape)
	}
	return table, nil
}

// HasDialect reports whether the recipe says how cells are written, and so that the file is delimited.
func (r *Reader) HasDialect() bool { return r.Delimiter != "" || r.Quote != "" || r.Escape != "" }

// ReadHeader is Open for a caller that needs the dialect which was found.
func (r *Reader) ReadHeader(text io.ReaderAt, origin engine.Origin) (*Table, error) {
	options, err := r.Options()
	if err != nil {
		return nil, err
	}
	delimiter, err := parseDelimiter(r.Delimiter, r.usual)
	if err != nil {
		return nil, err
	}
	if err := checkQuote(r.Quote, delimiter); err != nil {
		return nil, err
	}
	return open(text, origin, Dialect{delimiter, r.Quote, r.Escape}, options)
}

// Follow implements formats.Follower.
func (r *Reader) Follow(file formats.Beginning) (*formats.Growth, error) {
	options, err := r.Options()
	if err != nil || bytes.Count(file.Stored, []byte{'\n'}) < options.Header.Last {
		return nil, err
	}
	opened, err := r.ReadHeader(file.Text, file.Origin)
	if err != nil {
		return nil, err
	}
	growth := opened.Growth(r.Fields)
	syntax := opened.syntax()
	growth.Whole = syntax.recordsEnd
	growth.Prepare = func(part formats.Reader) { part.(*Reader).foundQuote = r.Quote == "" }
	growth.Settled = append(growth.Settled, spec.Entry[string]{Key: "quote", Value: opened.Quote}, spec.Entry[string]{Key: "escape", Value: opened.Escape})
	if len(opened.Names) > 0 {
		growth.Settled = append(growth.Settled, spec.Entry[string]{Key: "delimiter", Value: opened.Delimiter})
	}
	return growth, nil
}

// Marks returns what the table's delimiter says of its decimal mark.
func (t *Table) Marks() rel.Marks {
	switch strings.TrimSuffix(t.Delimiter, " ") {
	case ",":
		return rel.PointLikely
	case ";":
		return rel.OpenMark
	}
	return rel.EitherMark
}
