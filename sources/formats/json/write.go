package json

import (
	"context"
	"io"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sources/formats"
	"decant/sources/formats/encode"
)

type writer struct {
	encode.Options
	layout func(schema rel.Schema, lineEnd string) encode.Layout
}

func (w *writer) Encoder() (formats.Encoder, error) {
	encoder, err := w.EncoderOf(func(schema rel.Schema) encode.Layout {
		layout := w.layout(schema, w.LineEnd())
		layout.Notes = slices.Concat(cells.UnitNotes(schema), cells.TextNotes(schema))
		return layout
	})
	write := encoder.Encode
	encoder.Encode = func(ctx context.Context, out io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		schema, rows, err := withOneType(ctx, schema, rows, pass.Log)
		if err != nil {
			return err
		}
		return write(ctx, out, schema, rows, pass)
	}
	return encoder, err
}

// withOneType makes text of each column that would come out as both strings and numbers or booleans.
// Only all rows can tell, since a step may have left the odd ones out.
func withOneType(ctx context.Context, schema rel.Schema, rows engine.Stream, log *engine.Log) (rel.Schema, engine.Stream, error) {
	open := slices.DeleteFunc(schema.All(), func(at int) bool { return !cells.MayMixInJSON(schema[at].Type) })
	if len(open) == 0 {
		return schema, rows, nil
	}
	schema = slices.Clone(schema)
	rows, err := store.Inspect(ctx, rows, len(schema), func(b *engine.Batch) {
		for _, at := range open {
			column := &schema[at]
			if column.Type.Kind == rel.Text {
				continue
			}
			if word := firstWord(b.Columns[at], column.Type); word != nil {
				log.Add(0, diag.Notef("column %s is written as text, since %s is no %s", diag.Quote(column.Name), diag.Quote(word), column.Type).
					Hintf("%s", cells.InvalidHint))
				column.Type = rel.Of(rel.Text)
			}
		}
	})
	return schema, rows, err
}

// firstWord returns the first cell that would be a string for want of a value, or nil. Cells from JSON go back as they were.
func firstWord(column engine.Vector, t rel.Type) []byte {
	var room []byte
	for _, cell := range column.Cells {
		text := cell.In(column.Data)
		room = encode.AppendJSON(room[:0], text, cell.Form(), t)
		if room[0] == '"' && cell.Form() != engine.Quoted && len(cells.Trim(text)) > 0 {
			return text
		}
	}
	return nil
}

// array is the layout of one array of objects, each on a line.
func array(schema rel.Schema, lineEnd string) encode.Layout {
	return encode.Layout{
		Head: []byte("["), Tail: []byte(lineEnd + "]" + lineEnd),
		Rows: objects(schema, ","+lineEnd, ""), Lead: len(","),
	}
}

// lines is the layout of one object on each line.
func lines(schema rel.Schema, lineEnd string) encode.Layout {
	return encode.Layout{Rows: objects(schema, "", lineEnd)}
}

func objects(schema rel.Schema, before, after string) func([]byte, *engine.Batch, int) ([]byte, error) {
	names := make([][]byte, len(schema))
	for i, column := range schema {
		if i > 0 {
			names[i] = []byte(",")
		}
		names[i] = append(encode.AppendJSON(names[i], []byte(column.Name), engine.Quoted, rel.Of(rel.Text)), ':')
	}
	return func(out []byte, b *engine.Batch, _ int) ([]byte, error) {
		out = out[:0]
		for row := range b.Rows {
			out = append(append(out, before...), '{')
			for i := range b.Columns {
				column := &b.Columns[i]
				out = encode.AppendJSON(append(out, names[i]...), column.Bytes(row), column.Cells[row].Form(), schema[i].Type)
			}
			out = append(append(out, '}'), after...)
		}
		return out, nil
	}
}
