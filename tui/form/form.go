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
	// narrow, if set, returns the fields that apply given some values. applying is its last answer.
	narrow   func(values *spec.Value) *spec.Field
	applying *spec.Field

	window window
}

// New returns the form for a record, filled in from a mapping, which may be nil.
func New(record *spec.Field, values *spec.Value) *Form { return NewNarrowed(record, values, nil) }

// NewNarrowed is New for a record whose fields do not all apply at once. After each change, narrow returns those that do.
// Any other is hidden, unless it holds text or has the focus.
func NewNarrowed(record *spec.Field, values *spec.Value, narrow func(values *spec.Value) *spec.Field) *Form {
	f := &Form{record: record, narrow: narrow, applying: record}
	f.fill(values)
	return f
}

func (f *Form) fill(values *spec.Value) {
	f.original = values
	f.parts = nil
	f.addParts(f.record, values, nil)
	f.focus = f.parts[0].rows[0][0]
	f.findApplying()
}

func (f *Form) findApplying() {
	if f.narrow != nil {
		f.applying = f.narrow(f.Values())
	}
}

// shownParts returns the parts that are not hidden.
func (f *Form) shownParts() []*part {
	return slices.DeleteFunc(slices.Clone(f.parts), func(p *part) bool {
		return f.applying.Field(p.path[0]) == nil && p != f.focus.part && blank(slices.Concat(p.rows...))
	})
}

// Put gives a field another value. The focus stays in its field.
func (f *Form) Put(name string, value *spec.Value) {
	typing := f.focus
	at := slices.Index(f.parts, typing.part)
	f.fill(f.Values().With(name, value))
	if typing.part.path[0] == name {
		f.Focus(name)
		return
	}
	f.parts[at] = typing.part
	f.focus = typing
}

// Edited reports whether the user has typed in a field since it was filled in.
func (f *Form) Edited(name string) bool {
	return slices.ContainsFunc(f.parts, func(p *part) bool { return p.edited && p.path[0] == name })
}

// Incomplete reports whether a required field is empty.
func (f *Form) Incomplete() bool {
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
		value := values.Get(field.Name)
		p := &part{path: append(slices.Clone(path), field.Name), field: field}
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

// Values returns the mapping as it now stands.
func (f *Form) Values() *spec.Value {
	values := f.original.Without("")
	for _, p := range f.parts {
		if p.edited {
			values = withPath(values, p.path, p.value())
		}
	}
	if values.Line() > 0 { // It was read from a file, and keeps its writer's order.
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
	if !f.focus.Update(msg) {
		return false
	}
	f.changed()
	return true
}

func (f *Form) changed() {
	f.focus.part.edited = true
	f.focus.part.grow()
	f.findApplying()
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
	f.window.top = math.MaxInt32
}

func (f *Form) rows() (rows [][]*cell) {
	for _, p := range f.shownParts() {
		rows = append(rows, p.rows...)
	}
	return rows
}

// Step moves the focus by some inputs, round the ends.
func (f *Form) Step(by int) {
	f.focus.word = ""
	cells := slices.Concat(f.rows()...)
	f.focus = cells[(slices.Index(cells, f.focus)+by+len(cells))%len(cells)]
}

// StepRow moves the focus by some rows, round the ends.
func (f *Form) StepRow(by int) {
	f.focus.word = ""
	rows := f.rows()
	at := slices.IndexFunc(rows, func(row []*cell) bool { return slices.Contains(row, f.focus) })
	next := rows[(at+by+len(rows))%len(rows)]
	column := 0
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
