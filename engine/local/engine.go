// Package local runs plans on this machine. Go moves cells, as a pipeline of
// batches on all cores; each run of computing operators is one DuckDB query.
package local

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"decant/engine"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/store"
	"decant/engine/web"
)

// Engine is the local engine.Backend.
type Engine struct {
	memory   int64
	holdRoom atomic.Int64 // the share of it that is left for duck.Hold
	fetched  web.Cache    // the answers that fetch steps got

	mu   sync.Mutex
	db   *duck.DB
	kept map[rel.Node]*Kept
}

// New returns an engine whose DuckDB spills to disk beyond the given number of bytes.
func New(memory int64) *Engine {
	e := &Engine{memory: memory, kept: map[rel.Node]*Kept{}}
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

// Rows implements engine.Backend.
func (e *Engine) Rows(ctx context.Context, plan rel.Node, pass engine.Pass, use rel.Use) (engine.Stream, error) {
	r := run{Pass: pass, engine: e, ctx: ctx, uses: rel.Uses(plan, use), reread: reread(plan), places: use.Typed() || pass.Retain}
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
	if kept := r.engine.Kept(node); kept != nil {
		r.Log.Include(kept.Log)
		if r.Head {
			return engine.Head(kept.Rows(), r.Log), nil
		}
		return kept.Rows(), nil
	}
	switch node := node.(type) {
	case *rel.Scan:
		r.Retain, r.Log = r.Retain || r.reread[node], r.Log.For("") // what a source tells is no step's
		return node.Source.(engine.Source).Rows(r.ctx, r.Pass, r.uses[node])
	case *rel.Step:
		r.Log = r.Log.For(node.Label)
		return r.open(node.Input)
	case rel.Computing:
		if project, ok := node.(*rel.Project); ok && project.OnlyPicks() {
			return r.pick(project)
		}
		return r.compute(node)
	}
	return operators[reflect.TypeOf(node)](r, node)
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

// operators holds those that Go runs. Each adds itself from its own file.
var operators = map[reflect.Type]func(run, rel.Node) (engine.Stream, error){}

func implement[N rel.Node](open func(run, N) (engine.Stream, error)) {
	operators[reflect.TypeFor[N]()] = func(r run, node rel.Node) (engine.Stream, error) { return open(r, node.(N)) }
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

// blame leads an error with the step that it arose in.
func blame(step string, err error) error {
	if err == nil || step == "" {
		return err
	}
	return fmt.Errorf("%s: %w", step, err)
}

// Kept is all the rows of a node, with the log of making them.
type Kept struct {
	*store.Table
	Log *engine.Log
}

// unmarked returns the node below any that change no row.
func unmarked(node rel.Node) rel.Node {
	for {
		switch node.(type) {
		case *rel.Step, *rel.Typed:
			node = node.Inputs()[0]
		default:
			return node
		}
	}
}

// Keep stores all rows of a node. Until Forget, plans that hold the node read them and do not work them out again.
// The node's plan rests on no guess, since kept rows are not checked again.
func (e *Engine) Keep(ctx context.Context, node rel.Node, pass engine.Pass) (*Kept, error) {
	if kept := e.Kept(node); kept != nil {
		return kept, nil
	}
	pass.Log = engine.NewLog().For(pass.Log.Step())
	rows, err := e.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return nil, err
	}
	kept := &Kept{Table: store.NewTable(len(node.Schema())), Log: pass.Log}
	if err := kept.Append(ctx, rows); err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.kept[unmarked(node)] = kept
	return kept, nil
}

// Kept returns the stored rows of a node, or nil.
func (e *Engine) Kept(node rel.Node) *Kept {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.kept[unmarked(node)]
}

// Forget lets go of stored rows, except those of the given nodes and of the nodes below them.
func (e *Engine) Forget(except []rel.Node) {
	wanted := map[rel.Node]bool{}
	for except = slices.Clone(except); len(except) > 0; except = except[1:] {
		if node := except[0]; !wanted[node] {
			wanted[node], except = true, append(except, node.Inputs()...)
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	maps.DeleteFunc(e.kept, func(node rel.Node, _ *Kept) bool { return !wanted[node] })
}
