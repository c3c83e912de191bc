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
		if typed, ok := node.(*rel.Typed); ok && typed.Checked(uses) != nil {
			return true
		}
	}
	return Provisional(root)
}

// ChecksFirst reports whether a plan has read all rows of its sources, and so checked its guesses, by the time that it is open.
func ChecksFirst(root rel.Node) bool {
	switch root.(type) {
	case *rel.Step, *rel.Note:
		return ChecksFirst(root.Inputs()[0])
	case *rel.Compare:
		return true
	}
	return false
}

// Unchecked reports whether reading root could end well although a guess that the outcome depends on is wrong.
// That is so if a limit may end the reading early, or if the cells of other columns could put a decimal mark in doubt.
func Unchecked(root rel.Node, use rel.Use) bool {
	uses := rel.Uses(root, use)
	var walk func(node rel.Node, cutShort bool) bool
	walk = func(node rel.Node, cutShort bool) bool {
		switch node := node.(type) {
		case *rel.Limit:
			cutShort = true
		case *rel.Sort, *rel.Aggregate, *rel.Complete, *rel.Compare: // these read all rows before they give one
			cutShort = false
		case *Scan:
			return cutShort && node.Provisional
		case *rel.Extract:
			if cutShort && node.Provisional {
				return true
			}
		case *rel.Typed:
			for _, i := range node.Checked(uses[node]) {
				if cutShort || slices.Contains(node.Presumed, i) {
					return true
				}
			}
		}
		return slices.ContainsFunc(node.Inputs(), func(input rel.Node) bool { return walk(input, cutShort) })
	}
	return walk(root, false)
}
