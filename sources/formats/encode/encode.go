// Package encode writes rows as text: batches are encoded on all cores and written in order.
package encode

import (
	"context"
	"io"

	"decant/engine"
	"decant/engine/diag"
)

// Layout is a text format.
type Layout struct {
	Head, Tail []byte
	// Rows encodes a batch, given the size of its cells, in the memory of out.
	Rows func(out []byte, b *engine.Batch, textBytes int) ([]byte, error)
	// Lead is the size of the separator that starts each row, such as a comma. The first row is written without it.
	Lead int
	// Notes tells what the format does to the table.
	Notes []diag.Note
}

// Write writes all rows of a stream and closes it. A run that fails before its first row writes nothing.
func Write(ctx context.Context, w io.Writer, rows engine.Stream, layout Layout) error {
	write := func(text []byte) error {
		if len(layout.Head) > 0 {
			if _, err := w.Write(layout.Head); err != nil {
				return err
			}
			layout.Head = nil
		}
		if len(text) == 0 {
			return nil
		}
		_, err := w.Write(text)
		return err
	}
	lead := layout.Lead
	err := engine.Drain(ctx, rows,
		func(b *engine.Batch, textBytes int, out *[]byte) (err error) {
			*out, err = layout.Rows(*out, b, textBytes)
			return err
		},
		func(_ *engine.Batch, out *[]byte) error {
			text := (*out)[lead:]
			lead = 0
			return write(text)
		})
	if err != nil {
		return err
	}
	return write(layout.Tail)
}
