// Package local runs plans on this machine. Go moves cells, as a pipeline of
// batches on all cores; each run of computing operators is one DuckDB query.
package local

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/web"
)

// Engine is the local engine.Backend.
type Engine struct {
	memory   int64
	holdRoom atomic.Int64 // the share of it that is left for duck.Hold
	fetched  web.Cache    // the answers that fetch steps got

	cache Cache

	mu sync.Mutex
	db *duck.DB
}

var _ engine.Backend = (*Engine)(nil)

// New returns an engine whose DuckDB spills to disk beyond the given number of bytes.
func New(memory int64, cache Cache) *Engine {
	e := &Engine{memory: memory, cache: cache}
	e.holdRoom.Store(memory / holdShare)
	return e
}

// holdShare divides the memory limit: one part holds cargo in Go, and the others are DuckDB's.
const holdShare = 8

// Close frees the engine, once none of its streams is open.
func (e *Engine) Close() {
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
		db, err := duck.Open(duck.Options{Memory: e.memory - e.memory/holdShare, AsWritten: true})
		if err != nil {
			return nil, err
		}
		e.db = db
	}
	return e.db.Connect()
}

// Check implements engine.Backend. The local engine runs every plan.
func (*Engine) Check(rel.Node, engine.Pass) error { return nil }

// MayRefuse implements engine.Backend.
func (*Engine) MayRefuse() bool { return false }

// Rows implements engine.Backend.
func (e *Engine) Rows(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use) (engine.Stream, error) {
	r := run{Pass: pass, engine: e, ctx: ctx, uses: rel.Uses(plan, use), reread: reread(plan), places: use.Typed() || pass.Detailed}
	return r.open(plan)
}

// run is one pass over a plan. Each operator has its own copy.
type run struct {
	engine.Pass
	engine *Engine
	ctx    context.Context
	uses   map[rel.Node][]rel.Use
	reread map[rel.Node]bool
	// places says that an operator further on may need to tell where a row was read.
	places bool
}

func (r run) open(node rel.Node) (engine.Stream, error) {
	if stored := r.engine.Materialized(node); stored != nil {
		r.Log.Include(stored.Log)
		if r.Head {
			return engine.Head(stored.Rows(), r.Log), nil
		}
		return stored.Rows(), nil
	}
	switch node := node.(type) {
	case *engine.Scan:
		r.Retain, r.Log = r.Retain || r.reread[node], r.Log.For(diag.Step{}) // what a source tells is no step's
		return node.Rows(r.ctx, r.Pass, r.uses[node])
	case *rel.Step:
		r.Log = r.Log.For(node.Label)
		return r.open(node.Input)
	case rel.Computing:
		if project, ok := node.(*rel.Project); ok && project.OnlyPicks() {
			return r.pick(project)
		}
		return r.compute(node)
	case *rel.Assert:
		return r.assert(node)
	case *rel.Cast:
		return r.cast(node)
	case *rel.Extract:
		return r.extract(node)
	case *rel.Fetch:
		return r.fetch(node)
	case *rel.Limit:
		return r.limit(node)
	case *rel.Note:
		return r.note(node)
	case *rel.Pivot:
		return r.pivot(node)
	case *rel.Query:
		return r.query(node)
	case *rel.Recode:
		return r.recode(node)
	case *rel.Sample:
		return r.sample(node)
	case *rel.Split:
		return r.split(node)
	case *rel.Transpose:
		return r.transpose(node)
	case *rel.Typed:
		return r.typed(node)
	case *rel.Union:
		return r.union(node)
	case *rel.Unpivot:
		return r.unpivot(node)
	case *numbered:
		return r.number(node)
	case *spread:
		return r.spread(node)
	}
	return engine.Stream{}, fmt.Errorf("the local engine has no operator for %T", node)
}

// reread returns the nodes that one pass may read more than once: those that stand
// in the plan twice, and the right side of a join, whose keys may get a second look.
func reread(plan rel.Node) map[rel.Node]bool {
	again := map[rel.Node]bool{}
	var visit func(node rel.Node, twice bool)
	visit = func(node rel.Node, twice bool) {
		known, seen := again[node]
		if known {
			return
		}
		again[node] = twice || seen
		_, isJoin := node.(*rel.Join)
		for i, input := range node.Inputs() {
			visit(input, again[node] || isJoin && i == 1)
		}
	}
	visit(plan, false)
	return again
}

// including returns r for opening a plan that an operator has made over its own inputs.
func (r run) including(plan rel.Node) run {
	uses := rel.Uses(plan, rel.UseCell)
	maps.Copy(uses, r.uses)
	r.uses = uses
	return r
}

// located returns r for opening an input whose rows this operator may complain about.
func (r run) located() run {
	r.places = true
	return r
}
