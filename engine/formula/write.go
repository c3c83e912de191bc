package formula

import (
	"slices"
	"strings"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/sqlgen"
	"decant/internal/lazy"
)

var bareName = lazy.Regexp(`^[\p{L}_][\p{L}\p{N}_]*$`)

// reserved are the words that DuckDB does not take as a column's name without quotes.
var reserved = strings.Fields(`
	all analyse analyze and anti any array as asc asof asymmetric at authorization binary both by case cast check collate
	collation column columns concurrently constraint create cross default deferrable desc describe distinct do else end
	except false fetch for foreign freeze from full generated glob group having ilike in initially inner intersect into is
	isnull join lambda lateral leading left like limit map natural not notnull null offset on only or order outer overlaps
	pivot pivot_longer pivot_wider placing positional primary qualify references returning right select semi show similar
	some struct summarize symmetric table tablesample then to trailing true try_cast tuple union unique unpack unpivot
	using variadic verbose when where window with`)

// Name returns how a formula in a recipe refers to a column.
func Name(column string) string {
	if bareName().MatchString(column) && !slices.Contains(reserved, strings.ToLower(column)) {
		return column
	}
	return spec.Plain(sqlgen.DuckDB{}.Identifier(column))
}

// Text returns how a formula in a recipe writes text.
func Text(text string) string { return spec.Plain(sqlgen.DuckDB{}.Text(text)) }

// Equals returns the condition that a column has the value of the given cell. Empty text stands for null.
func Equals(column rel.Column, cell string) string {
	if cell == "" {
		return Name(column.Name) + " is null"
	}
	return Name(column.Name) + " = " + cellLiteral(column, cell)
}

// OneOf returns the condition that a column holds one of some cells or, without keep, none of them. Null counts as a cell.
func OneOf(column rel.Column, choices []spec.Cell, keep bool) string {
	name := Name(column.Name)
	// Cells are compared as text if the column may hold invalid values, or if 1,500 could be read in two ways.
	asText := !column.Type.Trusted() || column.Type.Spelling == rel.DecimalComma
	var values []string
	null := false
	for _, cell := range choices {
		switch {
		case cell.Null:
			null = true
		case asText:
			values = append(values, Text(cell.Text))
		default:
			values = append(values, cellLiteral(column, cell.Text))
		}
	}
	operators := [...]string{" is null", " = ", " in "}
	if !keep {
		operators = [...]string{" is not null", " <> ", " not in "}
	}
	test := name
	if asText {
		test = "cast(" + name + " as text)"
	}
	switch len(values) {
	case 0:
		return name + operators[0]
	case 1:
		test += operators[1] + values[0]
	default:
		test += operators[2] + "(" + strings.Join(values, ", ") + ")"
	}
	if null == keep {
		return test + " or " + name + " is null"
	}
	return test
}

// Between returns the condition that a column lies between two plain values or, without keep, that it does not, as null does not.
// One of the two may be empty, for a range that is open there.
func Between(column rel.Column, least, most string, keep bool) string {
	name := Name(column.Name)
	value := func(plain string) string {
		if column.Type.Kind.IsNumber() {
			return plain
		}
		return Text(plain)
	}
	inside, outside := " between "+value(least)+" and "+value(most), " not between "+value(least)+" and "+value(most)
	if least == "" {
		inside, outside = " <= "+value(most), " > "+value(most)
	} else if most == "" {
		inside, outside = " >= "+value(least), " < "+value(least)
	}
	if keep {
		return name + inside
	}
	return name + outside + " or " + name + " is null"
}

// cellLiteral returns how a formula in a recipe writes a cell of a column: bare if it is a plain number, and otherwise as text.
func cellLiteral(column rel.Column, cell string) string {
	_, isNumber := numberLiteral(cell)
	if isNumber && column.Type.Kind.IsNumber() && column.Type.Trusted() && column.Type.Spelling == rel.Plain && !column.Type.Amounts {
		return cell
	}
	return Text(cell)
}

// Bound returns how a formula in a recipe writes a value that a column is compared with. The value may be spelt
// plainly, or as the column spells its own, as in $1,200 or 31/12/2025. One that is neither is written as text.
func Bound(column rel.Column, value string) string {
	t, trimmed := column.Type, cells.Trim([]byte(value))
	for _, mark := range []byte{cells.DecimalMark(t.Spelling), '.'} {
		var number cells.Number
		if _, ok := number.ParseAmount(trimmed, mark); ok && t.Kind.IsNumber() {
			return string(number.AppendPlain(nil))
		}
	}
	var read cells.DateTime
	reader := cells.NewReader(t, time.UTC)
	if _, isPlain := literalOf(value, t.Kind); isPlain || !t.Kind.IsTime() || !reader.ParseTime(trimmed, &read) {
		return Text(value)
	}
	switch wall := reader.Wall(&read); {
	case read.Zoned():
		return Text(wall.Format(time.RFC3339Nano))
	case read.HasTime:
		return Text(wall.Format(cells.TimestampLayout))
	default:
		return Text(wall.Format(cells.DateLayout))
	}
}
