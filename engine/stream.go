package engine

import (
	"context"
	"errors"
	"io"
	"sync"
	"sync/atomic"

	"decant/engine/fault"
)

// Emit receives a batch of at least one row.
type Emit func(*Batch) error

// Piece is a share of a stream's work. Pieces run at the same time on any core.
// Whoever takes a piece runs it, exactly once: later pieces may wait for it.
type Piece func(Emit) error

// Stream is an ordered sequence of rows, cut into pieces.
type Stream struct {
	// Next returns the next piece, or io.EOF. It is called by one goroutine at a time.
	Next func() (Piece, error)
	// Finish runs once every piece has run without error. It may be nil.
	Finish func() error
	// Close frees what the stream holds, once no piece is running. It may be nil.
	Close func()
}

// End calls Finish, if there is one.
func (s Stream) End() error {
	if s.Finish == nil {
		return nil
	}
	return s.Finish()
}

// Release calls Close, if there is one.
func (s Stream) Release() {
	if s.Close != nil {
		s.Close()
	}
}

// Then returns s with one more thing to do after Finish.
func (s Stream) Then(finish func() error) Stream {
	inner := s
	s.Finish = func() error {
		if err := inner.End(); err != nil {
			return err
		}
		return finish()
	}
	return s
}

// Closing returns s with one more thing to do after Close.
func (s Stream) Closing(release func()) Stream {
	inner := s
	s.Close = func() {
		inner.Release()
		release()
	}
	return s
}

// ClosingOnce returns s with a Close that may be called again, for a caller that cannot tell whether it was drained.
func (s Stream) ClosingOnce() Stream {
	s.Close = sync.OnceFunc(s.Release)
	return s
}

// Wrap returns s with each piece replaced. wrap is called in the pieces' order.
func (s Stream) Wrap(wrap func(Piece) Piece) Stream {
	next := s.Next
	s.Next = func() (Piece, error) {
		piece, err := next()
		if err != nil {
			return nil, err
		}
		return wrap(piece), nil
	}
	return s
}

// Pieces returns the stream of the given pieces.
func Pieces(pieces ...Piece) Stream {
	return Stream{Next: func() (Piece, error) {
		if len(pieces) == 0 {
			return nil, io.EOF
		}
		piece := pieces[0]
		pieces = pieces[1:]
		return piece, nil
	}}
}

// Map passes each batch through step, on all cores. Each call has a scratch to
// itself, which keeps its memory from one call to a later one.
func Map[Scratch any](s Stream, step func(in *Batch, scratch *Scratch, emit Emit) error) Stream {
	var spare Spares[Scratch]
	return s.Wrap(func(piece Piece) Piece {
		return func(emit Emit) error {
			scratch := spare.Get()
			defer spare.Put(scratch)
			return piece(func(in *Batch) error { return step(in, scratch, emit) })
		}
	})
}

// InOrder passes each batch through step, one at a time and in order.
func InOrder(s Stream, step func(in *Batch, emit Emit) error) Stream {
	var queue turnstile
	return s.Wrap(func(piece Piece) Piece {
		turn := queue.join()
		return func(emit Emit) error {
			defer turn.leave()
			return piece(func(in *Batch) error {
				turn.wait()
				return step(in, emit)
			})
		}
	})
}

var errEnough = errors.New("no more rows are wanted")

// Take returns the count rows that follow the first skip, and then stops reading.
// What lies beyond them is never reported, faults too, however far other cores got.
func Take(s Stream, skip, count int64) Stream {
	var queue turnstile
	var full atomic.Bool
	take := func(b *Batch, emit Emit) error {
		from := min(skip, int64(b.Rows))
		to := from + min(count, int64(b.Rows)-from)
		if skip, count = skip-from, count-(to-from); from < to {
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
	s.Next = func() (Piece, error) {
		if full.Load() {
			return nil, io.EOF
		}
		piece, err := next()
		if errors.Is(err, io.EOF) {
			return nil, err
		} else if err != nil {
			next, piece = Pieces().Next, func(Emit) error { return err }
		}
		turn := queue.join()
		return func(emit Emit) error {
			defer turn.leave()
			err := piece(func(b *Batch) error {
				turn.wait()
				return take(b, emit)
			})
			if turn.wait(); full.Load() {
				return nil
			}
			return err
		}, nil
	}
	s.Finish = func() error {
		if full.Load() {
			return nil
		}
		return inner.End()
	}
	return s
}

// Concat returns the rows of count streams in turn. Each is opened when the one before has no more pieces.
func Concat(count int, open func(i int) (Stream, error)) Stream {
	type part struct {
		Stream
		running sync.WaitGroup
	}
	var current *part
	opened := 0
	return Stream{
		Next: func() (Piece, error) {
			if current == nil {
				if opened == count {
					return nil, io.EOF
				}
				stream, err := open(opened)
				if opened++; err != nil {
					return nil, err
				}
				current = &part{Stream: stream}
			}
			p := current
			piece, err := p.Next()
			if errors.Is(err, io.EOF) {
				// Each part ends and closes as soon as it can, so that few files are open at once.
				current = nil
				return func(Emit) error {
					p.running.Wait()
					defer p.Release()
					return p.End()
				}, nil
			} else if err != nil {
				return nil, err
			}
			p.running.Add(1)
			return func(emit Emit) error {
				defer p.running.Done()
				return piece(emit)
			}, nil
		},
		Close: func() {
			if current != nil {
				current.Release()
			}
		},
	}
}

// Produce returns the stream of the pieces that produce sends from a goroutine of
// its own. A piece that was sent but not taken is never run.
func Produce(ctx context.Context, produce func(ctx context.Context, send func(Piece) error) error) Stream {
	ctx, cancel := context.WithCancel(ctx)
	pieces := make(chan Piece, 2)
	send := func(piece Piece) error {
		select {
		case pieces <- piece:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	var failure error
	go func() {
		defer close(pieces)
		failure = fault.Catch(func() error { return produce(ctx, send) })
	}()
	return Stream{
		Next: func() (Piece, error) {
			if piece, ok := <-pieces; ok {
				return piece, nil
			} else if failure != nil {
				return nil, failure
			}
			return nil, io.EOF
		},
		Close: func() {
			cancel()
			for range pieces {
			}
		},
	}
}

// Head returns the first piece of s, and tells log if there were more.
func Head(s Stream, log *Log) Stream {
	taken, cut := false, false
	return Stream{
		Next: func() (Piece, error) {
			if cut {
				return nil, io.EOF
			}
			piece, err := s.Next()
			if !taken || errors.Is(err, io.EOF) {
				taken = true
				return piece, err
			}
			cut = true
			log.MarkPartial()
			// The second piece is not run, which is safe since no later one will be.
			// A fault that far in is for the full read to report.
			return nil, io.EOF
		},
		Finish: func() error {
			if cut {
				return nil
			}
			return s.End()
		},
		Close: s.Close,
	}
}
