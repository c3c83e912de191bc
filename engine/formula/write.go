package formula

import (
	"slices"
	"strings"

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
	return Name(column.Name) + " = " + Literal(column, cell)
}

// Literal returns how a formula in a recipe writes a cell of a column: bare if it is a plain number, and otherwise as text.
func Literal(column rel.Column, cell string) string {
	_, isNumber := numberLiteral(cell)
	if isNumber && column.Type.Kind.IsNumber() && column.Type.Trusted() && column.Type.Spelling == rel.Plain && !column.Type.Amounts {
		return cell
	}
	return Text(cell)
}
