package engine

import (
	"cmp"
	"slices"
	"sync"

	"decant/engine/diag"
)

// Notes collects notes, each once however often it is told. The zero Notes is empty.
// A reader keeps one for what it finds while opening, and merges it into the log of each pass.
type Notes struct {
	entries []noteAt
	index   map[diag.Note]int // by a note without its count
}

type noteAt struct {
	diag.Note
	at Position
}

// Add records a note. A counted one adds to those like it and keeps the first position;
// with a count of 0 it is ignored.
func (n *Notes) Add(at Position, note diag.Note) {
	if note.Counted() && note.Count <= 0 {
		return
	}
	key := note
	key.Count = 0
	if i, seen := n.index[key]; seen {
		n.entries[i].Count += note.Count
		n.entries[i].at = min(n.entries[i].at, at)
		return
	}
	if n.index == nil {
		n.index = map[diag.Note]int{}
	}
	n.index[key] = len(n.entries)
	n.entries = append(n.entries, noteAt{note, at})
}

// Merge records other notes.
func (n *Notes) Merge(other *Notes) {
	for _, entry := range other.entries {
		n.Add(entry.at, entry.Note)
	}
}

// Log collects the notes and rejected rows of one pass. It is safe for use from many goroutines.
type Log struct {
	step    diag.Step
	shared  *sharedLog
	rejects *rejected // those of this view
}

type sharedLog struct {
	origins *Origins

	mu      sync.Mutex
	notes   Notes
	rejects []*rejected // of each view, in the order in which they were made
	partial bool
	// included holds the logs of the stored rows that were read, each once however many read them.
	included []*sharedLog
	counts   []*RowCount
}

// NewLog returns an empty log for rows whose positions come from origins.
func NewLog(origins *Origins) *Log {
	return (&Log{shared: &sharedLog{origins: origins}}).For(diag.Step{})
}

// Fresh returns an empty log for the same origins and step.
func (l *Log) Fresh() *Log { return NewLog(l.shared.origins).For(l.step) }

// For returns a view of the log that files notes under a step.
func (l *Log) For(step diag.Step) *Log {
	view := &Log{step: step, shared: l.shared, rejects: &rejected{step: step}}
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.rejects = append(l.shared.rejects, view.rejects)
	return view
}

// Step returns the step that notes are filed under.
func (l *Log) Step() diag.Step { return l.step }

// Place unpacks the position of a row.
func (l *Log) Place(at Position) diag.Place { return l.shared.origins.Place(at) }

// Add records a note under the log's step, as Notes.Add does.
func (l *Log) Add(at Position, note diag.Note) {
	note.Step = l.step
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.notes.Add(at, note)
}

// Merge records other notes, under the steps that they have.
func (l *Log) Merge(other *Notes) {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.notes.Merge(other)
}

// Notes returns the notes, in an order that does not depend on which core came first.
func (l *Log) Notes() []diag.Note {
	entries := l.snapshot().entries
	slices.SortFunc(entries, func(a, b noteAt) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.Step.String(), b.Step.String()), cmp.Compare(a.Reason(), b.Reason()))
	})
	var notes []diag.Note
	for _, entry := range entries {
		entry.Place = l.Place(entry.at)
		notes = append(notes, entry.Note)
	}
	return notes
}

// Unsettled returns the first note that is diag.Note.Unsettled as an error, or nil.
func (l *Log) Unsettled() error {
	for _, note := range l.Notes() {
		if note.Unsettled {
			return note.Place.Errorf("%s", note.Reason()).Hintf("%s", note.Hint)
		}
	}
	return nil
}

func (l *Log) snapshot() *Notes {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	all := &Notes{}
	for _, log := range l.shared.all() {
		all.Merge(&log.notes)
	}
	return all
}

func (s *sharedLog) all() []*sharedLog { return append(slices.Clip(s.included), s) }

// MarkPartial records that a source gave only its first rows.
func (l *Log) MarkPartial() {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.partial = true
}

// Partial reports whether a source gave only its first rows.
func (l *Log) Partial() bool {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	return l.shared.partial
}
