// Package fixed reads text whose columns lie at fixed positions: those that spaces or bars align, or records of stated widths.
package fixed

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// Format is text in columns of fixed widths.
var Format = &formats.Format{
	Name: "fixed", Title: "fixed-width text", Extensions: []string{".fwf", ".prn"},
	NewReader: func() formats.Reader { return &Reader{} },
}

// Judge reports whether the whole lines that a text starts with are clearly in aligned columns, and whether those are drawn.
func Judge(start []byte) (aligned, boxed bool) {
	found := find(start)
	return found.isClear, found.isBoxed
}

// IsDrawn reports whether a text has a piece of a table's frame. It costs far less than Judge.
func IsDrawn(start []byte) bool {
	return slices.ContainsFunc([]string{"-+-", "+--", "─", "═"}, func(piece string) bool { return bytes.Contains(start, []byte(piece)) })
}

// Reader is the options for reading fixed-width text.
type Reader struct {
	Widths   []string `label:"Column widths" form:"more" help:"The width of each column, as in [8, 4]; by default found where spaces align them"`
	WidthsIn string   `label:"Widths count" choices:"characters|bytes|display" form:"more" help:"What widths count: characters, as by default, bytes of the file's encoding, or places on a display"`
	Aligned  bool     `label:"Check alignment" form:"more" help:"Whether spaces or bars part the cells, so that a line which runs over an edge of widths is a bad row"`
	layout.Fields

	encoding content.Encoding
}

// SetEncoding implements formats.Measuring.
func (r *Reader) SetEncoding(encoding content.Encoding) { r.encoding = encoding }

// Insists implements formats.Insistent.
func (r *Reader) Insists() (string, bool) { return "widths", r.Widths != nil }

// columns returns what the fields say, or else what the start of a text shows.
func (r *Reader) columns(start []byte) (Columns, error) {
	if r.Widths == nil {
		return Find(start), nil
	}
	columns := Columns{Unit: Unit(cmp.Or(r.WidthsIn, string(Characters))), Aligned: r.Aligned}
	edge := 0
	for text := range strings.SplitSeq(strings.Join(r.Widths, ","), ",") {
		width, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || width < 1 || width > engine.MaxCellBytes {
			return columns, diag.About(text, "widths are whole numbers from 1 on, as in [8, 4], and not %q", text)
		}
		edge += width
		columns.Edges = append(columns.Edges, edge)
	}
	return columns, nil
}

// Fields returns the source's fields that state the columns.
func (c Columns) Fields() spec.Map[string] {
	widths, from := make([]string, len(c.Edges)), 0
	for i, edge := range c.Edges {
		widths[i], from = strconv.Itoa(edge-from), edge
	}
	return spec.Map[string]{
		{Key: "widths", Value: strings.Join(widths, ", ")}, {Key: "widths_in", Value: string(c.Unit)}, {Key: "aligned", Value: strconv.FormatBool(c.Aligned)},
	}
}

// table is a file whose layout has been found.
type table struct {
	*layout.Table
	cutter
	words wordColumns
	start decode.Cursor // of the first row
}

func (r *Reader) open(file content.Content, origin engine.Origin) (*table, error) {
	options, err := r.Options()
	if err != nil {
		return nil, err
	}
	earlier := engine.Position(origin.Start.Line()) // lines that a live run has read between the header and these rows
	origin.Start -= earlier
	start, whole, err := decode.Start(file, origin)
	if err := cmp.Or(err, decode.Check(start, origin, origin.At(1))); err != nil {
		return nil, err
	}
	t := &table{start: decode.Cursor{Line: origin.At(1)}}
	t.start.SkipTo(options.Start(), start)
	text := start[t.start.Offset:]
	t.Columns, err = r.columns(text)
	if err != nil {
		return nil, err
	}
	if t.Edges == nil && len(bytes.TrimSpace(text)) > 0 {
		return nil, origin.Place(t.start.Line).Errorf("no columns are aligned by spaces from here on").Hintf("state them with widths or --widths, as in 8,4")
	}
	t.ruler.unit = t.Unit
	if t.Unit == Bytes {
		t.ruler.encoding = r.encoding
	}
	t.words = t.wordColumnsOf(text)
	sample, faults := t.sample(text)
	sample.Whole = sample.Whole && whole
	t.Table, err = layout.Find(sample, origin, options)
	if err != nil {
		return nil, err
	}
	for line := t.Header.First; line <= t.Header.Last; line++ {
		if faults[line] != "" {
			return nil, origin.Place(origin.At(line)).Errorf("%s", faults[line])
		}
	}
	t.start.SkipTo(t.Start, start)
	t.start.Line += earlier
	return t, nil
}

// Open implements formats.Reader.
func (r *Reader) Open(_ context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	t, err := r.open(file, origin)
	if err != nil {
		return nil, err
	}
	described := t.Describe(func(file content.Content, _ *engine.Log) (layout.Blocks, error) { return t.blocks(file), nil })
	if r.Widths == nil && t.Edges != nil {
		described.Detected = append(described.Detected, t.Fields()...)
	}
	return described, nil
}

// Follow implements formats.Follower.
func (r *Reader) Follow(file formats.Beginning) (*formats.Growth, error) {
	options, err := r.Options()
	needed := options.Header.Last
	if r.Widths == nil { // a header alone does not show where numbers stand
		needed = max(needed, 1) + 1
	}
	if err != nil || bytes.Count(file.Stored, []byte{'\n'}) < needed {
		return nil, err
	}
	t, err := r.open(file.Text, file.Origin)
	if err != nil || t.Edges == nil {
		return nil, err
	}
	growth := t.Growth(r.Fields)
	growth.Whole, growth.Settled = decode.LinesEnd, append(growth.Settled, t.Fields()...)
	return growth, nil
}
