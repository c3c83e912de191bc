package parquet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/sources/formats/encode"
)

// The size of a row group, which DuckDB holds in memory: its own default, but fewer rows when they are large.
const groupRows, groupBytes = 122_880, 64 << 20

// write writes rows as Parquet. A column whose cells are not all values of its type is written as text.
func write(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
	if err := checkNames(schema); err != nil {
		return err
	}
	s, err := start(nil)
	if err != nil {
		return err
	}
	defer s.close()
	columns := make([]duck.FeedColumn, len(schema))
	for i, column := range schema {
		columns[i] = duck.FeedColumn{Name: "c" + strconv.Itoa(i), Reading: duck.Value, Index: i, Column: column}
		if t := column.Type; !t.Trusted() && t.Kind != rel.JSON {
			pass.Log.Add(0,
				diag.Notef("column %q is written as text, since not every cell is clearly a value of type %s", column.Name, t))
			columns[i].Reading = duck.Cell
			columns[i].Column.Type = rel.Of(rel.Text)
		} else if t.Kind == rel.Unknown || t.Kind.IsText() || t == rel.Of(rel.Float) { // DuckDB also reads nan and inf
			columns[i].Reading = duck.Cell
		}
	}
	pump := duck.StartPump(ctx, columns, withJSONText(rows, schema), pass)
	defer pump.Close()
	pump.Sequential = true
	err = s.copy(ctx, columns, pump.Open(), pump.AwaitRows())
	if err := cmp.Or(pump.Failure(), err); err != nil {
		return err
	}
	file, err := os.Open(s.path)
	if err != nil {
		return err
	}
	_, err = io.Copy(w, file)
	return errors.Join(err, file.Close())
}

func checkNames(schema rel.Schema) error {
	if len(schema) == 0 {
		return errors.New("there is no column to write, and Parquet needs one")
	}
	seen := map[string]string{}
	for _, column := range schema {
		if other, taken := seen[strings.ToLower(column.Name)]; taken {
			return diag.Usagef("columns %q and %q differ only by case, which readers of Parquet confuse", other, column.Name).
				Hintf("rename one")
		}
		if column.Name == "" || strings.Contains(column.Name, "\x00") {
			return diag.Usagef("%q cannot name a column in Parquet", column.Name).Hintf("rename it")
		}
		seen[strings.ToLower(column.Name)] = column.Name
	}
	return nil
}

// withJSONText returns rows whose json columns hold nothing but JSON text.
func withJSONText(rows engine.Stream, schema rel.Schema) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, out *engine.Batch, emit engine.Emit) error {
		*out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(out.Columns[:0], b.Columns...)}
		for i, column := range schema {
			if column.Type.Kind == rel.JSON {
				out.Columns[i] = asJSON(b.Columns[i])
			}
		}
		return emit(out)
	})
}

// asJSON returns a json column with every cell as JSON text. Some may be a string's bare content.
func asJSON(column engine.Vector) engine.Vector {
	out := engine.Vector{Cells: make([]engine.Cell, len(column.Cells))}
	for row, cell := range column.Cells {
		if !cell.IsNull() {
			start := len(out.Data)
			out.Data = encode.AppendJSON(out.Data, cell.In(column.Data), cell.Form(), rel.Of(rel.JSON))
			out.Cells[row] = engine.NewCell(start, len(out.Data)-start, engine.Literal)
		}
	}
	return out
}

func isWideInteger(column duck.FeedColumn) bool {
	return column.Column.Type.Kind == rel.Integer && column.Column.Type.Wide
}

// copy writes the session's file from a table.
func (s *session) copy(ctx context.Context, columns []duck.FeedColumn, from string, rowBytes int) error {
	const cellBytes = 16 // what DuckDB takes for a cell, besides its text
	// Counts and sums may need 38 digits but seldom do, and readers expect 64-bit integers. Only all rows can tell.
	if slices.ContainsFunc(columns, isWideInteger) {
		if err := s.Exec(ctx, "CREATE TABLE staged AS FROM "+from); err != nil {
			return err
		}
		from = "staged"
	}
	items := make([]string, len(columns))
	for i, column := range columns {
		value := column.Name
		switch t := column.Column.Type; {
		case isWideInteger(column): // left as it is, it would be written as a float
			large, err := s.Strings(ctx,
				"SELECT 'found' FROM staged WHERE TRY_CAST("+value+" AS BIGINT) IS NULL AND "+value+" IS NOT NULL LIMIT 1")
			if err != nil {
				return err
			}
			t = rel.Of(rel.Integer)
			if len(large) > 0 {
				t = rel.Type{Kind: rel.Decimal, Wide: true}
			}
			value = "CAST(" + value + " AS " + dialect.TypeName(t) + ")"
		case t.Kind == rel.JSON:
			value = "CAST(" + value + " AS JSON)"
		case t.Kind == rel.Float && column.Reading == duck.Cell:
			value = "CAST(nullif(trim(" + value + "), '') AS DOUBLE)"
		}
		items[i] = value + " AS " + dialect.Identifier(column.Column.Name)
	}
	rowsInGroup := min(groupRows, 1+groupBytes/(rowBytes+cellBytes*len(columns)))
	return s.Exec(ctx, fmt.Sprintf("COPY (SELECT %s FROM %s) TO %s (FORMAT parquet, USE_TMP_FILE false, ROW_GROUP_SIZE %d)",
		strings.Join(items, ", "), from, dialect.Text(s.path), rowsInGroup))
}
