package engine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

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
	var failure error // only the holder of the turn touches it
	consume := func(b *Batch, textBytes int, scratch *Scratch, turn turn) error {
		if prepare != nil {
			if err := prepare(b, textBytes, scratch); err != nil {
				return err
			}
		}
		turn.wait()
		if err := cmp.Or(failure, ctx.Err()); err != nil || commit == nil {
			return err
		}
		return commit(b, scratch)
	}
	var workers sync.WaitGroup
	// One more than the cores, since a worker idles while it waits for its turn.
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
				turn.wait()
				failure = cmp.Or(failure, err)
				turn.leave()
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
	queue sequencer
}

// take returns nil when no work is left. A failure to get a morsel comes as a morsel that fails.
func (d *dispatcher) take() (Morsel, turn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopped.Load() {
		return nil, turn{}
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
			return nil, turn{}
		}
		morsel = func(Emit) error { return err }
	}
	return morsel, d.queue.join()
}

// sequencer lets goroutines through in the order in which they joined.
type sequencer struct {
	last chan struct{}
}

type turn struct {
	before, done chan struct{}
}

func (t *sequencer) join() turn {
	next := turn{before: t.last, done: make(chan struct{})}
	t.last = next.done
	return next
}

func (t turn) wait() {
	if t.before != nil {
		<-t.before
	}
}

func (t turn) leave() {
	t.wait()
	close(t.done)
}

// Parallel calls work for each number below count, on all cores. A panic in it goes on in the caller.
func Parallel(count int, work func(i int)) {
	var next atomic.Int64
	var workers errgroup.Group
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			return diag.Catch(func() error {
				for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
					work(i)
				}
				return nil
			})
		})
	}
	if bug := workers.Wait(); bug != nil {
		panic(bug)
	}
}
