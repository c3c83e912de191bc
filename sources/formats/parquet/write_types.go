package parquet

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/store"
)

// outputColumn is a column with the type that it is written as.
type outputColumn struct {
	rel.Column
	// pastInt64 says that some whole number needs more than 64 bits.
	pastInt64 bool
}

// chooseTypes returns how each column is written, and the rows again. It materialises them if only all of them can tell.
// A column whose cells are not all values of its type is written as text.
func chooseTypes(ctx context.Context, schema rel.Schema, rows engine.Stream, log *engine.Log) ([]outputColumn, engine.Stream, error) {
	columns := make([]outputColumn, len(schema))
	var open []int
	for i, column := range schema {
		columns[i].Column = column
		if column.Type.Kind == rel.Duration { // Parquet's times end at midnight, and its intervals at the millisecond
			columns[i].Type = rel.Of(rel.Text)
		}
		if t := column.Type; mayBeValid(t) || t.Spelling == rel.Hex || t.Trusted() && isWideInteger(t) {
			columns[i].Type.HasInvalid = false
			open = append(open, i)
		}
	}
	if open != nil {
		var err error
		rows, err = store.Inspect(ctx, rows, len(schema), func(b *engine.Batch) {
			for _, i := range open {
				columns[i].check(b.Columns[i], schema[i].Type)
			}
		})
		if err != nil {
			return nil, rows, err
		}
	}
	for i, column := range columns {
		t := column.Type
		if t.Trusted() || t.Kind == rel.JSON {
			continue
		}
		name := t.String()
		if t.Spelling == rel.Hex {
			name = "binary"
		}
		log.Add(0, diag.Notef("column %q is written as text, since not every cell is clearly a value of type %s", column.Name, name))
		columns[i].Type = rel.Of(rel.Text)
	}
	return columns, rows, nil
}

// mayBeValid reports whether t is one that a database gives before any cell is seen, with invalid values
// that it only might hold: a zero date, text among SQLite's floats, or more digits than a number has room for.
func mayBeValid(t rel.Type) bool {
	return t.HasInvalid && !t.Doubtful() && !t.Long && (t.Kind.IsTime() || t.Kind == rel.Float || t.Wide)
}

// isWideInteger is true of counts and sums. They may need 38 digits but seldom do, and readers expect 64-bit integers.
func isWideInteger(t rel.Type) bool { return t.Kind == rel.Integer && t.Wide }

// check notes what some cells rule out. The rows came with the type given.
func (c *outputColumn) check(v engine.Vector, given rel.Type) {
	switch {
	case c.Type.HasInvalid:
		return
	case given.Spelling == rel.Hex:
		c.Type.HasInvalid = slices.ContainsFunc(v.Cells, func(cell engine.Cell) bool { return !cell.IsNull() && !cells.IsHex(cell.In(v.Data)) })
	case given.HasInvalid:
		t := c.Type
		t.Zoned = true // an offset makes no time invalid
		c.Type.HasInvalid = !cells.AllFit(v, t, false)
	}
	if isWideInteger(c.Type) {
		c.pastInt64 = c.pastInt64 || somePastInt64(v, c.Type)
	}
}

func somePastInt64(v engine.Vector, t rel.Type) bool {
	reader := cells.NewReader(t, nil)
	var number cells.Number
	return slices.ContainsFunc(v.Cells, func(cell engine.Cell) bool {
		if cell.Size() <= rel.NarrowDigits || !reader.Number(cells.Trim(cell.In(v.Data)), &number) {
			return false
		}
		low, high := number.Wide(0)
		return int64(high) != int64(low)>>63
	})
}

func (c *outputColumn) reading() duck.Reading {
	if t := c.Type; t.Kind == rel.Unknown || t.Kind.IsText() || t == rel.Of(rel.Float) { // DuckDB also reads nan and inf
		return duck.Cell
	}
	return duck.Value
}

// valueSQL returns the SQL for what is written, given that of the feed's column.
func (c *outputColumn) valueSQL(fed string) string {
	switch t := c.Type; {
	case isWideInteger(t) && c.pastInt64: // left as it is, it would be written as a float
		return "CAST(" + fed + " AS " + dialect.TypeName(rel.Type{Kind: rel.Decimal, Wide: true}) + ")"
	case isWideInteger(t):
		return "CAST(" + fed + " AS BIGINT)"
	case t.Kind == rel.JSON:
		return "CAST(" + fed + " AS JSON)"
	case t.Spelling == rel.Hex:
		return "unhex(substr(" + fed + ", 3))"
	case t.Kind == rel.Float && c.reading() == duck.Cell:
		return "CAST(nullif(trim(" + fed + "), '') AS DOUBLE)"
	}
	return fed
}
