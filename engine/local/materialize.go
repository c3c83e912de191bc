package local

import (
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

// Cache holds the rows that have been materialised, by their node. It decides how long they stay.
type Cache interface {
	// Materialized returns a node's rows, or nil.
	Materialized(node rel.Node) *store.Materialized
	Store(node rel.Node, rows *store.Materialized)
}

// Materialize stores all rows of a node. While the cache holds them, plans read them and do not work them out again.
// The node's plan must rest on no guess, since stored rows are not checked again.
func (e *Engine) Materialize(ctx context.Context, node rel.Node, pass engine.Pass) (*store.Materialized, error) {
	if stored := e.Materialized(node); stored != nil {
		return stored, nil
	}
	pass.Log = pass.Log.Fresh()
	rows, err := e.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return nil, err
	}
	stored := &store.Materialized{Table: store.NewTable(len(node.Schema())), Log: pass.Log}
	if err := stored.Append(ctx, rows); err != nil {
		return nil, err
	}
	e.cache.Store(withoutMarkers(node), stored)
	return stored, nil
}

// Materialized returns the stored rows of a node, or nil.
func (e *Engine) Materialized(node rel.Node) *store.Materialized {
	return e.cache.Materialized(withoutMarkers(node))
}

// withoutMarkers returns the node below any that change no row.
func withoutMarkers(node rel.Node) rel.Node {
	for {
		switch node.(type) {
		case *rel.Step, *rel.Typed:
			node = node.Inputs()[0]
		default:
			return node
		}
	}
}

// Sample implements engine.Backend. Rows that took work are materialised for the run that follows.
// A source's are not, since it is as quick to read again.
func (e *Engine) Sample(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) (whole bool, err error) {
	if _, isScan := node.(*engine.Scan); isScan {
		err = e.each(ctx, node, pass, visit)
	} else if pass.Head {
		err = e.sampleHead(ctx, node, pass, visit)
	} else {
		err = e.Collect(ctx, node, pass, visit)
	}
	return !pass.Log.Partial(), err
}

// Collect implements engine.Backend. Unless only the head is read, the rows are materialised for the run that follows.
func (e *Engine) Collect(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) error {
	if !pass.Head {
		if _, err := e.Materialize(ctx, node, pass); err != nil {
			return err
		}
	}
	return e.each(ctx, node, pass, visit)
}

func (e *Engine) each(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) error {
	rows, err := e.Rows(ctx, node, pass, rel.UseCell)
	if err != nil {
		return err
	}
	return engine.Each(ctx, rows, visit)
}

// noCache is the Cache of an engine that stores nothing.
type noCache struct{}

func (noCache) Materialized(rel.Node) *store.Materialized { return nil }

func (noCache) Store(rel.Node, *store.Materialized) {}
