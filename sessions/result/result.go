// Package result is the stored rows of a stage, which the workbench pages through, searches and profiles.
package result

import (
	"context"
	"errors"
	"sync"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/sessions/profile"
)

// Runner runs plans over stored rows.
type Runner interface {
	// Begin admits work to the session, which does not end before end is called.
	Begin(ctx context.Context) (_ context.Context, end func(), err error)
	Open(ctx context.Context, plan rel.Node, zone *time.Location) (engine.Stream, error)
}

// Result is the rows of one stage.
type Result struct {
	Columns rel.Schema
	// Exact says that it was made from all rows of the sources.
	Exact bool
	// Notes holds what this stage and those before it have to tell.
	Notes []diag.Note
	// First is the page that starts at the first row.
	First *Page
	// PickedFrom is the result that Pick took the rows from, if it did, and Numbers holds their numbers there.
	PickedFrom *Result
	Numbers    []int64

	runner Runner
	zone   *time.Location
	view   View

	mu         sync.Mutex
	statistics map[int]profile.Statistics // by column
}

// New returns the result that a view gives, with its first page read. log is that of making the view's rows.
func New(ctx context.Context, runner Runner, view View, columns rel.Schema, zone *time.Location, log *engine.Log) (*Result, error) {
	r := &Result{
		Columns: columns, Exact: !log.Partial(), Notes: log.Notes(),
		runner: runner, zone: zone, view: view, statistics: map[int]profile.Statistics{},
	}
	var err error
	r.First, err = r.Page(ctx, 0)
	return r, err
}

// Unfinished returns the same rows as only the start of a source that has more to give.
func (r *Result) Unfinished() *Result {
	return &Result{Columns: r.Columns, First: r.First, runner: r.runner, zone: r.zone, view: r.view, statistics: map[int]profile.Statistics{}}
}

// Pick returns the rows that keep accepts as a result of their own. It is given each row's number, counted from 0, in order.
func (r *Result) Pick(ctx context.Context, keep func(number int) bool) (*Result, error) {
	var numbers []int64
	picked, err := r.Like(ctx, engine.Keep(r.Rows(ctx, 0, r.Len()), func(number int) bool {
		kept := keep(number)
		if kept {
			numbers = append(numbers, int64(number))
		}
		return kept
	}), r.Columns)
	if err != nil {
		return nil, err
	}
	picked.PickedFrom, picked.Numbers = r, numbers
	return picked, nil
}

// Like stores other rows as a result of the same session, which is exact if this one is.
func (r *Result) Like(ctx context.Context, rows engine.Stream, columns rel.Schema) (*Result, error) {
	table := store.NewTable(len(columns))
	if err := table.Append(ctx, rows); err != nil {
		return nil, err
	}
	other, err := New(ctx, r.runner, ViewOf(table, columns), columns, r.zone, engine.NewLog(new(engine.Origins)))
	other.Exact = r.Exact
	return other, err
}

// Len returns the number of rows.
func (r *Result) Len() int64 { return r.view.len() }

// Rows returns the rows in [from, to), counted from 0.
func (r *Result) Rows(ctx context.Context, from, to int64) engine.Stream {
	return engine.Concat(1, func(int) (engine.Stream, error) { return r.runner.Open(ctx, r.view.plan(from, to), r.zone) })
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
	err := engine.Each(ctx, r.Rows(ctx, from, from+PageRows), func(b *engine.Batch) error {
		for n := range b.Rows {
			for i, column := range b.Columns {
				row[i] = page.Adopt(column.Cells[n], column.Data)
			}
			page.AddRow(row, b.Position(n))
			if len(page.Data) > pageBytes {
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

// Texts returns the cells of a batch's first rows as text. Null is empty text.
func Texts(b *engine.Batch, rows int) [][]string {
	texts := make([][]string, min(rows, b.Rows))
	for row := range texts {
		texts[row] = make([]string, len(b.Columns))
		for i := range b.Columns {
			texts[row][i] = string(b.Columns[i].Bytes(row))
		}
	}
	return texts
}

// FirstTexts returns the result's first rows as text: as many as have at most the given number of cells.
func (r *Result) FirstTexts(ctx context.Context, cells int) (texts [][]string, err error) {
	const maxBytes = 64 << 20
	size := 0
	err = engine.Each(ctx, r.Rows(ctx, 0, int64(cells/max(len(r.Columns), 1))), func(b *engine.Batch) error {
		if size < maxBytes {
			texts, size = append(texts, Texts(b, b.Rows)...), size+b.TextBytes()
		}
		return nil
	})
	return texts, err
}
