package sources

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/diag"
)

// Staging holds what several outputs have written until all are done, so that a failure before the commit changes none of them.
// The zero Staging is empty. It is for one goroutine at a time.
type Staging struct {
	staged []Staged
	joined map[any]any
	// writing names the output that is being written.
	writing  string
	prepared bool
}

// Staged is a write that does not count yet.
type Staged struct {
	// Prepare does all that is left and may fail. It may be nil.
	Prepare func() error
	// Commit is nil for a write that only goes into another.
	Commit func() error
	// Close frees the write, and undoes it unless it was committed.
	Close func()
	// Rank orders the commits, lowest first.
	Rank Rank
	// Outputs names those that the commit changes. By default it is the one that was being written.
	Outputs func() []string
}

// Rank puts the commits that are likelier to fail first.
type Rank int

// The ranks.
const (
	Transaction Rank = iota
	Rename
	Stream // rows that go to a pipe, a terminal or a device
)

// Begin names the output whose writes follow.
func (s *Staging) Begin(output string) { s.writing = output }

// Add records a write.
func (s *Staging) Add(staged Staged) {
	if staged.Outputs == nil {
		names := []string{s.writing}
		staged.Outputs = func() []string { return names }
	}
	s.staged = append(s.staged, staged)
}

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

// Prepare does all that may fail short of the commits, unless that is done already.
func (s *Staging) Prepare() error {
	if s.prepared {
		return nil
	}
	for _, staged := range slices.Backward(s.staged) { // a later one may write into an earlier one
		if staged.Prepare == nil {
			continue
		}
		if err := staged.Prepare(); err != nil {
			return err
		}
	}
	s.prepared = true
	return nil
}

// Commit prepares every write, and then makes each count. If one fails, the error names the outputs that count already.
func (s *Staging) Commit() error {
	if err := s.Prepare(); err != nil {
		return err
	}
	ranked := slices.DeleteFunc(slices.Clone(s.staged), func(staged Staged) bool { return staged.Commit == nil })
	slices.SortStableFunc(ranked, func(a, b Staged) int { return cmp.Compare(a.Rank, b.Rank) })
	for i, staged := range ranked {
		err := staged.Commit()
		if err != nil && i > 0 {
			return diag.Errorf("%w; committed before that: %s", err, describe(ranked[:i], ranked[i:]))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// describe names the outputs of the writes that are done.
func describe(done, left []Staged) string {
	names, unfinished := outputsOf(done), outputsOf(left)
	for i, name := range names {
		if slices.Contains(unfinished, name) {
			names[i] = "part of " + name
		}
	}
	return strings.Join(names, ", ")
}

func outputsOf(writes []Staged) (names []string) {
	for _, staged := range writes {
		for _, name := range staged.Outputs() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// Close undoes what has not been committed.
func (s *Staging) Close() {
	for _, staged := range slices.Backward(s.staged) {
		staged.Close()
	}
}
