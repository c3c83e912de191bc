package steps

import (
	"cmp"
	"math"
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

// ShareColumns reports whether a compare step would find any column on both sides.
func ShareColumns(is, was rel.Schema) bool {
	return slices.ContainsFunc(partnersOf(is, was), func(at int) bool { return at >= 0 })
}

// ProposeUniqueKeys returns some sets of columns that both sides have, and that tell the first rows of each apart.
// The likeliest comes first. It reads only the views' Columns and Rows.
func ProposeUniqueKeys(is, was View) (matches []KeyMatch) {
	partners := partnersOf(is.Columns, was.Columns)
	likeness := make([]int, len(partners))
	var candidates []int
	for at, partner := range partners {
		if partner >= 0 {
			candidates, likeness[at] = append(candidates, at), keyLikeness(is.at(at))
		}
	}
	slices.SortStableFunc(candidates, func(a, b int) int { return cmp.Compare(likeness[b], likeness[a]) })
	var found []uniqueKey
	try := func(columns []int) {
		key := uniqueKey{columns: slices.Sorted(slices.Values(columns)), likeness: likeness[columns[len(columns)-1]]}
		for _, at := range key.columns {
			key.partners = append(key.partners, partners[at])
		}
		if !slices.ContainsFunc(found, key.includes) && is.tellsApart(key.columns) && was.tellsApart(key.partners) {
			found = append(found, key)
		}
	}
	eachSubset(nil, candidates, 1, try)
	for size := 2; size <= maxKeyColumns; size++ {
		eachSubset(nil, candidates[:min(len(candidates), maxKeyCandidates)], size, try)
	}
	// A shop and a day come before an amount that happens never to repeat, and keys usually stand at the left.
	slices.SortStableFunc(found, func(a, b uniqueKey) int {
		return cmp.Or(cmp.Compare(b.likeness, a.likeness), cmp.Compare(slices.Max(a.columns), slices.Max(b.columns)))
	})
	for _, key := range found[:min(len(found), maxUniqueKeys)] {
		if key.likeness >= 0 || found[0].likeness < 0 {
			matches = append(matches, KeyMatch{Together: is.Columns.Pick(key.columns).Names(), Rate: key.rate(is, was), Unique: true})
		}
	}
	// A key by which no row pairs, such as an id that each export makes anew, is of little use.
	slices.SortStableFunc(matches, func(a, b KeyMatch) int { return cmp.Compare(math.Ceil(b.Rate), math.Ceil(a.Rate)) })
	return matches
}

// uniqueKey is some new columns, the old ones of their names, and the keyLikeness of the least likely.
type uniqueKey struct {
	columns, partners []int
	likeness          int
}

// includes reports whether the key has all the columns of another, and so is needlessly long.
func (k uniqueKey) includes(other uniqueKey) bool {
	return !slices.ContainsFunc(other.columns, func(at int) bool { return !slices.Contains(k.columns, at) })
}

// rate returns the share of the new rows whose key an old one has.
func (k uniqueKey) rate(is, was View) float64 {
	old, paired := map[keyTexts]bool{}, 0
	for _, row := range was.Rows {
		old[keyTextsOf(row, k.partners)] = true
	}
	for _, row := range is.Rows {
		if old[keyTextsOf(row, k.columns)] {
			paired++
		}
	}
	return is.shareOf(paired)
}

// eachSubset visits each combination of some size that starts with chosen and goes on with elements of rest, in their order.
func eachSubset(chosen, rest []int, size int, visit func([]int)) {
	if len(chosen) == size {
		visit(chosen)
		return
	}
	for i, next := range rest {
		eachSubset(append(slices.Clip(chosen), next), rest[i+1:], size, visit)
	}
}

// keyLikeness is positive for a column that is named like a key, and negative for one that holds measures or has gaps.
func keyLikeness(v View) int {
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

type keyTexts [maxKeyColumns]string

func keyTextsOf(row []string, columns []int) (key keyTexts) {
	for i, at := range columns {
		key[i] = row[at]
	}
	return key
}

// tellsApart reports whether no two of the view's first rows have the same cells in some columns.
func (v View) tellsApart(columns []int) bool {
	seen := map[keyTexts]bool{}
	for _, row := range v.Rows[:min(len(v.Rows), keySampleRows)] {
		key := keyTextsOf(row, columns)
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
	for _, match := range ProposeUniqueKeys(views[0], views[1]) {
		choices = append(choices, diag.Quote(strings.Join(match.Together, ",")))
	}
	refusal := diag.Usagef("keys are needed, to tell which rows belong together")
	if !ShareColumns(in.Schema(), old.Schema()) {
		return refusal.Hintf("the two sides have no column of the same name, so rename some first")
	}
	if choices == nil {
		return refusal.Hintf("no %d columns that both sides have tell the rows apart; give more, or number the rows with a running step", maxKeyColumns)
	}
	return refusal.Hintf("going by the first rows, %s would do", diag.Either(choices))
}
