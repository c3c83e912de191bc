package extract

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/diag"
)

// Cells passes on the rows that a column of JSON gives, each with the row of b that it came from.
// Text is parsed. A JSON string is too if it holds an object or an array, as APIs often nest them so.
func (r *Run) Cells(b *engine.Batch, column int, name string, pass func(rows *engine.Batch, parents []int32) error) error {
	var parents []int32
	var row int
	w := r.walker(func(full *engine.Builder) error {
		return full.Morsel()(func(rows *engine.Batch) error {
			defer func() { parents = parents[:0] }()
			return pass(rows, parents)
		})
	})
	w.positionOf = func(node) engine.Position { return b.Position(row) }
	w.onRow = func() { parents = append(parents, int32(row)) }
	var t tape
	for cells := b.Columns[column]; row < b.Rows; row++ {
		text := bytes.TrimSpace(cells.Bytes(row))
		if len(text) == 0 {
			text = []byte("null")
		} else if cells.Cells[row].Form() == engine.Quoted && text[0]|0x20 != '{' {
			text = quote(cells.Bytes(row))
		}
		if err := t.parseAll(text); err != nil {
			return w.log.Place(b.Position(row)).Errorf("%s in column %q is not JSON: %w", diag.Quote(text), name, err)
		}
		if err := w.document(node{tape: &t}); err != nil {
			return err
		}
	}
	return w.finish()
}

func quote(text []byte) []byte {
	quoted, _ := jsontext.AppendQuote(nil, text) // cells are valid UTF-8
	return quoted
}

// parseAll puts text, which is to be one value, on the tape.
func (t *tape) parseAll(text []byte) error {
	t.reset(text, 0, 0)
	end, err := t.parse(0, 0, true)
	end = t.skipSpace(end)
	if err == nil && end < len(text) {
		return t.unexpected(end, "after the value")
	}
	return err
}
