package engine

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"decant/engine/diag"
)

// Emit receives a batch of at least one row.
type Emit func(*Batch) error

// Morsel is a share of a stream's work. Morsels run at the same time on any core.
// Whoever takes a morsel runs it, exactly once: later morsels may wait for it.
type Morsel func(Emit) error

// Stream is an ordered sequence of rows, cut into morsels.
type Stream struct {
	// Next returns the next morsel, or io.EOF. It is called by one goroutine at a time.
	Next func() (Morsel, error)
	// OnFinish runs once every morsel has run without error. It may be nil.
	OnFinish func() error
	// OnClose frees what the stream holds, once no morsel is running. It may be nil.
	OnClose func()
}

// Finish calls OnFinish, if there is one.
func (s Stream) Finish() error {
	if s.OnFinish == nil {
		return nil
	}
	return s.OnFinish()
}

// Close calls OnClose, if there is one.
func (s Stream) Close() {
	if s.OnClose != nil {
		s.OnClose()
	}
}

// AfterFinish returns s with one more thing to do after Finish.
func (s Stream) AfterFinish(finish func() error) Stream {
	inner := s
	s.OnFinish = func() error {
		if err := inner.Finish(); err != nil {
			return err
		}
		return finish()
	}
	return s
}

// AfterClose returns s with one more thing to do after Close.
func (s Stream) AfterClose(release func()) Stream {
	inner := s
	s.OnClose = func() {
		inner.Close()
		release()
	}
	return s
}

// CloseOnce returns s with a Close that may be called again, for a caller that cannot tell whether it was drained.
func (s Stream) CloseOnce() Stream {
	s.OnClose = sync.OnceFunc(s.Close)
	return s
}

// Wrap returns s with each morsel replaced. wrap is called in the morsels' order.
func (s Stream) Wrap(wrap func(Morsel) Morsel) Stream {
	next := s.Next
	s.Next = func() (Morsel, error) {
		morsel, err := next()
		if err != nil {
			return nil, err
		}
		return wrap(morsel), nil
	}
	return s
}

// Morsels returns the stream of the given morsels.
func Morsels(morsels ...Morsel) Stream {
	return Stream{Next: func() (Morsel, error) {
		if len(morsels) == 0 {
			return nil, io.EOF
		}
		morsel := morsels[0]
		morsels = morsels[1:]
		return morsel, nil
	}}
}

// Map passes each batch through step, on all cores. Each call has a scratch to
// itself, which keeps its memory from one call to a later one.
func Map[Scratch any](s Stream, step func(in *Batch, scratch *Scratch, emit Emit) error) Stream {
	var spare FreeList[Scratch]
	return s.Wrap(func(morsel Morsel) Morsel {
		return func(emit Emit) error {
			scratch := spare.Get()
			defer spare.Put(scratch)
			return morsel(func(in *Batch) error { return step(in, scratch, emit) })
		}
	})
}

// InOrder passes each batch through step, one at a time and in order.
func InOrder(s Stream, step func(in *Batch, emit Emit) error) Stream {
	var queue Sequencer
	return s.Wrap(func(morsel Morsel) Morsel {
		turn := queue.Join()
		return func(emit Emit) error {
			defer turn.Leave()
			return morsel(func(in *Batch) error {
				turn.Wait()
				return step(in, emit)
			})
		}
	})
}

var errEnough = errors.New("no more rows are wanted")

// Take returns the count rows that follow the first skip, and then stops reading.
// An error beyond those rows is not reported, however far other cores have read.
func Take(s Stream, skip, count int64) Stream {
	var queue Sequencer
	var full atomic.Bool
	take := func(b *Batch, emit Emit) error {
		from := min(skip, int64(b.Rows))
		to := from + min(count, int64(b.Rows)-from)
		skip -= from
		count -= to - from
		if from < to {
			if err := emit(b.Slice(int(from), int(to))); err != nil {
				return err
			}
		}
		if count == 0 {
			full.Store(true)
			return errEnough
		}
		return nil
	}
	next, inner := s.Next, s
	s.Next = func() (Morsel, error) {
		if full.Load() {
			return nil, io.EOF
		}
		morsel, err := next()
		if errors.Is(err, io.EOF) {
			return nil, err
		}
		if err != nil {
			// The error waits for its turn, since the rows before it may be enough.
			morsel = func(Emit) error { return err }
			next = Morsels().Next
		}
		turn := queue.Join()
		return func(emit Emit) error {
			defer turn.Leave()
			err := morsel(func(b *Batch) error {
				turn.Wait()
				return take(b, emit)
			})
			turn.Wait()
			if full.Load() {
				return nil
			}
			return err
		}, nil
	}
	s.OnFinish = func() error {
		if full.Load() {
			return nil
		}
		return inner.Finish()
	}
	return s
}

// Concat returns the rows of count streams in turn. Each is opened when the one before has no more morsels.
func Concat(count int, open func(i int) (Stream, error)) Stream {
	type part struct {
		Stream
		running   sync.WaitGroup
		succeeded atomic.Int64
		taken     int64
	}
	var current *part
	opened := 0
	return Stream{
		Next: func() (Morsel, error) {
			if current == nil {
				if opened == count {
					return nil, io.EOF
				}
				stream, err := open(opened)
				opened++
				if err != nil {
					return nil, err
				}
				current = &part{Stream: stream}
			}
			p := current
			morsel, err := p.Next()
			if errors.Is(err, io.EOF) {
				// Each part ends and closes as soon as it can, so that few files are open at once.
				current = nil
				return func(Emit) error {
					p.running.Wait()
					defer p.Close()
					if p.succeeded.Load() < p.taken { // the morsel that failed comes first, and reports it
						return nil
					}
					return p.Finish()
				}, nil
			}
			if err != nil {
				return nil, err
			}
			p.running.Add(1)
			p.taken++
			return func(emit Emit) error {
				defer p.running.Done()
				err := morsel(emit)
				if err == nil {
					p.succeeded.Add(1)
				}
				return err
			}, nil
		},
		OnClose: func() {
			if current != nil {
				current.Close()
			}
		},
	}
}

// Chain returns the rows of some open streams in turn.
func Chain(parts ...Stream) Stream {
	for i := range parts {
		parts[i] = parts[i].CloseOnce()
	}
	return Concat(len(parts), func(i int) (Stream, error) { return parts[i], nil }).AfterClose(func() {
		for _, part := range parts {
			part.Close()
		}
	})
}

// Then returns the rows of s and, once all those have been passed on without error, the rows of one more morsel.
func Then(s Stream, last Morsel) Stream {
	closed, finished := make(chan struct{}), false
	s = s.AfterFinish(func() error {
		finished = true
		return nil
	}).AfterClose(func() { close(closed) })
	return Chain(s, Morsels(func(emit Emit) error {
		<-closed
		if !finished {
			return nil
		}
		return last(emit)
	}))
}

// Produce returns the stream of the morsels that produce sends from a goroutine of
// its own. A morsel that was sent but not taken is never run.
func Produce(ctx context.Context, produce func(ctx context.Context, send func(Morsel) error) error) Stream {
	ctx, cancel := context.WithCancel(ctx)
	morsels := make(chan Morsel, 2)
	send := func(morsel Morsel) error {
		select {
		case morsels <- morsel:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var failure error
	go func() {
		defer close(morsels)
		failure = diag.Catch(func() error { return produce(ctx, send) })
	}()
	return Stream{
		Next: func() (Morsel, error) {
			if morsel, ok := <-morsels; ok {
				return morsel, nil
			}
			if failure != nil {
				return nil, failure
			}
			return nil, io.EOF
		},
		OnClose: func() {
			cancel()
			for range morsels {
			}
		},
	}
}

// Head returns the first morsel of s, and tells log if there were more.
func Head(s Stream, log *Log) Stream {
	taken, cut := false, false
	return Stream{
		Next: func() (Morsel, error) {
			if cut {
				return nil, io.EOF
			}
			morsel, err := s.Next()
			if !taken || errors.Is(err, io.EOF) {
				taken = true
				return morsel, err
			}
			cut = true
			log.MarkPartial()
			// The second morsel is not run, which is safe since no later one will be.
			// An error that far in is left for the full read to report.
			return nil, io.EOF
		},
		OnFinish: func() error {
			if cut {
				return nil
			}
			return s.Finish()
		},
		OnClose: s.OnClose,
	}
}
