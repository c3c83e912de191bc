package steps

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/spec"
)

// KeyMatch is a pair of columns that a join might match by.
type KeyMatch struct {
	Left, Right string
	// Rate is the share of the sampled left rows that find a match among the sampled right ones, from 0 to 1.
	Rate float64
	// Unique says that no sampled right row repeats a key, so the join would repeat no row.
	Unique bool

	score float64
}

// Value returns the pair as an item of a join's keys.
func (m KeyMatch) Value() *spec.Value {
	if m.Left == m.Right {
		return spec.Scalar(spec.Plain(m.Left))
	}
	return spec.Mapping("left", spec.Plain(m.Left), "right", spec.Plain(m.Right))
}

const (
	maxProposedKeys = 8
	// Among the first maxCrossedColumns of each side, every pair is tried. Later columns are paired only by name.
	maxCrossedColumns = 64
)

// ProposeKeys returns the likeliest keys for joining two sides, best first. It reads only their Columns and Rows.
func ProposeKeys(left, right View) []KeyMatch {
	var matches []KeyMatch
	namesakes := left.Columns.Indexes(right.Columns)
	for r := range right.Columns {
		var candidates []int
		if r < maxCrossedColumns {
			candidates = left.Columns[:min(len(left.Columns), maxCrossedColumns)].All()
		}
		if l := namesakes[r]; l >= len(candidates) {
			candidates = append(candidates, l)
		}
		keys, filled := right.distinct(r)
		for _, l := range candidates {
			match := KeyMatch{Left: left.Columns[l].Name, Right: right.Columns[r].Name, Unique: len(keys) == filled}
			for _, row := range left.Rows {
				if keys[row[l]] {
					match.Rate++
				}
			}
			match.Rate /= float64(max(len(left.Rows), 1))
			// Small numbers and flags match by chance, so the score also favours distinct cells and similar names.
			distinctness := float64(len(keys)) / float64(max(filled, 1))
			match.score = match.Rate*distinctness + nameLikeness(match.Left, match.Right)*(match.Rate+distinctness)/2
			if match.score > 0 {
				matches = append(matches, match)
			}
		}
	}
	slices.SortStableFunc(matches, func(a, b KeyMatch) int { return cmp.Compare(b.score, a.score) })
	return matches[:min(len(matches), maxProposedKeys)]
}

// nameLikeness is highest for equal names, and next for a pair such as customer_id and id.
func nameLikeness(a, b string) float64 {
	a, b = strings.ToLower(a), strings.ToLower(b)
	switch {
	case a == b:
		return 0.5
	case strings.HasSuffix(a, b), strings.HasSuffix(b, a), strings.HasPrefix(a, b), strings.HasPrefix(b, a):
		return 0.25
	}
	return 0
}
