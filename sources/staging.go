package sources

import (
	"cmp"
	"slices"
)

// Staging holds what several outputs have written until all are done, so that a failure before the commit changes none of them.
// The zero Staging is empty. It is for one goroutine at a time.
type Staging struct {
	staged []Staged
	joined map[any]any
}

// Staged is a write that does not count yet.
type Staged struct {
	// Prepare does all that is left and may fail. It may be nil.
	Prepare func() error
	Commit  func() error
	// Close frees the write, and undoes it unless it was committed.
	Close func()
	// Rank orders the commits, lowest first.
	Rank Rank
}

// Rank puts the commits that are likelier to fail first.
type Rank int

// The ranks.
const (
	Transaction Rank = iota
	Rename
	Stream // rows that go to a pipe, a terminal or a device
)

// Add records a write.
func (s *Staging) Add(staged Staged) { s.staged = append(s.staged, staged) }

// Join returns what the outputs that have one key share, such as a workbook or a transaction. The first to ask has it opened.
func Join[T any](s *Staging, key any, open func() (T, error)) (T, error) {
	if known, ok := s.joined[key]; ok {
		return known.(T), nil
	}
	opened, err := open()
	if err != nil {
		return opened, err
	}
	if s.joined == nil {
		s.joined = map[any]any{}
	}
	s.joined[key] = opened
	return opened, nil
}

// Commit prepares every write, and then makes each count.
func (s *Staging) Commit() error {
	for _, staged := range slices.Backward(s.staged) { // a later one may write into an earlier one
		if staged.Prepare == nil {
			continue
		}
		if err := staged.Prepare(); err != nil {
			return err
		}
	}
	for _, staged := range slices.SortedStableFunc(slices.Values(s.staged), func(a, b Staged) int { return cmp.Compare(a.Rank, b.Rank) }) {
		if err := staged.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Close undoes what has not been committed.
func (s *Staging) Close() {
	for _, staged := range slices.Backward(s.staged) {
		staged.Close()
	}
}
