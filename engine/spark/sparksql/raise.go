package sparksql

import (
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// A running query reports a fault in the data with raise_error, which carries a single string.
// This file packs an error's parts into that string, and unpacks them when it comes back.

const (
	wrongGuessSignal = "wrong guess"
	afterStep        = ": "
	beforeHint       = "; "
)

// fault is the constant end of a raised error's reason, and its hint.
type fault struct{ reason, hint string }

// faultText returns the string constant that ends a raised error.
func (s *spark) faultText(f fault) string {
	if f.hint == "" {
		return s.Text(f.reason)
	}
	s.hints = append(s.hints, f.hint)
	return s.Text(f.reason + beforeHint + f.hint)
}

// raise returns SQL that stops the run, with a reason that quotes the start of a value.
func (s *spark) raise(before, value string, after fault) string {
	return s.stop(s.Text(before), quoted(value), s.faultText(after))
}

// stop returns SQL that stops the run, with a message made of the given texts' SQL.
func (s *spark) stop(texts ...string) string {
	if !s.Step.IsZero() {
		texts = slices.Insert(texts, 0, s.Text(s.Step.String()+afterStep))
	}
	return "raise_error(concat(" + strings.Join(texts, ", ") + "))"
}

// quoted returns the start of a text in quotes, for a message.
func quoted(text string) string { return `coalesce(concat('"', left(` + text + `, 80), '"'), 'null')` }

// raiseWrongGuess is SQL that stops the run with engine.ErrWrongGuess.
const raiseWrongGuess = "raise_error('" + wrongGuessSignal + "')"

// raiseOpenQuote returns SQL that stops the run with an OpenQuoteError for a table.
func (s *spark) raiseOpenQuote(table *Table, layout *Delimited) string {
	signal := "open quote in " + table.Name
	s.openQuotes[signal] = append(s.openQuotes[signal], layout)
	return "raise_error(" + s.Text(signal) + ")"
}

// OpenQuoteError says that a line of a file ends inside quotes. The plan may succeed once Layouts are Multiline.
type OpenQuoteError struct {
	Layouts []*Delimited
}

func (*OpenQuoteError) Error() string { return "a line ends inside quotes" }

// DataError is a fault that the query has found in a row.
type DataError struct {
	parts *diag.Error
}

func (e *DataError) Error() string { return e.parts.Error() }

func (e *DataError) Unwrap() error { return e.parts }

// Raised returns the error that the query meant by a string which it passed to raise_error:
// engine.ErrWrongGuess, an *OpenQuoteError or a *DataError.
func (q *Query) Raised(text string) error {
	if text == wrongGuessSignal {
		return engine.ErrWrongGuess
	}
	if layouts, found := q.spark.openQuotes[text]; found {
		return &OpenQuoteError{Layouts: layouts}
	}
	parts := &diag.Error{Reason: text}
	for _, step := range q.spark.Steps {
		if reason, found := strings.CutPrefix(parts.Reason, step.String()+afterStep); found {
			parts.Steps = []diag.Step{step}
			parts.Reason = reason
			break
		}
	}
	for _, hint := range q.spark.hints {
		if reason, found := strings.CutSuffix(parts.Reason, beforeHint+hint); found {
			parts.Reason, parts.Hint = reason, hint
			break
		}
	}
	return &DataError{parts: parts}
}
