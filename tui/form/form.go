// Package form edits a mapping of fields. Every form is made from a declaration, never by hand.
//
// A single value or a list of them is one line. A map or a list of records is a
// small table that always ends in a blank row, for adding one more.
package form

import (
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/spec"
)

// Form is the inputs for a record's fields.
type Form struct {
	// Complete offers ways to finish the text before the cursor. It may be nil.
	Complete Completer

	record   *spec.Field
	original *spec.Value
	parts    []*part
	focus    *cell
	top      int
}

// part is one field.
type part struct {
	path    []string
	field   *spec.Field
	columns []*spec.Field // of its rows; just the field itself unless it is a table
	rows    [][]*cell
	edited  bool // one that is not keeps its node, with layout and comments
}

type cell struct {
	*Input
	part  *part
	field *spec.Field
	// original is what the cell held at first, which one line of text may not show exactly.
	original *spec.Value
	initial  string
}

// New returns the form for a record, filled in from a mapping, which may be nil.
func New(record *spec.Field, values *spec.Value) *Form {
	f := &Form{record: record}
	f.fill(values)
	return f
}

func (f *Form) fill(values *spec.Value) {
	f.original, f.parts = values, nil
	f.addParts(f.record, values, nil)
	f.focus = f.parts[0].rows[0][0]
}

// Put gives a field another value. The focus stays in its field.
func (f *Form) Put(name string, value *spec.Value) {
	at, typing := slices.Index(f.parts, f.focus.part), f.focus
	f.fill(f.Values().With(name, value))
	if typing.part.path[0] == name {
		f.Focus(name)
	} else {
		f.parts[at], f.focus = typing.part, typing
	}
}

// Edited reports whether the user has typed in a field since it was filled in.
func (f *Form) Edited(name string) bool {
	return slices.ContainsFunc(f.parts, func(p *part) bool { return p.edited && p.path[0] == name })
}

// Lacks reports whether a required field is empty.
func (f *Form) Lacks() bool {
	return slices.ContainsFunc(f.parts, func(p *part) bool { return len(p.path) == 1 && p.field.Required && p.value() == nil })
}

// Value returns what the input in focus holds, or nil.
func (f *Form) Value() *spec.Value { return f.focus.value() }

// SetValue replaces what the input in focus holds.
func (f *Form) SetValue(value *spec.Value) {
	f.focus.hold(value)
	f.changed()
}

func (f *Form) addParts(record *spec.Field, values *spec.Value, path []string) {
	for i := range record.Fields {
		field := &record.Fields[i]
		value, p := values.Get(field.Name), &part{path: append(slices.Clone(path), field.Name), field: field}
		switch {
		case field.Shape == spec.RecordShape:
			f.addParts(field, value, p.path)
			continue
		case field.Shape == spec.MapShape:
			p.fillMap(value)
		case field.Shape == spec.ListShape && field.Item.Shape == spec.RecordShape:
			p.fillRecords(value)
		default:
			p.columns = []*spec.Field{field}
			p.addRow(value)
		}
		p.grow()
		f.parts = append(f.parts, p)
	}
}

func (p *part) fillMap(value *spec.Value) {
	key, item := &spec.Field{Name: "name"}, *p.field.Item
	item.Name = "value"
	if p.field.ColumnKeys {
		key.Name, key.Shape, item.Name = "column", spec.ColumnShape, "new name"
	} else if p.field.Name == "values" {
		key.Name, item.Name = "old", "new"
	} else if item.Shape == spec.JSONPathShape {
		item.Name = "path"
	}
	p.columns = []*spec.Field{key, &item}
	if !value.IsEmpty() && !value.IsMapping() {
		value = spec.Mapping("*", value)
	}
	for name, item := range value.Pairs() {
		p.addRow(spec.Scalar(name), item)
	}
}

func (p *part) fillRecords(value *spec.Value) {
	for i := range p.field.Item.Fields {
		p.columns = append(p.columns, &p.field.Item.Fields[i])
	}
	for _, item := range value.Items() {
		values := make([]*spec.Value, len(p.columns))
		for i, column := range p.columns {
			values[i] = item.Get(column.Name)
			if column.Short && item.IsScalar() {
				values[i] = item
			}
		}
		p.addRow(values...)
	}
}

func (p *part) isTable() bool { return p.columns[0] != p.field }

func (p *part) addRow(values ...*spec.Value) {
	row := make([]*cell, len(p.columns))
	for i, field := range p.columns {
		c := &cell{Input: NewInput(""), part: p, field: field}
		if i < len(values) {
			c.hold(values[i])
		}
		c.Placeholder, c.Choices, c.Hidden = field.Default, field.Choices, field.Shape == spec.SecretShape
		switch field.Shape {
		case spec.SourceShape:
			c.Placeholder = "type a path, or press enter to browse"
		case spec.BoolShape:
			c.Choices = []string{"true", "false"}
			if field.Default == "true" {
				c.Choices = []string{"false", "true"}
			}
		}
		row[i] = c
	}
	p.rows = append(p.rows, row)
}

func (c *cell) hold(value *spec.Value) {
	c.Set(toText(value, c.field))
	c.original, c.initial = value, c.Text()
}

func blank(row []*cell) bool {
	return !slices.ContainsFunc(row, func(c *cell) bool { return c.Text() != "" })
}

func (p *part) grow() {
	if p.isTable() && (len(p.rows) == 0 || !blank(p.rows[len(p.rows)-1])) {
		p.addRow()
	}
}

func (c *cell) value() *spec.Value {
	if c.Text() == c.initial && !c.original.IsEmpty() {
		return c.original
	}
	if c.field.Shape == spec.SourceShape {
		return redirected(c.original, c.Text())
	}
	return fromText(c.Text(), c.field)
}

func (p *part) value() *spec.Value {
	if !p.isTable() {
		return p.rows[0][0].value()
	}
	pairs, items := spec.Mapping(), []*spec.Value(nil)
	for _, row := range slices.DeleteFunc(slices.Clone(p.rows), blank) {
		if p.field.Shape == spec.ListShape {
			items = append(items, record(row))
		} else if key, value := row[0].value(), row[1].value(); key != nil && value != nil {
			pairs = pairs.With(key.Text(), value)
		}
	}
	if items != nil {
		return spec.Of(items)
	}
	if pairs.Len() > 0 {
		return pairs
	}
	return nil
}

func record(row []*cell) *spec.Value {
	item := spec.Mapping()
	for _, c := range row {
		item = item.With(c.field.Name, c.value())
	}
	if short := row[0].part.field.Item.ShortField(); short != nil && item.Len() == 1 && item.Get(short.Name) != nil {
		return item.Get(short.Name)
	}
	return item
}

// Values returns the mapping as it now stands.
func (f *Form) Values() *spec.Value {
	values := f.original.Without("")
	for _, p := range f.parts {
		if p.edited {
			values = withPath(values, p.path, p.value())
		}
	}
	if values.Line() > 0 { // it was read from a file, and keeps its writer's order
		return values
	}
	ordered := spec.Mapping()
	for _, name := range f.record.Names() {
		ordered = ordered.With(name, values.Get(name))
	}
	return ordered
}

func withPath(mapping *spec.Value, path []string, value *spec.Value) *spec.Value {
	if len(path) > 1 {
		value = withPath(mapping.Get(path[0]), path[1:], value)
		if value.Len() == 0 {
			value = nil
		}
	}
	return mapping.With(path[0], value)
}

// Update gives a key or pasted text to the input in focus, and reports whether a value changed.
func (f *Form) Update(msg tea.Msg) bool {
	if paste, ok := msg.(tea.PasteMsg); ok && f.focus.field.Shape == spec.ListShape {
		msg = tea.PasteMsg{Content: pastedList(paste.Content)}
	}
	return f.focus.Update(msg) && f.changed()
}

func (f *Form) changed() bool {
	f.focus.part.edited = true
	f.focus.part.grow()
	return true
}

// Field returns the declaration of the input in focus.
func (f *Form) Field() *spec.Field { return f.focus.field }

// Focus moves to the first input of the named field.
func (f *Form) Focus(name string) {
	for _, p := range f.parts {
		if p.path[0] == name {
			f.focus = p.rows[0][0]
			return
		}
	}
}

// Reveal is Focus, and scrolls the field to the top, so that its other inputs show too.
func (f *Form) Reveal(name string) {
	f.Focus(name)
	f.top = math.MaxInt32
}

func (f *Form) rows() (rows [][]*cell) {
	for _, p := range f.parts {
		rows = append(rows, p.rows...)
	}
	return rows
}

// Step moves the focus by some inputs, round the ends.
func (f *Form) Step(by int) {
	cells := slices.Concat(f.rows()...)
	f.focus = cells[(slices.Index(cells, f.focus)+by+len(cells))%len(cells)]
}

// StepRow moves the focus by some rows, round the ends.
func (f *Form) StepRow(by int) {
	rows := f.rows()
	at := slices.IndexFunc(rows, func(row []*cell) bool { return slices.Contains(row, f.focus) })
	next, column := rows[(at+by+len(rows))%len(rows)], 0
	if next[0].part == f.focus.part && !blank(next) {
		column = slices.Index(rows[at], f.focus)
	}
	f.focus = next[column]
}

// ClearRow empties the row in focus, which takes it out of a table.
func (f *Form) ClearRow() {
	for _, row := range f.focus.part.rows {
		if slices.Contains(row, f.focus) {
			for _, c := range row {
				c.Set("")
			}
		}
	}
	f.changed()
}
