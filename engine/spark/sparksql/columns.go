package sparksql

import (
	"slices"
	"sync"

	"decant/engine/sqlgen"
)

const nullText, nullBoolean = "CAST(NULL AS STRING)", "CAST(NULL AS BOOLEAN)"

// named returns the reading of a column whose SQL is known already.
func named(name string) func() string { return func() string { return name } }

func nullColumns(count int) []*sqlgen.Column {
	return slices.Repeat([]*sqlgen.Column{{Cell: named(nullText)}}, count)
}

func quotedOf(column *sqlgen.Column) string {
	if column.Quoted == nil {
		return nullBoolean
	}
	return column.Quoted()
}

// merge returns one column that stacks several, as a union or an unpivot does. A nil column gives nulls.
// table holds a select list for each of from, and names the names of its items. merge adds to both.
func (s *spark) merge(from []*sqlgen.Column, table [][]string, names *[]string) *sqlgen.Column {
	add := func(reading func(*sqlgen.Column) string) func() string {
		for i, column := range from {
			if column == nil {
				column = nullColumns(1)[0]
			}
			table[i] = append(table[i], reading(column))
		}
		name := s.NewName("c")
		*names = append(*names, name)
		return named(name)
	}
	merged := &sqlgen.Column{Cell: add(func(c *sqlgen.Column) string { return text(c.Cell()) })}
	if slices.ContainsFunc(from, func(c *sqlgen.Column) bool { return c != nil && c.Quoted != nil }) {
		merged.Quoted = add(quotedOf)
	}
	return merged
}

// changed returns a column that has another cell where a condition holds.
func (s *spark) changed(c *sqlgen.CTE, from *sqlgen.Column, where, cell string) *sqlgen.Column {
	column := &sqlgen.Column{Cell: named(s.Add(c, "if("+where+", "+cell+", "+from.Cell()+")"))}
	if from.Quoted != nil {
		column.Quoted = sync.OnceValue(func() string { return s.Add(c, "if("+where+", NULL, "+from.Quoted()+")") })
	}
	return column
}

// carried returns the column for the cells of from, once they have been passed through an
// aggregate or a window under the given name. through does the same to the values.
func carried(name string, from *sqlgen.Column, through func(value string) string) *sqlgen.Column {
	column := &sqlgen.Column{Cell: func() string { return name }}
	if from.Value != nil {
		column.Value = sync.OnceValue(func() string { return through(from.Value()) })
	}
	if from.Quoted != nil {
		column.Quoted = sync.OnceValue(func() string { return through(from.Quoted()) })
	}
	return column
}
