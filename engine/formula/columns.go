package formula

import (
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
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
	return value, nil
}

// JSONOf returns a column's cells as JSON text, numbers spelt as they were read where JSON allows it.
func JSONOf(schema rel.Schema, column int) rel.Expr {
	t, cell := schema[column].Type, rel.Cell{Index: column, ByType: true}
	var asString rel.Expr = rel.Convert{Arg: rel.Apply("to_json", rel.JSON, cell), T: rel.Of(rel.Text)}
	text := asString
	keptAsText := cells.KeptAsText(t) || t.Amounts // a step has no note for a sign that it drops
	if t.Trusted() && !keptAsText && (t.Kind.IsNumber() || t.Kind == rel.Boolean) {
		text = rel.Format{Arg: rel.Value{Index: column, T: t}}
	}
	if t.Kind == rel.JSON {
		text = rel.If(rel.Apply("json_valid", rel.Boolean, cell), cell, text)
	} else if t.Kind.IsNumber() && t.Spelling != rel.DecimalComma && !keptAsText {
		const jsonNumber = `^-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?$`
		text = rel.If(rel.Apply("regexp_matches", rel.Boolean, cell, rel.TextOf(jsonNumber)), cell, text)
	}
	// A cell that came from JSON goes back as it was, whatever the rest of its column is.
	quoted := rel.Quoted{Index: column}
	text = rel.If(rel.Apply("is null", rel.Boolean, quoted), text, rel.If(quoted, asString, cell))
	return rel.Apply("coalesce", rel.Text, text, rel.TextOf("null"))
}
