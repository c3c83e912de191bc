package diag

import (
	"cmp"
	"fmt"
	"strings"
)

// Note is something that a run has to tell: nothing is padded, skipped or dropped in silence.
type Note struct {
	Step Step
	// Place is where it first happened.
	Place Place
	Hint  string
	// Warning marks a sign that the result may not be what the user meant. --strict fails the run on one.
	Warning bool
	// Unsettled marks a warning about rows that may be no data. It stops a step that adds rows up.
	Unsettled bool
	// Count is how often it happened, in a note from Countf.
	Count int64

	// The reason of a counted note is lead, the count with its noun, and then text.
	lead, noun, text string
}

// Notef returns a note that states a fact.
func Notef(format string, args ...any) Note { return Note{text: fmt.Sprintf(format, args...)} }

// Warnf returns a warning.
func Warnf(format string, args ...any) Note { return Notef(format, args...).AsWarning() }

// Countf returns a note that a log adds to others of its kind. The format's first verb is a %s, which
// takes no argument and stands for the total with its noun: Countf(2, "short row", "padded %s").
func Countf(count int, noun, format string, args ...any) Note {
	lead, rest, _ := strings.Cut(format, "%s")
	return Note{Count: int64(count), lead: lead, noun: noun, text: fmt.Sprintf(rest, args...)}
}

// AsWarning returns the note as a warning.
func (n Note) AsWarning() Note {
	n.Warning = true
	return n
}

// AsUnsettled returns the note as a warning that is Unsettled.
func (n Note) AsUnsettled() Note {
	n.Warning, n.Unsettled = true, true
	return n
}

// Hintf returns the note with a hint.
func (n Note) Hintf(format string, args ...any) Note {
	n.Hint = fmt.Sprintf(format, args...)
	return n
}

// Counted reports whether the note comes from Countf.
func (n Note) Counted() bool { return n.noun != "" }

// Reason returns what happened.
func (n Note) Reason() string {
	if !n.Counted() {
		return n.text
	}
	return n.lead + Count(n.Count, n.noun) + n.text
}

// String returns "place: reason; hint". A note with no place is led by its step.
func (n Note) String() string {
	return joinParts("; ", joinParts(": ", cmp.Or(n.Place.String(), n.Step.String()), n.Reason()), n.Hint)
}

// Added returns what the notes of a plan add to those of the plan's input.
// A counted note that both hold keeps the difference.
func Added(all, before []Note) (added []Note) {
	wording := func(n Note) Note { return Note{lead: n.lead, noun: n.noun, text: n.text, Hint: n.Hint} }
	told := make(map[Note]int64, len(before))
	for _, note := range before {
		told[wording(note)] += max(note.Count, 1)
	}
	for _, note := range all {
		old := min(told[wording(note)], max(note.Count, 1))
		told[wording(note)] -= old
		note.Count -= old
		if old == 0 || note.Count > 0 {
			added = append(added, note)
		}
	}
	return added
}
