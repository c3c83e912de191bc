package sessions

import (
	"context"
	"errors"
	"sync"
	"time"

	"decant/engine"
	"decant/engine/rel"
)

// Result is the rows of one stage.
type Result struct {
	Columns rel.Schema
	// Exact says that it was made from all rows of the sources.
	Exact bool
	// Notes holds what this stage and those before it have to tell.
	Notes []engine.Note
	// First is the page that starts at the first row.
	First *Page

	session *Session
	zone    *time.Location
	rows    storedRows

	mu      sync.Mutex
	figures map[int]Statistics // by column
}

// Len returns the number of rows.
func (r *Result) Len() int64 { return r.rows.len() }

// Rows returns the rows in [from, to), counted from 0.
func (r *Result) Rows(from, to int64) engine.Stream {
	return engine.Concat(1, func(int) (engine.Stream, error) { return r.open(r.session.ctx, r.rows.plan(from, to)) })
}

// open runs a plan over the result's rows.
func (r *Result) open(ctx context.Context, plan rel.Node) (engine.Stream, error) {
	return r.session.engine.Rows(ctx, plan, engine.Pass{Zone: r.zone, Log: engine.NewLog()}, rel.UseCell)
}

// A Page has PageRows rows, unless the result ends first or their text passes pageBytes.
const (
	PageRows  = 400
	pageBytes = 16 << 20
)

var errPageFull = errors.New("the page is full")

// Page is some rows in memory.
type Page struct {
	From int64
	*engine.Batch
	// Cut says that the rows are so large that it has fewer than usual.
	Cut bool
}

// Page returns the rows from the given one on.
func (r *Result) Page(ctx context.Context, from int64) (*Page, error) {
	page, row := engine.NewBuilder(len(r.Columns)), make([]engine.Cell, len(r.Columns))
	err := engine.Each(ctx, r.Rows(from, from+PageRows), func(b *engine.Batch) error {
		for n := range b.Rows {
			for i, column := range b.Columns {
				row[i] = page.Adopt(column.Cells[n], column.Data)
			}
			if page.AddRow(row, b.Position(n)); len(page.Data) > pageBytes {
				return errPageFull
			}
		}
		return nil
	})
	if errors.Is(err, errPageFull) {
		return &Page{From: from, Batch: page.Batch(), Cut: true}, nil
	}
	return &Page{From: from, Batch: page.Batch()}, err
}
