package database

import (
	"context"
	"io"
	"sync"

	"decant/engine"
	"decant/engine/diag"
)

// loadTabbed gives a bulk loader rows in the text that both COPY and LOAD DATA read.
// The rows are left untouched if load never reads.
func loadTabbed(ctx context.Context, rows engine.Stream, load func(io.Reader) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	reader, writer := io.Pipe()
	var writing sync.WaitGroup
	var failure error
	write := func() {
		err := diag.Catch(func() error {
			return engine.Drain(ctx, rows, encodeTabbed, func(_ *engine.Batch, text *[]byte) error {
				_, err := writer.Write(*text)
				return err
			})
		})
		if ctx.Err() == nil { // or else the loader failed first
			failure = err
		}
		writer.CloseWithError(err)
	}
	var start sync.Once
	err := load(readerFunc(func(p []byte) (int, error) {
		start.Do(func() { writing.Go(write) })
		return reader.Read(p)
	}))
	cancel()
	start.Do(func() {})
	reader.CloseWithError(context.Canceled)
	writing.Wait()
	if failure != nil {
		return rowsError{failure}
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

var tabbedEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func encodeTabbed(b *engine.Batch, textBytes int, text *[]byte) error {
	out, at := engine.Resize(*text, 2*textBytes+3*b.Rows*len(b.Columns)), 0
	for row := range b.Rows {
		for i := range b.Columns {
			if b.Columns[i].Cells[row].IsNull() {
				at += copy(out[at:], `\N`)
			}
			for _, c := range b.Columns[i].Bytes(row) {
				if escape := tabbedEscapes[c]; escape != 0 {
					out[at], c = '\\', escape
					at++
				}
				out[at] = c
				at++
			}
			out[at] = '\t'
			at++
		}
		out[at-1] = '\n'
	}
	*text = out[:at]
	return nil
}

// insertEach passes insert one batch at a time, and tells its faults from those of the rows.
func insertEach(ctx context.Context, rows engine.Stream, insert engine.Emit) error {
	var refusal error
	err := engine.Each(ctx, rows, func(b *engine.Batch) error {
		refusal = insert(b)
		return refusal
	})
	if err != nil && refusal == nil {
		return rowsError{err}
	}
	return err
}
