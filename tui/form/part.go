package form

import (
	"slices"

	"decant/engine/spec"
)

// part is one field.
type part struct {
	path    []string
	field   *spec.Field
	columns []*spec.Field // The columns of its rows. Unless it is a table, that is just the field itself.
	rows    [][]*cell
	edited  bool // A part that is not edited keeps its value, with its layout and comments.
}

// cell is one input of a part.
type cell struct {
	*Input
	part  *part
	field *spec.Field
	// original is what the cell held at first, which one line of text may not show exactly.
	original *spec.Value
	initial  string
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
		c := &cell{Input: NewInput(""), part: p, field: field}
		if i < len(values) {
			c.hold(values[i])
		}
		c.Placeholder = field.Default
		c.Choices = field.Choices
		c.Hidden = field.Shape == spec.SecretShape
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
