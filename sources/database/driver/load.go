package driver

import (
	"context"
	"io"
	"sync"
	"time"

	"decant/engine"
	"decant/engine/diag"
)

// Load is rows that are to be added to a table. They have passed their columns' rules.
// Numbers and bytes are engine.Literal cells, and bytes are written \x00ff.
type Load struct {
	// Table is quoted, and Columns are not.
	Table   string
	Columns []string
	// Classes holds the class of each column.
	Classes []Class
	// Offset is the fixed zone in which the values of ClassInstant are written, each ending in it.
	// A value that ends in no offset is a time in the server's own zone.
	Offset *time.Location
	// FromInstants names the columns in which such a value is refused with ErrShownTwice, if the server's clocks show it twice.
	FromInstants []string
	// LacksValues says that the rows lack a column of Catalog.WithoutDefault.
	LacksValues bool
	Rows        engine.Stream
}

// Refusal is a statement's failure that some row's values are the cause of.
type Refusal struct {
	// Fault is the same whenever that row is refused, whichever rows are sent with it.
	Fault string
	Cause error
}

func (r *Refusal) Error() string { return r.Cause.Error() }

func (r *Refusal) Unwrap() error { return r.Cause }

// RowsError is a failure to produce the rows. It has its own place, and is no fault of the database.
type RowsError struct{ Cause error }

func (e RowsError) Error() string { return e.Cause.Error() }

func (e RowsError) Unwrap() error { return e.Cause }

// LoadTabbed gives a bulk loader rows in the text that both COPY and LOAD DATA read.
// The rows are left untouched if load never reads.
func LoadTabbed(ctx context.Context, rows engine.Stream, load func(io.Reader) error) error {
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
		if ctx.Err() == nil { // otherwise the loader failed first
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
	start.Do(func() {}) // a late read must not start the writer
	reader.CloseWithError(context.Canceled)
	writing.Wait()
	if failure != nil {
		return RowsError{failure}
	}
	return err
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }

var tabbedEscapes = [256]byte{'\\': '\\', '\t': 't', '\n': 'n', '\r': 'r'}

func encodeTabbed(b *engine.Batch, textBytes int, text *[]byte) error {
	out := engine.Resize(*text, 2*textBytes+3*b.Rows*len(b.Columns))
	at := 0
	for row := range b.Rows {
		for i := range b.Columns {
			if b.Columns[i].Cells[row].IsNull() {
				at += copy(out[at:], `\N`)
			}
			for _, c := range b.Columns[i].Bytes(row) {
				if escape := tabbedEscapes[c]; escape != 0 {
					out[at] = '\\'
					at++
					c = escape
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

// InsertEach passes insert one batch at a time. An error that does not come from insert is a RowsError.
func InsertEach(ctx context.Context, rows engine.Stream, insert engine.Emit) error {
	var refusal error
	err := engine.Each(ctx, rows, func(b *engine.Batch) error {
		refusal = insert(b)
		return refusal
	})
	if err != nil && refusal == nil {
		return RowsError{err}
	}
	return err
}
