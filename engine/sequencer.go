package engine

// Sequencer lets goroutines through in the order in which they joined.
type Sequencer struct {
	last chan struct{}
}

// Turn is one place in the order. Its holder has to leave it, or all later holders wait for ever.
type Turn struct {
	before, done chan struct{}
}

// Join returns the turn after the last one. It is called in the order of the morsels.
func (s *Sequencer) Join() Turn {
	next := Turn{before: s.last, done: make(chan struct{})}
	s.last = next.done
	return next
}

// Wait returns once every earlier turn has been left.
func (t Turn) Wait() {
	if t.before != nil {
		<-t.before
	}
}

// Leave ends the turn, once every earlier one has ended.
func (t Turn) Leave() {
	t.Wait()
	close(t.done)
}
