// Package table writes rows in aligned columns, for a terminal.
package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/clipperhouse/displaywidth"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/scratch"
	"decant/sources/formats"
)

// Format is written but not read.
var Format = &formats.Format{
	Name: "table", Title: "An aligned table", NewWriter: func() formats.Writer { return &writer{} }, Use: rel.UseType,
}

type writer struct{}

func (*writer) Encoder() (formats.Encoder, error) { return formats.Encoder{Encode: write}, nil }

// widest is the most that a column is padded to. A longer cell is written whole, and pushes the rest of its row along.
const widest = 80

// lines is rows whose cells each end in a tab, which no cell holds once it is printable, and the widths of their columns.
type lines struct {
	text   []byte
	widths []int
}

func (l *lines) addCell(column int, text []byte) {
	text = bytes.Map(diag.PrintableRune, text)
	l.text = append(append(l.text, text...), '\t')
	l.widths[column] = max(l.widths[column], min(displaywidth.Bytes(text), widest))
}

// write keeps the rows in a temporary file until the last has told the widths.
func write(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, _ engine.Pass) error {
	waiting, err := scratch.File()
	if err != nil {
		return err
	}
	defer func() { _ = waiting.Close() }()
	header := lines{widths: make([]int, len(schema))}
	for i, column := range schema {
		header.addCell(i, []byte(column.Name))
	}
	widths := header.widths
	err = engine.Drain(ctx, rows,
		func(b *engine.Batch, _ int, l *lines) error {
			l.text, l.widths = l.text[:0], make([]int, len(schema))
			for row := range b.Rows {
				for i := range b.Columns {
					l.addCell(i, b.Columns[i].Bytes(row))
				}
				l.text = append(l.text, '\n')
			}
			return nil
		},
		func(_ *engine.Batch, l *lines) error {
			for i, width := range l.widths {
				widths[i] = max(widths[i], width)
			}
			_, err := waiting.Write(l.text)
			return err
		})
	if err != nil || len(schema) == 0 {
		return err
	}
	head := slices.Concat(header.text, []byte{'\n'})
	for _, width := range widths {
		head = append(append(head, bytes.Repeat([]byte("-"), width)...), '\t')
	}
	return align(ctx, w, io.MultiReader(bytes.NewReader(append(head, '\n')), io.NewSectionReader(waiting, 0, math.MaxInt64)), schema, widths)
}

// align copies the text of some lines, and pads their cells.
func align(ctx context.Context, w io.Writer, text io.Reader, schema rel.Schema, widths []int) error {
	const gap = 2
	in, out := bufio.NewReader(text), bufio.NewWriter(w)
	var padded []byte
	for ctx.Err() == nil {
		line, err := in.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return out.Flush()
		}
		if err != nil {
			return err
		}
		padded = padded[:0]
		owed := 0 // spaces are written only before a cell, so that no line ends in them
		for i, column := range schema {
			var cell []byte
			cell, line, _ = bytes.Cut(line, []byte{'\t'})
			before, after := 0, max(0, widths[i]-displaywidth.Bytes(cell))
			if column.Type.Kind.IsNumber() {
				before, after = after, 0
			}
			owed += before
			for ; owed > 0 && len(cell) > 0; owed-- {
				padded = append(padded, ' ')
			}
			padded = append(padded, cell...)
			owed += after + gap
		}
		padded = append(padded, '\n')
		if _, err := out.Write(padded); err != nil {
			return err
		}
	}
	return ctx.Err()
}
