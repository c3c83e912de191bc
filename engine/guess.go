package engine

import (
	"errors"
	"slices"

	"decant/engine/rel"
)

// ErrWrongGuess says that a row disagrees with the columns or types that were
// guessed from the first rows. The planner then starts over from all rows.
var ErrWrongGuess = errors.New("a later row does not fit the columns and types of the first rows")

// Provisional reports whether a plan has columns that were found in the first rows only.
func Provisional(root rel.Node) bool {
	scan, isScan := root.(*Scan)
	extract, isExtract := root.(*rel.Extract)
	return isScan && scan.Provisional || isExtract && extract.Provisional || slices.ContainsFunc(root.Inputs(), Provisional)
}

// Guesses reports whether reading root could fail with ErrWrongGuess.
func Guesses(root rel.Node, use rel.Use) bool {
	for node, uses := range rel.Uses(root, use) {
		if typed, ok := node.(*rel.Typed); ok {
			for i, guessed := range typed.Guessed {
				if guessed && uses[i].Typed() {
					return true
				}
			}
		}
	}
	return Provisional(root)
}
