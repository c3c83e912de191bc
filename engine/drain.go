package engine

import (
	"context"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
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
	defer s.Release()
	source := &dispenser{ctx: ctx, stream: s}
	var failure error // written only by the holder of the turn
	var workers sync.WaitGroup
	// One more than the cores, since a worker idles while it waits for its turn.
	for range runtime.GOMAXPROCS(0) + 1 {
		workers.Go(func() {
			var scratch Scratch
			for piece, turn := source.take(); piece != nil; piece, turn = source.take() {
				err := piece(func(b *Batch) error {
					return b.Bounded(func(part *Batch, textBytes int) error {
						if prepare != nil {
							if err := prepare(part, textBytes, &scratch); err != nil {
								return err
							}
						}
						if turn.wait(); failure != nil {
							return failure
						} else if err := ctx.Err(); err != nil || commit == nil {
							return err
						}
						return commit(part, &scratch)
					})
				})
				if err != nil {
					source.stopped.Store(true)
				}
				if turn.wait(); failure == nil {
					failure = err
				}
				turn.leave()
			}
		})
	}
	workers.Wait()
	if failure != nil {
		return failure
	}
	return s.End()
}

// Each reads a stream to its end and closes it, passing visit one batch at a time, in order.
func Each(ctx context.Context, s Stream, visit Emit) error {
	return Drain(ctx, s, nil, func(b *Batch, _ *struct{}) error { return visit(b) })
}

// dispenser hands a stream's pieces to workers, each with its turn.
type dispenser struct {
	ctx     context.Context
	stream  Stream
	stopped atomic.Bool

	mu    sync.Mutex
	queue turnstile
}

// take returns nil when no work is left. A failure to get a piece comes as a piece that fails.
func (d *dispenser) take() (Piece, turn) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.stopped.Load() {
		return nil, turn{}
	}
	var piece Piece
	err := d.ctx.Err()
	if err == nil {
		piece, err = d.stream.Next()
	}
	if err != nil {
		d.stopped.Store(true)
		if errors.Is(err, io.EOF) {
			return nil, turn{}
		}
		piece = func(Emit) error { return err }
	}
	return piece, d.queue.join()
}

// turnstile lets goroutines through in the order in which they joined.
type turnstile struct {
	last chan struct{}
}

type turn struct {
	before, done chan struct{}
}

func (t *turnstile) join() turn {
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

// EachColumn calls work for each number below count, on all cores.
func EachColumn(count int, work func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				work(i)
			}
		})
	}
	workers.Wait()
}
