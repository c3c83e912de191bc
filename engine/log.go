package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"decant/engine/diag"
)

// Note is something that a run has to tell: nothing is padded, skipped or dropped in silence.
type Note struct {
	Step    string   // the label of the step that it is about, if any
	Place   Position // where it first happened
	Warning bool     // --strict fails the run

	text  string
	noun  string
	count int64
}

// Text returns the note without its step and place.
func (n Note) Text() string {
	if n.noun == "" {
		return n.text
	}
	return strings.Replace(n.text, "%s", diag.Count(n.count, n.noun), 1)
}

func (n Note) String() string {
	if where := cmp.Or(n.Place.String(), n.Step); where != "" {
		return where + ": " + n.Text()
	}
	return n.Text()
}

// Log collects a run's notes. It is safe for use from many goroutines.
type Log struct {
	step    string
	shared  *sharedLog
	rejects *rejected // those of this view
}

type sharedLog struct {
	mu      sync.Mutex
	notes   []Note
	index   map[Note]int // by a note without its place and count
	rejects []*rejected  // of each view, in the order in which they were made
	partial bool
}

// NewLog returns an empty log.
func NewLog() *Log {
	return (&Log{shared: &sharedLog{index: map[Note]int{}}}).For("")
}

// For returns a view of the log that files notes under a step.
func (l *Log) For(step string) *Log {
	view := &Log{step: step, shared: l.shared, rejects: &rejected{}}
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	l.shared.rejects = append(l.shared.rejects, view.rejects)
	return view
}

// Step returns the label that notes are filed under.
func (l *Log) Step() string { return l.step }

// Notef records a fact, once however often it is told.
func (l *Log) Notef(place Position, format string, args ...any) {
	l.Add(Note{Step: l.step, Place: place, text: fmt.Sprintf(format, args...)})
}

// Warnf records a sign that the result may not be what the user meant.
func (l *Log) Warnf(place Position, format string, args ...any) {
	l.Add(Note{Step: l.step, Place: place, Warning: true, text: fmt.Sprintf(format, args...)})
}

// Count adds n to a counted note and keeps its first place. The first %s in text
// stands for the total with its noun: "padded %s" and "short row".
func (l *Log) Count(place Position, text string, n int, noun string) {
	if n > 0 {
		l.Add(Note{Step: l.step, Place: place, text: text, noun: noun, count: int64(n)})
	}
}

// CountWarning is Count for a warning.
func (l *Log) CountWarning(place Position, text string, n int, noun string) {
	if n > 0 {
		l.Add(Note{Step: l.step, Place: place, Warning: true, text: text, noun: noun, count: int64(n)})
	}
}

// Add records notes, such as those of another log.
func (l *Log) Add(notes ...Note) {
	s := l.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, note := range notes {
		key := note
		key.Place, key.count = 0, 0
		if at, seen := s.index[key]; seen {
			s.notes[at].count += note.count
			s.notes[at].Place = min(s.notes[at].Place, note.Place)
		} else {
			s.index[key], s.notes = len(s.notes), append(s.notes, note)
		}
	}
}

// Notes returns the notes, in an order that does not depend on which core came first.
func (l *Log) Notes() []Note {
	l.shared.mu.Lock()
	defer l.shared.mu.Unlock()
	return slices.SortedFunc(slices.Values(l.shared.notes), func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.Place, b.Place), cmp.Compare(a.Step, b.Step), cmp.Compare(a.text, b.text))
	})
}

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
