package steps

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// This file finds the keys that a compare step could take.

const (
	// Keys of several columns are sought among the likeliest maxKeyCandidates, and have at most maxKeyColumns.
	maxKeyCandidates = 12
	maxKeyColumns    = 3
	maxUniqueKeys    = 3
	keySampleRows    = 5000
	keySampleBytes   = 8 << 20
)

// ProposeUniqueKeys returns some sets of columns that both sides have, and that tell the sampled rows of each apart.
// The likeliest comes first. It reads only the views' Columns and Rows.
func ProposeUniqueKeys(is, was View) (keys [][]string) {
	partners := partnersOf(is.Columns, was.Columns)
	odds := make([]int, len(partners))
	var candidates []int
	for at, partner := range partners {
		if partner >= 0 {
			candidates, odds[at] = append(candidates, at), keyOdds(is.at(at))
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(odds[b], odds[a]) })
	var found [][]int
	var try func(set, rest []int, size int)
	try = func(set, rest []int, size int) {
		if len(set) < size {
			for i, next := range rest {
				try(append(slices.Clip(set), next), rest[i+1:], size)
			}
			return
		}
		isWithin := func(smaller []int) bool {
			return !slices.ContainsFunc(smaller, func(at int) bool { return !slices.Contains(set, at) })
		}
		theirs := make([]int, size)
		for i, at := range set {
			theirs[i] = partners[at]
		}
		if !slices.ContainsFunc(found, isWithin) && is.tellsApart(set) && was.tellsApart(theirs) {
			found = append(found, slices.Sorted(slices.Values(set)))
		}
	}
	try(nil, candidates, 1)
	for size := 2; size <= maxKeyColumns; size++ {
		try(nil, candidates[:min(len(candidates), maxKeyCandidates)], size)
	}
	// A set is as likely as its worst column, so a shop and a day come before an amount that happens never to repeat.
	worst := func(set []int) int {
		return odds[slices.MinFunc(set, func(a, b int) int { return cmp.Compare(odds[a], odds[b]) })]
	}
	slices.SortStableFunc(found, func(a, b []int) int { return cmp.Compare(worst(b), worst(a)) })
	for _, set := range found[:min(len(found), maxUniqueKeys)] {
		if worst(set) >= 0 || worst(found[0]) < 0 {
			keys = append(keys, is.Columns.Pick(set).Names())
		}
	}
	return keys
}

// keyOdds is positive for a column that is named like a key, and negative for one that holds measures or has gaps.
func keyOdds(v View) int {
	name, t := v.Columns[v.Column].Name, v.columnType()
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	isKeyWord := func(word string) bool {
		return slices.Contains([]string{"id", "key", "code", "no", "number", "sku", "uuid"}, word) ||
			strings.HasSuffix(word, "号") || strings.HasSuffix(word, "码")
	}
	switch {
	case len(v.texts()) < len(v.Rows):
		return -1
	case slices.ContainsFunc(words, isKeyWord) || strings.HasSuffix(name, "Id") || strings.HasSuffix(name, "ID"):
		return 1
	case t.Kind == rel.Decimal || t.Kind == rel.Float || t.Kind == rel.JSON || t.Amounts:
		return -1
	}
	return 0
}

// tellsApart reports whether no two of the view's rows have the same cells in some columns.
func (v View) tellsApart(columns []int) bool {
	seen := map[[maxKeyColumns]string]bool{}
	for _, row := range v.Rows {
		var key [maxKeyColumns]string
		for i, at := range columns {
			key[i] = row[at]
		}
		if seen[key] {
			return false
		}
		seen[key] = true
	}
	return true
}

// askForKeys returns the error for a compare step with no keys, which says what would do.
func askForKeys(env Env, in, old rel.Node) error {
	var views [2]View
	for i, side := range []rel.Node{in, old} {
		view, size := &views[i], 0
		view.Columns = side.Schema()
		_, err := env.Sample(&rel.Limit{Unary: rel.Over(side), Count: keySampleRows}, func(b *engine.Batch) error {
			for row := 0; row < b.Rows && size < keySampleBytes; row++ {
				texts := make([]string, len(b.Columns))
				for at := range texts {
					texts[at] = string(b.Columns[at].Bytes(row))
					size += len(texts[at]) + 1
				}
				view.Rows = append(view.Rows, texts)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	var choices []string
	for _, names := range ProposeUniqueKeys(views[0], views[1]) {
		choices = append(choices, diag.Quote(strings.Join(names, ",")))
	}
	refusal := diag.Usagef("keys are needed, to tell which rows belong together")
	if choices == nil {
		return refusal.Hintf("no %d columns that both sides have tell the rows apart; give more, or number the rows with a running step", maxKeyColumns)
	}
	return refusal.Hintf("going by the first rows, %s would do", diag.Either(choices))
}
