package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"decant/engine/diag"
)

// Drain reads a stream to its end and closes it. prepare runs on all cores, with a
// scratch to itself; commit then gets that scratch, one batch at a time and in
// order. Batches come in parts of bounded size, and either function may be nil.
// The error returned is the first in the stream's order.
func Drain[Scratch any](
	ctx context.Context, s Stream,
	prepare func(b *Batch, textBytes int, scratch *Scratch) error,
	commit func(b *Batch, scratch *Scratch) error,
) error {
	defer s.Close()
	source := &dispatcher{ctx: ctx, stream: s}
	var failure error // only the worker whose turn it is touches this
	consume := func(b *Batch, textBytes int, scratch *Scratch, turn Turn) error {
		if prepare != nil {
			if err := prepare(b, textBytes, scratch); err != nil {
				return err
			}
		}
		turn.Wait()
		if err := cmp.Or(failure, ctx.Err()); err != nil {
			return err
		}
		if commit == nil {
			return nil
		}
		return commit(b, scratch)
	}
	var workers sync.WaitGroup
	// There is one worker more than there are cores, since a worker idles while it waits for its turn.
	for range runtime.GOMAXPROCS(0) + 1 {
		workers.Go(func() {
			var scratch Scratch
			for morsel, turn := source.take(); morsel != nil; morsel, turn = source.take() {
				emit := func(b *Batch) error {
					return b.Bounded(func(part *Batch, textBytes int) error { return consume(part, textBytes, &scratch, turn) })
				}
				err := diag.Catch(func() error { return morsel(emit) })
				if err != nil {
					source.stopped.Store(true)
				}
				turn.Wait()
				failure = cmp.Or(failure, err)
				turn.Leave()
			}
		})
	}
	workers.Wait()
	if failure != nil {
		return failure
	}
	return s.Finish()
}

// Each reads a stream to its end and closes it, passing visit one batch at a time, in order.
func Each(ctx context.Context, s Stream, visit Emit) error {
	return Drain(ctx, s, nil, func(b *Batch, _ *struct{}) error { return visit(b) })
}

// dispatcher hands a stream's morsels to workers, each with its turn.
type dispatcher struct {
	ctx     context.Context
	stream  Stream
	stopped atomic.Bool

	mu    sync.Mutex
	queue Sequencer
}

// take returns nil when no work is left. A failure to get a morsel comes as a morsel that fails.
func (d *dispatcher) take() (Morsel, Turn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopped.Load() {
		return nil, Turn{}
	}
	var morsel Morsel
	err := d.ctx.Err()
	if err == nil {
		err = diag.Catch(func() (err error) {
			morsel, err = d.stream.Next()
			return err
		})
	}
	if err != nil {
		d.stopped.Store(true)
		if errors.Is(err, io.EOF) {
			return nil, Turn{}
		}
		morsel = func(Emit) error { return err }
	}
	return morsel, d.queue.Join()
}
