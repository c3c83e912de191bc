package json

import (
	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/formats"
	"decant/sources/formats/encode"
)

type writer struct {
	encode.Options
	layout func(schema rel.Schema, lineEnd string) encode.Layout
}

func (w *writer) Encoder() (formats.Encoder, error) {
	return w.EncoderOf(func(schema rel.Schema) encode.Layout {
		layout := w.layout(schema, w.LineEnd())
		layout.Notes = cells.UnitNotes(schema)
		return layout
	})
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
