package tui

import (
	"sync/atomic"

	"decant/engine/diag"
	"decant/sessions/workspace"
)

// writeQueue writes the workbench's own files off the UI loop, one at a time and in the order asked for.
// Only the UI loop may call its methods.
type writeQueue struct {
	last <-chan struct{} // It is closed when the last write has ended, and nil before the first.
}

// add queues a write, which runs whether or not anyone waits for it. Any goroutine may call wait.
func (q *writeQueue) add(write func() error) (wait func() error) {
	previous := q.last
	done := make(chan struct{})
	q.last = done
	var err error
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		err = diag.Catch(write)
	}()
	return func() error {
		<-done
		return err
	}
}

// flush waits for every write that has been queued.
func (q *writeQueue) flush() {
	if q.last != nil {
		<-q.last
	}
}

// noteRecent puts a recipe's path, if it has one, first among the recent ones.
func (q *writeQueue) noteRecent(path string) {
	if path == "" {
		return
	}
	q.add(func() error {
		workspace.NoteRecent(path)
		return nil
	})
}

// autosaver keeps the autosave up to date through a writeQueue.
type autosaver struct {
	writes *writeQueue
	store  workspace.Autosave // Only queued writes touch it.
	newest atomic.Int64       // The number of the last change that was asked for.
}

// replace queues a change to the whole autosave. On a slow disk, one that a newer change has overtaken is skipped.
func (a *autosaver) replace(write func() error) (wait func() error) {
	number := a.newest.Add(1)
	return a.writes.add(func() error {
		if a.newest.Load() != number {
			return nil
		}
		return write()
	})
}

func (a *autosaver) keep(work workspace.Work) (wait func() error) {
	return a.replace(func() error { return a.store.Keep(work) })
}

func (a *autosaver) discard() {
	a.replace(func() error {
		a.store.Discard()
		return nil
	})
}

// adopt makes abandoned work this workbench's autosave.
func (a *autosaver) adopt(work workspace.Abandoned) (wait func() error) {
	return a.writes.add(func() error { return a.store.Adopt(work) })
}

// discardAbandoned removes abandoned work, unless another workbench has taken it over.
func (a *autosaver) discardAbandoned(work workspace.Abandoned) {
	a.writes.add(func() error {
		if a.store.Adopt(work) == nil {
			a.store.Discard()
		}
		return nil
	})
}
