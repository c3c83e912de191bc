package steps

import (
	"cmp"
	"slices"

	"github.com/agnivade/levenshtein"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Trial is a join with a low threshold, which finds the doubtful pairs of a similar join for its form.
type Trial struct {
	// Fields is the trial's own join. It stays the same while the user moves the threshold, so that needs no new trial.
	Fields *spec.Value
	// Least is the user's threshold, out of rel.FullScore, or 0 while the form holds no valid one.
	Least int

	left string
}

// DoubtfulPair is a text and the closest one of the other side, which is not the same.
type DoubtfulPair struct {
	Left, Right string
	Score       int // out of rel.FullScore
}

// TrialOf returns the trial for a join's fields, and whether that has a similar key.
func TrialOf(fields *spec.Value) (_ Trial, ok bool) {
	keys := slices.Clone(fields.Get("keys").Items())
	at := slices.IndexFunc(keys, func(key *spec.Value) bool { return key.Get("match").Text() == matchSimilar })
	if at < 0 {
		return Trial{}, false
	}
	key := keys[at]
	least, _ := leastScore(key.Get("similarity").Text()) // the preview tells of a fault
	if least == 0 || least >= rel.FullScore/2 {
		keys[at] = key.Without("similarity").With("similarity", spec.Scalar("0.5"))
	}
	left := key.Get("left").Text()
	return Trial{Least: least, left: left, Fields: spec.Mapping(
		"with", fields.Get("with"), "keys", keys, "kind", string(rel.InnerJoin), "columns", []string{cmp.Or(key.Get("right").Text(), left)},
	)}, true
}

// Pairs returns the different doubtful pairs among the trial's rows, the highest score first.
func (t Trial) Pairs(result View) (pairs []DoubtfulPair) {
	left := max(result.Columns.Index(t.left), result.Columns.Alike(t.left))
	if left < 0 {
		return nil
	}
	loose := func(text string) string { return string(cells.AppendLoose(nil, []byte(text))) }
	for _, row := range result.Rows {
		pair := DoubtfulPair{Left: row[left], Right: row[len(row)-1]}
		if a, b := loose(pair.Left), loose(pair.Right); a != b {
			pair.Score = cells.MeasureName(a).Score(levenshtein.ComputeDistance(a, b), cells.MeasureName(b))
			pairs = append(pairs, pair)
		}
	}
	slices.SortFunc(pairs, func(a, b DoubtfulPair) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Left, b.Left), cmp.Compare(a.Right, b.Right))
	})
	return slices.Compact(pairs)
}
