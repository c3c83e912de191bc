package form

import (
	"slices"
	"strings"

	"decant/engine/spec"
)

// builder is a table of column, test and value below a condition's formula. Each follows the other, and only the formula is saved.
type builder struct {
	formula, table *part
	// typed is a formula that the table cannot show. The table's rows are added to it.
	typed string
}

type builderRow struct {
	Column spec.Column `help:"The column to test; a row has to pass every test"`
	Test   testName    `default:"is" help:"How its cells are tested"`
	Value  string      `tells:"column" help:"With no quotes. For is one of: a, b, c. For between: 1 and 9"`
}

func newBuilder(formula *part) *builder {
	field := &spec.Field{Shape: spec.ListShape, Item: spec.Describe(&builderRow{}), Form: spec.Form{Label: "or build it"}}
	b := &builder{formula: formula, table: &part{form: formula.form, path: formula.path, field: field, folded: formula.folded}}
	b.read()
	return b
}

// builds reports whether a part is a builder's table.
func (f *Form) builds(p *part) bool {
	return slices.ContainsFunc(f.builders, func(b *builder) bool { return b.table == p })
}

// follow brings the formula or the table up to date, if the other is the part that has changed.
func (b *builder) follow(changed *part) {
	switch changed {
	case b.formula:
		b.read()
	case b.table:
		b.table.edited = false
		b.write()
	}
}

func (b *builder) read() {
	b.typed = b.formula.rows[0][0].Text()
	var rows []*spec.Value
	for _, c := range readComparisons(b.typed, b.table.form.columns()) {
		row := spec.Mapping("column", spec.Plain(c.column.Name), "test", c.test.name)
		if c.test.operands != none {
			row = row.With("value", spec.Scalar(c.value))
		}
		rows, b.typed = append(rows, row), ""
	}
	b.table.fill(spec.Of(rows))
}

func (b *builder) write() {
	formula := b.formula.rows[0][0]
	if formula.proposed {
		b.typed, formula.proposed = "", false
	}
	var terms []string
	if strings.TrimSpace(b.typed) != "" {
		terms = append(terms, b.typed)
	}
	for _, row := range b.table.rows {
		if c, lacking := b.comparison(row); lacking == nil {
			terms = append(terms, c.formula())
		}
	}
	if terms == nil && b.unfinished() != nil { // The grid keeps its rows until there is a test to show.
		return
	}
	formula.Set(allOf(terms))
	b.formula.edited = true
}

// comparison returns what a row says, or else the cell that keeps it from saying anything.
func (b *builder) comparison(row []*cell) (c comparison, lacking *cell) {
	column, test, value := row[0], row[1], row[2]
	columns := b.table.form.columns()
	at := slices.IndexFunc(columns.Names(), func(name string) bool { return spec.Plain(name) == column.Text() })
	if at < 0 {
		return c, column
	}
	c.column, c.test = columns[at], findTest(test.textOrDefault())
	if c.test == nil {
		return c, test
	}
	c.value = value.value().Text()
	if c.test.operands == one && !filled(value) || !c.complete() {
		return c, value
	}
	return c, nil
}

// unfinished returns the cell that a row which has been begun still needs, or nil.
func (b *builder) unfinished() *cell {
	for _, row := range b.table.rows {
		if _, lacking := b.comparison(row); lacking != nil && !blank(row) {
			return lacking
		}
	}
	return nil
}
