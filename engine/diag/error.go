// Package diag describes errors and notes. Each is a place in the data, a step of the recipe, a reason
// and a hint. The parts stay apart until they are shown, so no caller has to take a sentence apart.
package diag

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Place is a line of a file or a row of a table. With no Line it is the whole file, and the zero Place is unknown.
type Place struct {
	Name string
	Line int64
}

// String returns "name:line", or as much of that as is known.
func (p Place) String() string {
	if p.Line == 0 {
		return p.Name
	}
	return p.Name + ":" + strconv.FormatInt(p.Line, 10)
}

// Errorf returns an error at the place.
func (p Place) Errorf(format string, args ...any) *Error {
	e := Errorf(format, args...)
	e.Place = p
	return e
}

// Step is a part of a recipe: a step, the source or the output. Its Place is in the recipe's file, if there is one.
type Step struct {
	Place Place
	Name  string
}

// IsZero reports whether no part of a recipe is named.
func (s Step) IsZero() bool { return s == Step{} }

// String returns text such as "r.yaml:4: filter".
func (s Step) String() string { return joinParts(": ", s.Place.String(), s.Name) }

// Error is a failure that decant can explain.
type Error struct {
	// Steps holds the step that failed. It holds several if they ran as one query, which cannot tell them apart.
	Steps []Step
	Place Place
	// Reason says what is wrong, and Hint what to do about it.
	Reason, Hint string

	// Usage marks an error that the user mends by changing the call or the recipe.
	// Any other comes from the data or the outside world.
	Usage bool
	// Subject is the text in the recipe that is at fault, if one value is. It locates the line.
	Subject string
	// MissingColumn is set if the fault is that the step's input has no column of this name.
	MissingColumn string
	// NeedsAllRows marks a complaint about a column or its type that may go once all rows have been seen.
	NeedsAllRows bool

	cause error
}

// Error returns "step: place: reason; hint", without the parts that are empty.
func (e *Error) Error() string {
	steps := make([]string, len(e.Steps))
	for i, step := range e.Steps {
		steps[i] = step.String()
	}
	return joinParts("; ", joinParts(": ", strings.Join(steps, " or "), e.Place.String(), e.Reason), e.Hint)
}

func (e *Error) Unwrap() error { return e.cause }

func joinParts(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

// Errorf returns an error whose reason is formatted as by fmt.Errorf. If the reason ends
// in a wrapped Error, that one's hint becomes the hint of the new error.
func Errorf(format string, args ...any) *Error {
	e := &Error{}
	if strings.HasSuffix(format, "%w") {
		last := len(args) - 1
		if inner, ok := args[last].(error); ok {
			bare := From(inner)
			e.Hint, bare.Hint = bare.Hint, ""
			args = append(slices.Clone(args[:last]), bare)
		}
	}
	e.cause = fmt.Errorf(format, args...)
	e.Reason = e.cause.Error()
	return e
}

// Usagef is Errorf for an error of usage.
func Usagef(format string, args ...any) *Error {
	e := Errorf(format, args...)
	e.Usage = true
	return e
}

// About is Usagef for an error about one value of the recipe.
func About(subject, format string, args ...any) *Error {
	e := Usagef(format, args...)
	e.Subject = subject
	return e
}

// Typef is Usagef for a complaint about a column's type.
func Typef(format string, args ...any) *Error {
	e := Usagef(format, args...)
	e.NeedsAllRows = true
	return e
}

// Unsupportedf is Usagef for what cannot be done in the way that was asked. errors.Is finds errors.ErrUnsupported in it.
func Unsupportedf(format string, args ...any) *Error {
	e := Usagef(format, args...)
	e.cause = errors.Join(e.cause, errors.ErrUnsupported)
	return e
}

// Hintf adds a hint to an error that has just been made, and returns the error.
func (e *Error) Hintf(format string, args ...any) *Error {
	e.Hint = joinParts("; ", e.Hint, fmt.Sprintf(format, args...))
	return e
}

// From returns the parts of any error, in a new Error that wraps it. A foreign error is all reason.
func From(err error) *Error {
	parts := Error{Reason: err.Error()}
	// A wrapper that adds words of its own has to keep them.
	if own, ok := errors.AsType[*Error](err); ok && own.Error() == parts.Reason {
		parts = *own
	}
	parts.cause = err
	return &parts
}

// InStep names the step in which an error arose, unless the error is nil or names one already.
func InStep(err error, steps ...Step) error {
	steps = slices.DeleteFunc(slices.Clone(steps), Step.IsZero)
	if err == nil || len(steps) == 0 {
		return err
	}
	e := From(err)
	if e.Steps == nil {
		e.Steps = steps
	}
	return e
}

// AsUsage returns the first error of usage in err's chain, or nil.
func AsUsage(err error) *Error {
	e, found := errors.AsType[*Error](err)
	switch {
	case !found:
		return nil
	case e.Usage:
		return e
	}
	return AsUsage(e.cause)
}

// ErrNotUTF8 is what errors.Is finds in the error for text whose encoding has to be named.
var ErrNotUTF8 = errors.New("the text is not UTF-8")
