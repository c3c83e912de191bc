package local

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/width"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// keySeparator stands between the cells of a key.
const keySeparator = "\x1f"

// unmatchedKeys is some of the left keys that found no match: the lowest, since that does not depend on the order in which they came.
type unmatchedKeys struct {
	keys []string // sorted
	key  []byte
}

const mostUnmatchedKeys = 1000

// unmatchedKeysOf returns nil for a join that reads all its keys by value.
func unmatchedKeysOf(join *rel.Join) *unmatchedKeys {
	for _, side := range join.Inputs() {
		keyed, ok := side.(*rel.Keyed)
		byText := func(key rel.Key) bool { return key.As.Kind.IsText() || !key.As.Trusted() }
		if !ok || slices.ContainsFunc(keyed.Keys, byText) {
			return &unmatchedKeys{}
		}
	}
	return nil
}

func (s *unmatchedKeys) add(keys []records.Part, rows []int32) {
	for _, row := range rows {
		s.key = s.key[:0]
		for i := range keys {
			if i > 0 {
				s.key = append(s.key, keySeparator...)
			}
			s.key = append(s.key, keys[i].Text.Bytes(int(row))...)
		}
		if len(s.key) == 0 || len(s.keys) == mostUnmatchedKeys && string(s.key) >= s.keys[mostUnmatchedKeys-1] {
			continue
		}
		if at, known := slices.BinarySearch(s.keys, string(s.key)); !known {
			s.keys = slices.Insert(s.keys[:min(len(s.keys), mostUnmatchedKeys-1)], at, string(s.key))
		}
	}
}

// warnOfSpellings reads the right side again if some keys found no match, to see whether it spells them otherwise.
func (j *joining) warnOfSpellings() error {
	if j.unmatched == nil || len(j.unmatched.keys) == 0 {
		return nil
	}
	byLikeness := map[string]string{}
	for _, key := range j.unmatched.keys {
		var likeness []byte
		for cell := range strings.SplitSeq(key, keySeparator) {
			likeness = appendLikeness(likeness, []byte(cell))
		}
		byLikeness[string(likeness)] = key
	}
	left, right, err := j.findAlike(j.node, byLikeness)
	if err == nil && left != right {
		show := func(key string) string { return diag.Quote(strings.ReplaceAll(key, keySeparator, ", ")) }
		const reason = "some keys differ only in spelling and did not match, such as %s here and %s on the other side"
		hint := "cast or clean the key on both sides"
		if bytes.Equal(cells.AppendLoose(nil, []byte(left)), cells.AppendLoose(nil, []byte(right))) {
			hint = "give the key match: loose, or cast or clean it on both sides"
		}
		j.Log.Add(0, diag.Warnf(reason, show(left), show(right)).Hintf("%s", hint))
	}
	return err
}

// findAlike returns an unmatched left key and the first right key that differs from it only in spelling.
// The two are equal if there is no such pair.
func (r run) findAlike(join *rel.Join, unmatched map[string]string) (left, right string, err error) {
	keys := rel.NewProject(join.Right, join.Right.Schema().Refs(join.RightKeys))
	r.Log = r.Log.Fresh() // the first reading has logged its notes already
	r.uses = rel.Uses(keys, rel.UseCell)
	r.positions = false
	rows, err := r.open(keys)
	if err != nil {
		return "", "", err
	}
	type pair struct{ left, right string }
	err = engine.Drain(r.ctx, rows, func(b *engine.Batch, _ int, found *pair) error {
		var likeness []byte
		key := make([][]byte, len(b.Columns))
		for row := 0; row < b.Rows && found.left == found.right; row++ {
			likeness = likeness[:0]
			for i := range b.Columns {
				key[i] = b.Columns[i].Bytes(row)
				likeness = appendLikeness(likeness, key[i])
			}
			if leftKey, ok := unmatched[string(likeness)]; ok && len(key[0]) > 0 {
				*found = pair{leftKey, string(bytes.Join(key, []byte(keySeparator)))}
			}
		}
		return nil
	}, func(_ *engine.Batch, found *pair) error {
		left, right = found.left, found.right
		if left != right {
			return errFound
		}
		return nil
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return left, right, err
}

// appendLikeness appends what is left of a key's cell without its spelling: case, width,
// blanks around it, the zeros and marks of a number, and the way that a date is written.
func appendLikeness(out, cell []byte) []byte {
	text := cells.Trim(cell)
	if bytes.ContainsFunc(text, func(r rune) bool { return r > '~' }) {
		text = width.Fold.Bytes(text)
	}
	var number cells.Number
	var datetime cells.DateTime
	switch {
	case number.Parse(text, '.') && !number.Exponent:
		out = number.AppendShortest(out)
	case datetime.Parse(text) && datetime.Valid(rel.Plain):
		out = datetime.Wall(rel.Plain, time.UTC).AppendFormat(out, cells.TimestampLayout)
	default:
		out = append(out, bytes.ToLower(text)...)
	}
	return append(out, keySeparator...)
}
