package parquet

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats"
)

// rowNumber is DuckDB's name for a row's place in the file, from 0. A column of that name hides it.
const rowNumber = "file_row_number"

// filtered implements formats.Table.Filtered. DuckDB skips the row groups whose statistics rule a condition out.
func (f *table) filtered(c engine.Condition) (_ formats.Rows, how engine.Filtering) {
	where, _ := f.whereSQL(c, columnSQL)
	if where == "" || slices.ContainsFunc(f.stored, func(column storedColumn) bool { return strings.EqualFold(column.name, rowNumber) }) {
		return nil, how
	}
	how.Test, how.Exact = f.whereSQL(c, func(column int) string { return dialect.Identifier(f.columns[column].Name) })
	return func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
		return f.rowsWhere(ctx, file, pass, uses, where)
	}, how
}

// whereSQL returns a test that keeps the rows which meet a condition, and those with an invalid value in any of its columns.
// It returns nothing if it cannot. exact says that those columns can hold no invalid value.
func (f *table) whereSQL(c engine.Condition, name func(column int) string) (where string, exact bool) {
	var times []int
	var write func(c engine.Condition) string
	write = func(c engine.Condition) string {
		if c.Parts == nil {
			if c.As.IsTime() && !slices.Contains(times, c.Column) {
				times = append(times, c.Column)
			}
			return f.testSQL(c, name)
		}
		parts := make([]string, len(c.Parts))
		for i, part := range c.Parts {
			parts[i] = write(part)
		}
		if slices.Contains(parts, "") {
			return ""
		}
		return "(" + strings.Join(parts, " "+string(c.Test)+" ") + ")"
	}
	where = write(c)
	if where == "" {
		return "", false
	}
	for _, column := range times {
		where += fmt.Sprintf(" OR %[1]s < '0001-01-01' OR %[1]s >= '10000-01-01'", name(column))
	}
	return where, times == nil
}

func (f *table) testSQL(c engine.Condition, name func(column int) string) string {
	if c.Column >= len(f.columns) || c.As != f.columns[c.Column].Type.Kind {
		return ""
	}
	constant := f.stored[c.Column].constantWriter()
	if constant == nil {
		return ""
	}
	values := make([]string, len(c.Values))
	for i, value := range c.Values {
		values[i] = constant(value)
	}
	if slices.Contains(values, "") {
		return ""
	}
	switch column, list := name(c.Column), strings.Join(values, ", "); c.Test {
	case engine.StartsWith:
		return "starts_with(" + column + ", " + list + ")"
	case engine.Contains:
		return "contains(" + column + ", " + list + ")"
	case engine.OneOf, engine.NoneOf:
		return column + " " + string(c.Test) + " (" + list + ")"
	default:
		return strings.TrimSpace(column + " " + string(c.Test) + " " + list)
	}
}

// constantWriter returns what writes a constant to compare the column with, or nothing for one that DuckDB might round.
// It is nil unless DuckDB compares the column's values as their cells compare.
func (c storedColumn) constantWriter() func(value string) string {
	keptIf := func(exact bool, sql string) string {
		if exact {
			return sql
		}
		return ""
	}
	switch name, sizes := splitType(c.sqlType); strings.TrimPrefix(name, "U") {
	case "VARCHAR", "TIMESTAMP":
		return dialect.Text
	case "DATE":
		return func(value string) string { return keptIf(len(value) == len(cells.DateLayout), dialect.Text(value)) }
	case "TINYINT", "SMALLINT", "INTEGER", "BIGINT":
		return func(value string) string {
			_, err := strconv.ParseInt(value, 10, 64)
			return keptIf(err == nil, value)
		}
	case "DECIMAL":
		scale, _ := strconv.Atoi(sizes[1])
		return func(value string) string {
			whole, fraction, _ := strings.Cut(strings.TrimLeft(value, "-0"), ".")
			return keptIf(len(whole) <= c.digits-scale && len(fraction) <= scale, "CAST("+dialect.Text(value)+" AS "+c.sqlType+")")
		}
	}
	return nil
}
