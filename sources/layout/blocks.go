package layout

import (
	"cmp"
	"context"
	"errors"
	"io"

	"decant/engine"
	"decant/engine/rel"
)

// Blocks gives the next part of a grid, and says whether that is the last. It is called by one goroutine at a time.
type Blocks func() (block Block, final bool, err error)

// Block parses a part of a grid, on any core, and passes on its rows. It has to be run, and says which batch is its last.
type Block func(pass func(rows *Batch, last bool) error) error

// Batch is some rows of a grid, blank ones too, cut or padded with nulls to the table's columns. Each has its position.
type Batch struct {
	engine.Batch
	// Flaws is in the order of the rows.
	Flaws []Flaw
	// Fill, if set, has to be called for some rows of a column before their cells are read. A column with no use then costs nothing.
	Fill func(column, from, to int)

	filled []bool
}

// begin forgets which columns have been filled, since a format passes the same Batch again with other rows.
func (b *Batch) begin() {
	b.filled = engine.Resize(b.filled, len(b.Columns))
	for i := range b.filled {
		b.filled[i] = b.Fill == nil
	}
}

// column returns all rows of a column.
func (b *Batch) column(i int) engine.Vector {
	if !b.filled[i] {
		b.Fill(i, 0, b.Rows)
		b.filled[i] = true
	}
	return b.Columns[i]
}

// text returns one cell's bytes.
func (b *Batch) text(column, row int) []byte {
	if !b.filled[column] {
		b.Fill(column, row, row+1)
	}
	return b.Columns[column].Bytes(row)
}

// Flaw says how a row of a Batch differs from what the grid holds.
type Flaw struct {
	Row int
	// Short says that it was padded.
	Short bool
	// Reason is set for a row that cannot be data, such as one with too many cells. Text is then that row as it was read.
	Reason string
	Text   []byte
}

// Rows returns the table's data. Totals are checked against sums, which are kept from the start unless
// again can give the blocks once more. A table with no total then pays nothing for them.
func (t *Table) Rows(ctx context.Context, blocks Blocks, again func() (Blocks, error), log *engine.Log) engine.Stream {
	return t.usedRows(ctx, blocks, again, log, rel.UseAll(rel.Untyped(t.Names), rel.UseCell))
}

// usedRows is Rows, with no cells in the columns that have no use.
func (t *Table) usedRows(ctx context.Context, blocks Blocks, again func() (Blocks, error), log *engine.Log, uses []rel.Use) engine.Stream {
	if t.Uncut {
		return unsifted(blocks)
	}
	log.Merge(&t.Notes)
	s := newSieve(t, log)
	s.trace = traceFor(ctx, t)
	if again != nil {
		s.sums = nil
		s.catchUp = func() (*sums, error) {
			blocks, err := again()
			if err != nil {
				return nil, err
			}
			scout := newSieve(t, log.Fresh())
			scout.scouting = true
			err = engine.Each(ctx, scout.stream(blocks, make([]rel.Use, len(uses))), func(*engine.Batch) error { return nil })
			if errors.Is(err, errCaughtUp) {
				err = nil
			}
			return scout.sums, err
		}
	}
	return s.stream(blocks, uses)
}

// errCaughtUp ends a second reading at the row for which the first needs the sums.
var errCaughtUp = errors.New("the sums have been made up to the row that needs them")

// stream sifts the blocks in their order. Only that is done in turn: parsing and all that follows run on any core.
func (s *sieve) stream(blocks Blocks, uses []rel.Use) engine.Stream {
	var queue engine.Sequencer
	var spare engine.FreeList[sifted]
	ended := len(s.Names) == 0
	return engine.Stream{Next: func() (engine.Morsel, error) {
		if ended || s.pastRange.Load() {
			return nil, io.EOF
		}
		block, final, err := blocks()
		if err != nil {
			return nil, err
		}
		ended = final
		turn := queue.Join()
		return func(emit engine.Emit) error {
			out := spare.Get()
			defer spare.Put(out)
			left := false
			err := block(func(rows *Batch, last bool) error {
				rows.begin()
				out.odd = s.screen.oddRows(out.odd[:0], rows)
				turn.Wait()
				err := s.sift(rows, out, last && final)
				if last {
					turn.Leave()
					left = true
				}
				// The rows above a fault are emitted first. A later step may fail on one of them, or a limit may need no more.
				return cmp.Or(out.emit(rows, uses, emit), err)
			})
			if !left {
				turn.Leave()
			}
			return err
		}, nil
	}}
}
