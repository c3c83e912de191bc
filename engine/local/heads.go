package local

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

const (
	mostHeads     = 4
	mostHeadBytes = 8 << 20
)

// heads keeps the first rows of the nodes that were sampled last. A later step's sample starts
// from those, where it would otherwise run all the steps before it again.
type heads struct {
	mu     sync.Mutex
	recent []*head
}

// head is what a node gives from the first rows of its sources. It implements engine.Source.
type head struct {
	node rel.Node
	rows *store.Table
	log  *engine.Log
}

func (*head) String() string { return "kept rows" }

func (h *head) Rows(_ context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	pass.Log.Include(h.log)
	if h.log.Partial() {
		pass.Log.MarkPartial()
	}
	return h.rows.Part(0, h.rows.Len(), uses), nil
}

func (h *heads) add(kept *head) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent = append(slices.Clone(h.recent[max(len(h.recent)+1-mostHeads, 0):]), kept)
}

// scans returns, for each node whose head is kept, a scan of that.
func (h *heads) scans() map[rel.Node]rel.Node {
	h.mu.Lock()
	defer h.mu.Unlock()
	scans := map[rel.Node]rel.Node{}
	for _, kept := range h.recent {
		scans[kept.node] = &engine.Scan{Source: kept, Columns: kept.node.Schema()}
	}
	return scans
}

// substitute returns a plan in which some nodes have been replaced by those that done holds for them.
func (e *Engine) substitute(node rel.Node, done map[rel.Node]rel.Node) rel.Node {
	if e.Materialized(node) != nil {
		return node
	}
	if done[node] == nil {
		inputs := slices.Clone(node.Inputs())
		for i, input := range inputs {
			inputs[i] = e.substitute(input, done)
		}
		done[node] = node
		if !slices.Equal(inputs, node.Inputs()) {
			done[node] = rel.WithInputs(node, inputs...)
		}
	}
	return done[node]
}

// sampleHead passes visit a node's head, and keeps that if it is small. It reads on for this after visit has seen enough.
func (e *Engine) sampleHead(ctx context.Context, node rel.Node, pass engine.Pass, visit engine.Emit) error {
	rows, err := e.Rows(ctx, e.substitute(node, e.heads.scans()), pass, rel.UseCell)
	if err != nil {
		return err
	}
	kept := &head{node: node, rows: store.NewTable(len(node.Schema())), log: pass.Log}
	var count int64
	var stopped error
	err = engine.Each(ctx, kept.rows.Tee(rows), func(b *engine.Batch) error {
		count += int64(b.Rows)
		if stopped == nil {
			stopped = visit(b)
		}
		if kept.rows.Bytes() > mostHeadBytes {
			return stopped
		}
		return nil
	})
	if err == nil && kept.rows.Len() == count && kept.rows.Bytes() <= mostHeadBytes {
		e.heads.add(kept)
	}
	return cmp.Or(stopped, err)
}
