// Package local runs plans on this machine. Its operators are a pipeline of batches on all cores.
// Each run of formulas is a DuckDB query; all the others work on cells in Go.
package local

import (
	"context"
	"sync"

	"decant/engine"
	"decant/engine/duck"
	"decant/engine/formula"
	"decant/engine/local/records"
	"decant/engine/optimise"
	"decant/engine/rel"
	"decant/engine/web"
)

// Engine is the local engine.Backend.
type Engine struct {
	memory  int64
	budget  *records.Budget
	fetched web.Cache // the answers that fetch steps got

	cache Cache
	heads heads

	mu sync.Mutex
	db *duck.DB

	warm    sync.Once
	warming sync.WaitGroup
}

var _ engine.Backend = (*Engine)(nil)

// New returns an engine that spills to disk beyond the given number of bytes. It materialises rows into cache.
func New(memory int64, cache Cache) *Engine {
	return &Engine{memory: memory, budget: records.NewBudget(memory), cache: cache}
}

// leastForFormulas is the memory that DuckDB gets however small the limit, since it cannot spill a batch.
const leastForFormulas = 64 << 20

// Close frees the engine, once none of its streams is open.
func (e *Engine) Close() {
	e.warming.Wait()
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.db != nil {
		e.db.Close()
		e.db = nil
	}
}

// Connect returns a connection to the engine's DuckDB. That starts on first use,
// so a plan that only moves cells never waits for it.
func (e *Engine) Connect() (*duck.Conn, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.db == nil {
		db, err := duck.Open(duck.Options{Memory: max(e.memory, leastForFormulas), AsWritten: true})
		if err != nil {
			return nil, err
		}
		e.db = db
	}
	return e.db.Connect()
}

// Warm starts DuckDB in the background, for a plan that is going to need it.
func (e *Engine) Warm() {
	e.warm.Do(func() {
		e.warming.Go(func() {
			if conn, err := e.Connect(); err == nil { // whoever needs it meets the error again
				formula.Warm(conn)
				conn.Close()
			}
		})
	})
}

// Check implements engine.Backend. The local engine runs every plan.
func (*Engine) Check(rel.Node, engine.Pass) error { return nil }

// MayRefuse implements engine.Backend.
func (*Engine) MayRefuse() bool { return false }

// Rows implements engine.Backend.
func (e *Engine) Rows(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use) (engine.Stream, error) {
	r := run{Pass: pass, engine: e, ctx: ctx, positions: use.Typed() || pass.Detailed}
	plan = optimise.Plan(plan, use, r)
	r.uses, r.reread, r.addsUp = rel.Uses(plan, use), reread(plan), addsUp(plan)
	return r.open(plan)
}
