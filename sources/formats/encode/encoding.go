package encode

import (
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
)

// in returns the layout in an encoding. A character that the encoding lacks is an error that names its column.
func (l Layout) in(e content.Encoding, names []string, log *engine.Log) (Layout, error) {
	if e.IsUTF8() {
		return l, nil
	}
	lacks := func(text []byte) error {
		for _, r := range string(text) {
			if _, err := e.Encode([]byte(string(r))); err != nil {
				return diag.Errorf("has %q (%U), which %s lacks", r, r, e.Name).Hintf("write another encoding, such as utf-8")
			}
		}
		return nil
	}
	for _, name := range names {
		if err := lacks([]byte(name)); err != nil && len(l.Head) > 0 {
			return l, diag.Errorf("the name of column %s %w", diag.Quote(name), err)
		}
	}
	head, err := e.Encode(l.Head)
	if err != nil {
		return l, diag.Errorf("the header %w", lacks(l.Head))
	}
	// These are ASCII, which every encoding has.
	tail, _ := e.Encode(l.Tail)
	lead, _ := e.Encode(slices.Repeat([]byte{' '}, l.Lead))
	rows := func(out []byte, b *engine.Batch, textBytes int) ([]byte, error) {
		out, err := l.Rows(out, b, textBytes)
		if err != nil {
			return nil, err
		}
		if encoded, err := e.Encode(out); err == nil {
			return append(out[:0], encoded...), nil
		}
		for row := range b.Rows {
			for i, column := range b.Columns {
				if err := lacks(column.Bytes(row)); err != nil {
					return nil, log.Place(b.Position(row)).
						Errorf("%s in column %s %w", diag.Quote(column.Bytes(row)), diag.Quote(names[i]), err)
				}
			}
		}
		return nil, diag.Errorf("a column's name or the delimiter %w", lacks(out))
	}
	return Layout{Head: head, Tail: tail, Rows: rows, Lead: len(lead)}, nil
}
