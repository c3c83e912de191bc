package local

import (
	"bytes"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// comparedColumn tells whether a column's new cell is the same as its old one.
type comparedColumn struct {
	index    int
	name     []byte
	is, was  cells.Keyer
	exact    bool
	booleans bool
	json     bool
	// emptyIsNull says that the column holds no text, so that empty text is only another way to write no value.
	emptyIsNull bool
	// readAlike says that one text is one value on both sides, which 1,234 and 01/02/2025 need not be.
	readAlike bool
}

func newComparedColumn(compared rel.Compared, name string, exact bool, zone *time.Location) comparedColumn {
	is, was := compared.NewAs, compared.OldAs
	return comparedColumn{
		index: compared.Column, name: []byte(name),
		is: cells.NewKeyer(is, rel.Matching, zone), was: cells.NewKeyer(was, rel.Matching, zone),
		exact: exact, booleans: is.Kind == rel.Boolean || was.Kind == rel.Boolean, json: is.Kind == rel.JSON,
		emptyIsNull: !is.Kind.IsText(),
		readAlike:   is == was || !rel.Unify(is, was).Doubtful(),
	}
}

// markUnlike marks the pairs whose cells need a closer look. Most are the same bytes, and need none.
func (c *comparedColumn) markUnlike(b *engine.Batch, rows []int32, old *engine.Batch, unlike []bool) {
	is, was := &b.Columns[c.index], &old.Columns[c.index]
	for i, row := range rows {
		a, b := is.Cells[row], was.Cells[i]
		if !c.readAlike || a.IsNull() != b.IsNull() || !bytes.Equal(a.In(is.Data), b.In(was.Data)) {
			unlike[i] = true
		}
	}
}

func (c *comparedColumn) same(is, was []byte) bool {
	switch {
	case c.readAlike && bytes.Equal(is, was):
		return true
	case c.exact:
		return false
	case c.booleans:
		a, isBool := booleanOf(is)
		b, wasBool := booleanOf(was)
		return isBool && wasBool && a == b
	case c.json:
		return bytes.Equal(normalJSON(is), normalJSON(was))
	}
	return bytes.Equal(c.is.Key(is), c.was.Key(was))
}

// normalJSON leaves out a value's spaces and sorts its members, as MySQL and PostgreSQL keep neither as they were given.
func normalJSON(cell []byte) []byte {
	normal, err := jsontext.AppendFormat(nil, cell, jsontext.ReorderRawObjects(true))
	if err != nil {
		return cell
	}
	return normal
}

func booleanOf(cell []byte) (value, ok bool) {
	text := cells.Trim(cell)
	if string(text) == "0" || string(text) == "1" {
		return text[0] == '1', true
	}
	return cells.ParseBool(text)
}
