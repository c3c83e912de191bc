// Package diag sorts errors by who can mend them, and words the common ones.
//
// An error is the data's or the outside world's unless it is marked here as one
// of usage: the call or the recipe is wrong, or does not fit the input.
package diag

import (
	"errors"
	"fmt"
)

// Usage is an error that the user mends by changing the call or the recipe.
type Usage struct {
	error
	// Subject is the recipe text at fault, if one value is. It locates the line.
	Subject string
	// OfType marks a complaint about a column's type, which a look at more rows may settle.
	OfType bool
}

func (u *Usage) Unwrap() error { return u.error }

// Usagef returns a usage error.
func Usagef(format string, args ...any) error {
	return &Usage{error: fmt.Errorf(format, args...)}
}

// About returns a usage error about one value of the recipe.
func About(subject, format string, args ...any) error {
	return &Usage{error: fmt.Errorf(format, args...), Subject: subject}
}

// Typef returns a usage error about a column's type.
func Typef(format string, args ...any) error {
	return &Usage{error: fmt.Errorf(format, args...), OfType: true}
}

// AsUsage returns the usage error in err's chain, or nil.
func AsUsage(err error) *Usage {
	usage, _ := errors.AsType[*Usage](err)
	return usage
}
