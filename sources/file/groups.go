package file

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/diag"
)

// keyCell is one cell of what a file's rows have in common.
type keyCell struct {
	text string
	null bool
}

// groups cuts a sorted stream into one stream for each key.
type groups struct {
	columns []int
	// A batch is only lent: its sender waits until it comes back through returned.
	batches  chan *engine.Batch
	returned chan struct{}
	cancel   func()
	// rest is the rows of the lent batch that no group has taken, or nil if none is lent.
	rest *engine.Batch
	// failure is set once batches is closed.
	failure error
}

func newGroups(ctx context.Context, rows engine.Stream, columns []int) *groups {
	ctx, cancel := context.WithCancel(ctx)
	g := &groups{columns: columns, batches: make(chan *engine.Batch), returned: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(g.batches)
		g.failure = diag.Catch(func() error {
			return engine.Each(ctx, rows, func(b *engine.Batch) error {
				g.batches <- b
				<-g.returned
				return nil
			})
		})
	}()
	return g
}

// more waits for a row that no group has taken, and reports whether there is one.
func (g *groups) more() bool {
	if g.rest != nil && g.rest.Rows == 0 {
		g.returned <- struct{}{}
		g.rest = nil
	}
	if g.rest == nil {
		g.rest = <-g.batches
	}
	return g.rest != nil
}

// next returns the key and the rows of the group that more has found. The rows have to be read before more is called again.
func (g *groups) next() ([]keyCell, engine.Stream) {
	key := make([]keyCell, len(g.columns))
	for i, at := range g.columns {
		key[i] = keyCell{string(g.rest.Columns[at].Bytes(0)), g.rest.Columns[at].Cells[0].IsNull()}
	}
	hasKey := func(row int) bool {
		return slices.EqualFunc(key, g.columns, func(cell keyCell, at int) bool {
			column := &g.rest.Columns[at]
			return cell.null == column.Cells[row].IsNull() && cell.text == string(column.Bytes(row))
		})
	}
	return key, engine.Morsels(func(emit engine.Emit) error {
		for g.more() {
			end := 0
			for end < g.rest.Rows && hasKey(end) {
				end++
			}
			if end == 0 {
				return nil
			}
			if err := emit(g.rest.Slice(0, end)); err != nil {
				return err
			}
			g.rest = g.rest.Slice(end, g.rest.Rows)
		}
		return g.failure
	})
}

// close stops the reading, and waits for its end.
func (g *groups) close() {
	g.cancel()
	for g.more() {
		g.rest = &engine.Batch{}
	}
}
