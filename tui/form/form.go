// Package form edits a mapping of fields. Every form is made from a declaration, never by hand.
//
// A single value or a list of them is one input. A map or a list of records is a
// small table that always ends in a blank row, for adding one more.
package form

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/rel"
	"decant/engine/spec"
)

// Form is the inputs for a record's fields.
type Form struct {
	// Complete offers ways to finish a path. It may be nil.
	Complete Completer
	// OtherColumns holds those of the step's other side, once they are known.
	OtherColumns rel.Schema

	record   *spec.Field
	original *spec.Value
	parts    []*part
	builders []*builder
	focus    *cell
	unfolded bool
	// columns returns those that the fields can name.
	columns func() rel.Schema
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
	f := &Form{record: record, original: values, narrow: narrow, applying: record, columns: func() rel.Schema { return nil }}
	f.addParts(record, nil, false)
	isFolded := func(p *part) bool { return p.folded }
	isOpen := func(p *part) bool { return !p.folded }
	f.parts = append(slices.DeleteFunc(slices.Clone(f.parts), isFolded), slices.DeleteFunc(f.parts, isOpen)...)
	f.focus = f.parts[0].rows[0][0]
	f.findApplying()
	return f
}

func (f *Form) addParts(record *spec.Field, path []string, folded bool) {
	for i := range record.Fields {
		field := &record.Fields[i]
		p := &part{form: f, path: append(slices.Clone(path), field.Name), field: field}
		value := valueAt(f.original, p.path)
		p.folded = (folded || field.Form.More) && value.IsEmpty()
		if field.Shape == spec.RecordShape {
			f.addParts(field, p.path, p.folded)
			continue
		}
		p.fill(value)
		f.parts = append(f.parts, p)
	}
}

func valueAt(mapping *spec.Value, path []string) *spec.Value {
	for _, name := range path {
		mapping = mapping.Get(name)
	}
	return mapping
}

// UseColumns tells the form where to find the columns that it lists, completes and builds conditions on.
func (f *Form) UseColumns(columns func() rel.Schema) {
	f.columns = columns
	for _, p := range slices.Clone(f.parts) {
		if list, ok := p.rows[0][0].control.(*checklist); ok {
			list.showTicked()
		}
		if p.field.Form.Condition {
			b := newBuilder(p)
			f.builders = append(f.builders, b)
			f.parts = slices.Insert(f.parts, slices.Index(f.parts, p)+1, b.table)
		}
	}
}

// Propose says that the form's values are only proposed, so that typing in an input replaces what it holds.
func (f *Form) Propose() {
	for _, p := range f.parts {
		p.propose()
	}
}

func (f *Form) findApplying() {
	if f.narrow != nil {
		f.applying = f.narrow(f.Values())
	}
}

// Put proposes another value for a field. The focus stays in its field.
func (f *Form) Put(name string, value *spec.Value) {
	f.original = f.Values().With(name, value)
	for _, p := range f.parts {
		if p.path[0] == name {
			p.fill(valueAt(f.original, p.path))
			p.propose()
		}
	}
	if f.focus.part.path[0] == name {
		f.Focus(name)
	}
	f.findApplying()
}

// Edited reports whether the user has typed in a field since it was filled in.
func (f *Form) Edited(name string) bool {
	return slices.ContainsFunc(f.parts, func(p *part) bool { return p.edited && p.path[0] == name })
}

// Incomplete reports whether a required field is empty.
func (f *Form) Incomplete() bool { return slices.ContainsFunc(f.parts, missing) }

func missing(p *part) bool { return len(p.path) == 1 && p.field.Required && p.value() == nil }

// Value returns what the input in focus holds, or nil.
func (f *Form) Value() *spec.Value { return f.focus.value() }

// SetValue replaces what the input in focus holds.
func (f *Form) SetValue(value *spec.Value) {
	f.focus.hold(value)
	f.changed()
}

// Text returns the text of the input in focus.
func (f *Form) Text() string { return f.focus.Text() }

// SetText replaces the text of the input in focus.
func (f *Form) SetText(text string) {
	f.focus.Set(text)
	f.focus.proposed = false
	f.changed()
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

// Get returns what a field of one input holds. Unlike Values it asks no other input, so a list of columns may depend on it.
func (f *Form) Get(name string) *spec.Value {
	if at := slices.IndexFunc(f.parts, func(p *part) bool { return p.edited && p.path[0] == name }); at >= 0 {
		return f.parts[at].value()
	}
	return f.original.Get(name)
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
	if !f.focus.take(msg) {
		return false
	}
	f.changed()
	return true
}

// MoveOption moves through the list of the input in focus, and reports whether a value changed.
func (f *Form) MoveOption(by int) bool {
	before := f.focus.Text()
	f.focus.proposed = false
	f.focus.control.(lister).move(by)
	if f.focus.Text() == before {
		return false
	}
	f.changed()
	return true
}

func (f *Form) changed() {
	p := f.focus.part
	p.edited = true
	f.dropStaleProposals()
	p.grow()
	for _, b := range f.builders {
		b.follow(p)
	}
	f.findApplying()
}

// dropStaleProposals empties the proposals beside the input in focus that went with what it held.
func (f *Form) dropStaleProposals() {
	var beside []*cell
	for _, p := range f.parts {
		for _, row := range p.rows {
			if slices.Contains(row, f.focus) || !p.isTable() && !f.focus.part.isTable() {
				beside = append(beside, row...)
			}
		}
	}
	for _, c := range beside {
		if c.proposed && slices.Contains(c.field.Form.Tells, f.focus.field.Name) {
			c.hold(nil)
			c.part.edited = true
		}
	}
}

// Field returns the declaration of the input in focus.
func (f *Form) Field() *spec.Field { return f.focus.field }

// Control is the way in which an input is edited.
type Control int

// The controls.
const (
	Line      Control = iota // One line of text.
	Paragraph                // Text that wraps.
	Picker                   // One option of a list.
	Checklist                // Several options of a list.
)

// Control returns the way in which the input in focus is edited.
func (f *Form) Control() Control {
	switch f.focus.control.(type) {
	case *paragraph:
		return Paragraph
	case *picker:
		return Picker
	case *checklist:
		return Checklist
	}
	return Line
}

// ClearRow empties the row in focus, which takes it out of a table.
func (f *Form) ClearRow() {
	for _, row := range f.focus.part.rows {
		if slices.Contains(row, f.focus) {
			for _, c := range row {
				c.Set("")
				c.proposed = false
			}
		}
	}
	f.changed()
}
