package local

import (
	"bytes"
	"errors"
	"strings"
	"time"

	"golang.org/x/text/width"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

var errFound = errors.New("what was looked for is found")

// warnOfSpellings reads the right side of a join again if some keys found no match, to see whether it spells them otherwise.
func (c *crossing) warnOfSpellings() error {
	for _, join := range c.joins {
		strays := map[string]string{} // by likeness
		for _, key := range join.strays() {
			var likeness []byte
			for cell := range strings.SplitSeq(key, rel.KeySeparator) {
				likeness = appendLikeness(likeness, []byte(cell))
			}
			strays[string(likeness)] = key
		}
		if len(strays) == 0 {
			continue
		}
		left, right, err := c.findAlike(join.Join, strays)
		if err != nil {
			return err
		}
		if left != right {
			show := func(key string) string { return diag.Quote(strings.ReplaceAll(key, rel.KeySeparator, ", ")) }
			const reason = "some keys differ only in spelling and did not match, such as %s here and %s on the other side"
			warning := diag.Warnf(reason, show(left), show(right)).Hintf("cast or clean the keys on both sides")
			c.Log.For(stepOf(c.node, join.Join, c.Log.Step())).Add(0, warning)
		}
	}
	return nil
}

// findAlike returns an unmatched left key and the first right key that differs from it only in spelling.
// The two are equal if there is no such pair.
func (r run) findAlike(join *rel.Join, strays map[string]string) (left, right string, err error) {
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
			if stray, ok := strays[string(likeness)]; ok && len(key[0]) > 0 {
				*found = pair{stray, string(bytes.Join(key, []byte(rel.KeySeparator)))}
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
	return append(out, rel.KeySeparator...)
}

func (j *countedJoin) strays() []string {
	_, keys := j.tallies[sqlgen.StrayedRows].Result()
	return keys
}
