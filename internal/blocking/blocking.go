// Package blocking gives up on system calls that nothing can cancel, such as opening
// a named pipe that has no other end, or writing to one that is not read.
package blocking

import (
	"context"
	"io"
	"time"
)

// grace is how long a call may still take once it is cancelled. It lets last rows and messages through to a reader that is not stalled.
const grace = time.Second

// Call returns what call does. If that is still blocked a moment after ctx has ended, it is left behind.
func Call[T any](ctx context.Context, call func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = call()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
	}
	select {
	case err := <-done:
		return value, err
	case <-time.After(grace):
		var none T
		return none, ctx.Err()
	}
}

// Do is Call for a call that gives no value.
func Do(ctx context.Context, call func() error) error {
	_, err := Call(ctx, func() (struct{}, error) { return struct{}{}, call() })
	return err
}

// Writer returns w with each write made through Call. It is for one goroutine at a time.
func Writer(ctx context.Context, w io.Writer) io.Writer { return &writer{ctx: ctx, to: w} }

type writer struct {
	ctx     context.Context
	to      io.Writer
	pending []byte // a copy, since a write that is left behind outlives the caller's bytes
	failure error
}

func (w *writer) Write(p []byte) (n int, _ error) {
	if w.failure == nil {
		w.pending = append(w.pending[:0], p...)
		n, w.failure = Call(w.ctx, func() (int, error) { return w.to.Write(w.pending) })
	}
	return n, w.failure
}
