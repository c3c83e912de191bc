package extract

import (
	"bytes"
	"cmp"
	"slices"

	"decant/engine"
	"decant/engine/rel"
)

// Document is one JSON value in memory, for looking single values up.
type Document struct{ tape tape }

// ParseDocument checks that text is one JSON value. The document refers to text.
func ParseDocument(text []byte) (*Document, error) {
	d := &Document{}
	return d, d.tape.parseAll(text)
}

// Value is a string's content, or any other value's JSON text. Null and a missing value are both of form Null.
type Value struct {
	Text  string
	Form  engine.Form
	Found bool
}

// Value returns the first match of a path that is not null.
func (d *Document) Value(path string) (value Value, err error) {
	plan, err := Compile(rel.Paths{Fields: []string{path}})
	if err != nil {
		return value, err
	}
	run := plan.Start(engine.NewLog(new(engine.Origins)))
	w := run.walker(func(full *engine.Builder) error {
		return full.Morsel()(func(b *engine.Batch) error {
			column := b.Columns[0]
			row := slices.IndexFunc(column.Cells, func(c engine.Cell) bool { return !c.IsNull() })
			if row >= 0 && value.Form == engine.Null {
				value.Text, value.Form = string(column.Bytes(row)), column.Cells[row].Form()
			}
			return nil
		})
	})
	w.positionOf = func(node) engine.Position { return 0 }
	err = cmp.Or(w.document(node{tape: &d.tape}), w.finish())
	value.Found = run.matched[0].Load()
	return value, err
}

// Len returns the number of members of an array or object, and whether the value is one.
func (v Value) Len() (int, bool) {
	var t tape
	if v.Form != engine.Literal || t.parseAll([]byte(v.Text)) != nil || !(node{tape: &t}).isContainer() {
		return 0, false
	}
	count, _ := node{tape: &t}.length() // only reading a large value can fail
	return count, true
}

// Outline returns what the document holds outside its lists.
func (d *Document) Outline() (*Outline, error) {
	outline := &Outline{}
	return outline, outline.add(node{tape: &d.tape}, false)
}

// Compact returns the document's text on one line.
func (d *Document) Compact() []byte { return appendCompact(nil, bytes.TrimSpace(d.tape.data)) }
