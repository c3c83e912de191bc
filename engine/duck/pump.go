package duck

import (
	"context"
	"sync"

	"decant/engine"
	"decant/engine/diag"
)

// Pump is a Feed that converts a stream's batches on all cores, and hands them to DuckDB in order.
type Pump struct {
	Feed
	cancel   context.CancelFunc
	blocks   chan *Block
	flowing  chan struct{} // closed at the first block, or the end
	ended    chan struct{} // closed once err is set
	err      error
	rowBytes int
}

// StartPump starts reading a stream, which it closes. An invalid value is blamed on the step of the pass.
func StartPump(ctx context.Context, columns []FeedColumn, rows engine.Stream, pass engine.Pass) *Pump {
	const queuedBlocks = 8
	p := &Pump{blocks: make(chan *Block, queuedBlocks), flowing: make(chan struct{}), ended: make(chan struct{})}
	ctx, p.cancel = context.WithCancel(ctx)
	var spare engine.FreeList[Block]
	p.Columns, p.Done = columns, spare.Put
	p.Next = func() (*Block, error) {
		if block, ok := <-p.blocks; ok {
			return block, nil
		}
		return nil, p.err
	}
	fill := func(b *engine.Batch, _ int, block **Block) error {
		*block = spare.Get()
		return diag.InStep((*block).Fill(columns, b, pass), pass.Log.Step())
	}
	flow := sync.OnceFunc(func() { close(p.flowing) })
	var ordinal int64
	send := func(b *engine.Batch, block **Block) error {
		if ordinal == 0 {
			p.rowBytes = b.TextBytes() / b.Rows
			flow()
		}
		(*block).First, ordinal = ordinal, ordinal+int64(b.Rows)
		select {
		case p.blocks <- *block:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	go func() {
		p.err = diag.Catch(func() error { return engine.Drain(ctx, rows, fill, send) })
		close(p.ended)
		close(p.blocks)
		flow()
	}()
	return p
}

// AwaitRows waits for the first rows or the end, and returns the size of a row among them.
func (p *Pump) AwaitRows() (rowBytes int) {
	<-p.flowing
	return p.rowBytes
}

// Failure returns the stream's error, if it has failed. It says more than DuckDB's report of it.
func (p *Pump) Failure() error {
	select {
	case <-p.ended:
		return p.err
	default:
		return nil
	}
}

// Close stops the reading and ends the feed, once its query has ended.
func (p *Pump) Close() {
	p.cancel()
	<-p.ended
	p.Feed.Close()
}
