package sources

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
)

// HugeTable is one with too many rows to read unless the user asks.
type HugeTable struct {
	Name string
	// Estimate is about how many rows it has, or 0 if that is unknown.
	Estimate int64
}

// Withheld is the error with which a huge table refuses a pass that is engine.Pass.Thrifty.
type Withheld struct{ HugeTable }

func (w *Withheld) Error() string {
	return "this takes all rows of " + w.Name + ", which have not been read"
}

// WithheldBy returns the table whose refusal an error is, or nil.
func WithheldBy(err error) *HugeTable {
	if withheld, ok := errors.AsType[*Withheld](err); ok {
		return &withheld.HugeTable
	}
	return nil
}

// Query is one that runs on a server.
type Query struct {
	SQL string
	// Estimate is about how many rows it will give, or 0 if that is unknown.
	Estimate int64
	// Rows counts those that have come.
	Rows atomic.Int64

	cancel context.CancelFunc
}

// Queries holds the queries that are running, so that the user can watch and stop them.
// The zero Queries is empty. It is safe for use from many goroutines.
type Queries struct {
	mu      sync.Mutex
	running []*Query
}

// Begin lists a query until end is called. The query has to run under the context that it returns.
func (q *Queries) Begin(ctx context.Context, query *Query) (_ context.Context, end func()) {
	ctx, query.cancel = context.WithCancel(ctx)
	q.mu.Lock()
	defer q.mu.Unlock()
	q.running = append(q.running, query)
	return ctx, func() {
		query.cancel()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.running = slices.DeleteFunc(q.running, func(other *Query) bool { return other == query })
	}
}

// Latest returns the running query that began last, or nil.
func (q *Queries) Latest() *Query {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.running) == 0 {
		return nil
	}
	return q.running[len(q.running)-1]
}

// Stop cancels the running queries. Their sources can be asked again.
func (q *Queries) Stop() {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, query := range q.running {
		query.cancel()
	}
}
