package engine

// sequencer lets goroutines through in the order in which they joined.
type sequencer struct {
	last chan struct{}
}

// turn is one place in the order. Its holder has to leave it, or all later holders wait for ever.
type turn struct {
	before, done chan struct{}
}

func (s *sequencer) join() turn {
	next := turn{before: s.last, done: make(chan struct{})}
	s.last = next.done
	return next
}

// wait returns once every earlier turn has been left.
func (t turn) wait() {
	if t.before != nil {
		<-t.before
	}
}

func (t turn) leave() {
	t.wait()
	close(t.done)
}
