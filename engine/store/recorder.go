package store

import (
	"context"
	"errors"
	"io"
	"sync"

	"decant/engine"
	"decant/engine/diag"
)

// Recorder lets a stream that can be read only once, such as a query's, serve
// every engine.Pass. It keeps rows only while a pass says that they are wanted again.
type Recorder struct {
	ctx   context.Context
	table *Table

	head, rest task // head stores the first morsel, and rest all the others
	headRows   int64
	mu         sync.Mutex
	live       engine.Stream
	claimed    bool // the rest of live has a reader: the task rest, or a last pass that stores nothing
	loading    bool // that reader is the task rest
	ended      bool // live had only one morsel, or none
}

// task is work that is started once and outlives the callers who wait for it.
type task struct {
	once sync.Once
	done chan struct{}
	err  error
}

func (t *task) wait(ctx context.Context, work func() error) error {
	t.once.Do(func() {
		t.done = make(chan struct{})
		go func() {
			defer close(t.done)
			t.err = diag.Catch(work)
		}()
	})
	select {
	case <-t.done:
		return t.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// NewRecorder reads a live stream under ctx. Cancelling a pass does not end that
// reading, so the next pass does not start over. The caller still closes the stream.
func NewRecorder(ctx context.Context, live engine.Stream, width int) *Recorder {
	live.OnClose = nil
	return &Recorder{ctx: ctx, live: live, table: NewTable(width)}
}

// Rows returns the rows for one pass.
func (r *Recorder) Rows(ctx context.Context, pass engine.Pass) (engine.Stream, error) {
	if err := r.head.wait(ctx, r.readHead); err != nil {
		return engine.Stream{}, err
	}
	if pass.Head && !r.ended {
		pass.Log.MarkPartial()
		return r.table.Range(0, r.headRows), nil
	}
	r.mu.Lock()
	spent := r.claimed && !r.loading
	keep := pass.Retain || r.loading || r.ended
	r.claimed = true
	r.loading = keep && !spent
	r.mu.Unlock()
	switch {
	case spent:
		return engine.Stream{}, errors.New("the source's rows have been read and were not kept")
	case keep:
		err := r.rest.wait(ctx, func() error { return r.table.Append(r.ctx, r.live) })
		return r.table.Rows(), err
	}
	return engine.Chain(r.table.Rows(), r.live), nil
}

// readHead stores the first morsel, and looks ahead to learn whether it is the only one.
func (r *Recorder) readHead() error {
	next := r.live.Next
	first, err := next()
	if err == nil {
		if err := r.table.Append(r.ctx, engine.Morsels(first)); err != nil {
			return err
		}
	} else if !errors.Is(err, io.EOF) {
		return err
	}
	r.headRows = r.table.Len()
	second, err := next()
	r.ended = errors.Is(err, io.EOF)
	pending := true
	r.live.Next = func() (engine.Morsel, error) {
		if pending {
			pending = false
			return second, err
		}
		return next()
	}
	return nil
}
