package sqlite

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"io"
	"strconv"
	"strings"

	"github.com/ncruces/go-sqlite3"

	"decant/engine"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// This file turns SQLite's values into cells, and cells into its values.

func (c *conn) Query(sql string, args []driver.Argument) (*driver.Result, error) {
	statement, err := c.prepare(sql)
	if err != nil {
		return nil, err
	}
	if statement == nil {
		return &driver.Result{Next: func(*engine.Builder, []engine.Cell) error { return io.EOF }}, nil
	}
	for i, arg := range args {
		form := engine.Bare
		if arg.Number && isStorable(arg.Text) {
			form = engine.Literal
		}
		if err := bind(statement, i+1, []byte(arg.Text), form); err != nil {
			return nil, translate(err)
		}
	}
	columns := make([]driver.Column, statement.ColumnCount())
	for i := range columns {
		columns[i] = newColumn(statement.ColumnName(i), statement.ColumnDeclType(i))
		columns[i].Table = driver.TableName{Schema: "main", Name: statement.ColumnTableName(i)}
	}
	next := func(out *engine.Builder, row []engine.Cell) error {
		if !statement.Step() {
			return cmp.Or(translate(statement.Err()), io.EOF)
		}
		for i := range row {
			start := len(out.Data)
			var form engine.Form
			out.Data, form = appendValue(out.Data, statement, i)
			if len(out.Data)-start > engine.MaxCellBytes {
				return driver.CellTooLarge(columns[i].Name)
			}
			if form == engine.Quoted && columns[i].Type.Kind == rel.JSON {
				form = engine.Bare
			}
			row[i] = engine.NewCell(start, len(out.Data)-start, form)
		}
		return nil
	}
	return &driver.Result{Columns: columns, Next: next}, nil
}

// isStorable reports whether an integer or a float holds a number exactly.
func isStorable(number string) bool {
	_, err := strconv.ParseInt(number, 10, 64)
	return err == nil || driver.FitsFloat([]byte(number), 64)
}

// appendValue appends a value of the current row. Text is engine.Quoted, so that '12' is not taken for a number.
func appendValue(out []byte, statement *sqlite3.Stmt, column int) ([]byte, engine.Form) {
	const simple = engine.Bare | engine.Simple
	switch statement.ColumnType(column) {
	case sqlite3.INTEGER:
		return strconv.AppendInt(out, statement.ColumnInt64(column), 10), simple
	case sqlite3.FLOAT:
		start := len(out)
		out = driver.AppendFloat(out, statement.ColumnFloat(column), 64)
		if !bytes.ContainsAny(out[start:], ".eI") {
			out = append(out, ".0"...)
		}
		return out, simple
	case sqlite3.TEXT:
		return append(out, statement.ColumnRawText(column)...), engine.Quoted
	case sqlite3.BLOB:
		return driver.AppendHex(out, statement.ColumnRawBlob(column)), simple
	}
	return out, engine.Null
}

func (c *conn) Load(ctx context.Context, load driver.Load) error {
	values := "(?" + strings.Repeat(", ?", len(load.Columns)-1) + ")"
	statement, err := c.prepare(traits.InsertInto + " " + load.Table + " (" + quoter.QuoteAll(load.Columns) + ") VALUES " + values)
	if err != nil {
		return err
	}
	// While the file has a reader, such as this run's own source, new pages stay in memory.
	// With a timeout, each page would first wait for that reader.
	if err := c.db.BusyTimeout(0); err != nil {
		return translate(err)
	}
	err = driver.InsertEach(ctx, load.Rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			for i, column := range b.Columns {
				if err := bind(statement, i+1, column.Bytes(row), column.Cells[row].Form()); err != nil {
					return translate(err)
				}
			}
			if err := statement.Exec(); err != nil {
				return load.Log.Place(b.Position(row)).Errorf("%w", translate(err))
			}
		}
		return nil
	})
	return cmp.Or(err, translate(c.db.BusyTimeout(busyTimeout)))
}

// bind takes an engine.Literal as a number, or as bytes if it is written \x00ff. A rule has checked its text.
func bind(statement *sqlite3.Stmt, at int, text []byte, form engine.Form) error {
	switch {
	case form == engine.Null:
		return statement.BindNull(at)
	case len(text) == 0: // BindRawText would take nil for null
		return statement.BindText(at, "")
	case form != engine.Literal:
		return statement.BindRawText(at, text)
	case text[0] == '\\':
		data, _ := hex.AppendDecode([]byte{}, text[len(`\x`):])
		return statement.BindBlob(at, data)
	}
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return statement.BindInt64(at, whole)
	}
	value, _ := strconv.ParseFloat(string(text), 64)
	return statement.BindFloat(at, value)
}
