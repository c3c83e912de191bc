package formula

import (
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
)

// ValueOf returns a column read by its type, or why its spelling does not allow that. Times with an offset are instants.
func ValueOf(schema rel.Schema, column int) (rel.Expr, error) {
	if schema[column].Type.Spelling == rel.Unclear {
		return nil, cells.Unclear(schema[column])
	}
	return rel.Value{Index: column, T: schema[column].Type, Instant: schema[column].Type.Zoned}, nil
}

// NumberOf returns a column read as a number.
func NumberOf(schema rel.Schema, column int) (rel.Expr, error) {
	return columnAs(schema, column, (*binder).asNumber)
}

// QuantityOf returns a column read as a number, or as a duration if it holds those.
func QuantityOf(schema rel.Schema, column int) (rel.Expr, error) {
	if schema[column].Type.Kind == rel.Duration {
		return ValueOf(schema, column)
	}
	return NumberOf(schema, column)
}

// AddendOf is QuantityOf for a sum.
func AddendOf(schema rel.Schema, column int) (rel.Expr, error) {
	if schema[column].Type.Spelling == rel.TwelveHour {
		return nil, diag.Typef("column %q holds times of day, which do not add up", schema[column].Name).
			Hintf("subtract one time from another to get durations")
	}
	return QuantityOf(schema, column)
}

// TimeOf returns a column read as a date or a timestamp, on the recipe's clocks.
func TimeOf(schema rel.Schema, column int) (rel.Expr, error) {
	return columnAs(schema, column, (*binder).asTime)
}

func columnAs(schema rel.Schema, column int, read func(*binder, term) rel.Expr) (rel.Expr, error) {
	b := &binder{schema: schema}
	value := read(b, term{form: columnTerm, index: column})
	if located, ok := b.err.(*Error); ok { //nolint:errorlint // made by fail, never wrapped
		return nil, located.Err
	}
	if empty, ok := value.(rel.Convert); ok {
		return scalar.NoValues(empty.Arg.(rel.Value), empty.T.Kind), nil
	}
	return value, nil
}
