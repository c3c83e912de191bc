package form

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/spec"
)

// part is one field.
type part struct {
	form    *Form
	path    []string
	field   *spec.Field
	columns []*spec.Field // The columns of its rows. Unless it is a table, that is just the field itself.
	rows    [][]*cell
	edited  bool // A part that is not edited keeps its value, with its layout and comments.
	folded  bool // It shows only once the form is unfolded.
}

// fill gives the part the rows for a value.
func (p *part) fill(value *spec.Value) {
	p.columns, p.rows, p.edited = nil, nil, false
	switch {
	case p.field.Shape == spec.MapShape:
		p.fillMap(value)
	case p.field.Shape == spec.ListShape && p.field.Item.Shape == spec.RecordShape:
		p.fillRecords(value)
	default:
		p.columns = []*spec.Field{p.field}
		p.addRow(value)
	}
	p.grow()
}

func (p *part) fillMap(value *spec.Value) {
	key, item := &spec.Field{Name: "name"}, *p.field.Item
	item.Name = "value"
	switch {
	case p.field.ColumnKeys:
		key.Name, item.Name = "column", "new name"
		key.Shape = spec.ColumnShape
	case p.field.Name == "values":
		key.Name, item.Name = "old", "new"
	case item.Shape == spec.JSONPathShape:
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
		row[i] = &cell{control: p.form.newControl(field), part: p, field: field}
		if i < len(values) {
			row[i].hold(values[i])
		}
	}
	p.rows = append(p.rows, row)
}

func (p *part) grow() {
	if p.isTable() && (len(p.rows) == 0 || !blank(p.rows[len(p.rows)-1])) {
		p.addRow()
	}
}

func (p *part) isBlank() bool {
	return !slices.ContainsFunc(p.rows, func(row []*cell) bool { return !blank(row) })
}

// propose marks what the part holds as a proposal.
func (p *part) propose() {
	for _, c := range slices.Concat(p.rows...) {
		c.proposed = filled(c)
	}
}

func (p *part) label() string {
	return cmp.Or(p.field.Form.Label, spec.InWords(strings.Join(p.path, " ")))
}

func columnLabel(column *spec.Field) string {
	return cmp.Or(column.Form.Label, spec.InWords(column.Name))
}

func (p *part) value() *spec.Value {
	if !p.isTable() {
		return p.rows[0][0].value()
	}
	pairs := spec.Mapping()
	var items []*spec.Value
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
