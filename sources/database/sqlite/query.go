package sqlite

import (
	"bytes"
	sqldriver "database/sql/driver"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"modernc.org/sqlite"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

func (c *conn) Query(sql string, args []driver.Argument) (*driver.Result, error) {
	sql, err := oneStatement(sql)
	if err != nil {
		return nil, err
	}
	// ColumnInfo takes no context, so an interrupt could not end its wait for the lock under which the schema is read.
	if err := c.Exec("SELECT count(*) FROM sqlite_schema"); err != nil {
		return nil, err
	}
	described, err := c.handle.ColumnInfo(sql)
	if err != nil {
		return nil, reword(err)
	}
	columns := make([]driver.Column, len(described))
	for i, column := range described {
		columns[i] = newColumn(column.Name, column.DeclType)
		columns[i].Table = driver.TableName{Schema: "main", Name: column.TableName}
	}
	values := make([]sqldriver.Value, len(columns))
	var rows sqldriver.Rows
	return &driver.Result{Columns: columns, Next: func(out *engine.Builder, row []engine.Cell) (err error) {
		if rows == nil { // the driver runs a query up to its first row, which a caller that wants only the columns would wait for
			rows, err = c.handle.QueryContext(c.ctx, withoutTimeTypes(sql, described), argumentsOf(args))
			if err != nil {
				return reword(err)
			}
			c.rows = rows
		}
		if err := c.ctx.Err(); err != nil { // the driver heeds it only up to the first row
			return err
		}
		if err := rows.Next(values); err != nil {
			return reword(err)
		}
		return addRow(out, row, values, columns)
	}}, nil
}

// oneStatement returns a query without the semicolons and comments at its ends. It refuses a second statement, which the driver would run.
func oneStatement(sql string) (string, error) {
	tokens := traits.Syntax.Tokens()
	// Each token is covered byte for byte, so that a semicolon inside one is not seen and the offsets still hold.
	masked := tokens.ReplaceAllStringFunc(sql, func(token string) string {
		if strings.HasPrefix(token, "--") || strings.HasPrefix(token, "/*") {
			return strings.Repeat(" ", len(token))
		}
		return strings.Repeat("x", len(token))
	})
	const between = "; \t\r\n\f"
	end := len(strings.TrimRight(masked, between))
	start := end - len(strings.TrimLeft(masked[:end], between))
	if strings.Contains(masked[start:end], ";") {
		return "", diag.Usagef("the query holds more than one statement")
	}
	return sql[start:end], nil
}

// withoutTimeTypes returns a query in which no column is declared as a date or time, since the driver would
// respell the text of such a column. A unary plus leaves a value as it is, and has no declared type.
func withoutTimeTypes(sql string, columns []sqlite.ColumnInfo) string {
	isTime := func(column sqlite.ColumnInfo) bool {
		return slices.Contains([]string{"DATE", "DATETIME", "TIMESTAMP"}, strings.ToUpper(column.DeclType))
	}
	if !slices.ContainsFunc(columns, isTime) {
		return sql
	}
	names := make([]string, len(columns))
	for i := range names {
		names[i] = "c" + strconv.Itoa(i)
	}
	return fmt.Sprintf("WITH _decant_rows(%s) AS (%s) SELECT +%s FROM _decant_rows", strings.Join(names, ", "), sql, strings.Join(names, ", +"))
}

func argumentsOf(args []driver.Argument) []sqldriver.NamedValue {
	bound := make([]sqldriver.NamedValue, len(args))
	for i, arg := range args {
		form := engine.Bare
		if _, err := strconv.ParseInt(arg.Text, 10, 64); arg.Number && (err == nil || driver.FitsFloat([]byte(arg.Text), 64)) {
			form = engine.Literal
		}
		bound[i] = sqldriver.NamedValue{Ordinal: i + 1, Value: valueOf([]byte(arg.Text), form)}
	}
	return bound
}

// valueOf takes a literal as a number, or as bytes if it is written \x00ff.
func valueOf(text []byte, form engine.Form) sqldriver.Value {
	switch {
	case form == engine.Null:
		return nil
	case form != engine.Literal:
		return string(text)
	case text[0] == '\\':
		data, _ := hex.AppendDecode([]byte{}, text[len(`\x`):]) // the column's rule has checked it; nil would be null
		return data
	}
	if whole, err := strconv.ParseInt(string(text), 10, 64); err == nil {
		return whole
	}
	value, _ := strconv.ParseFloat(string(text), 64)
	return value
}

// addRow stores a row's values as its cells. Text is engine.Quoted, so that '12' is not taken for a number.
func addRow(out *engine.Builder, row []engine.Cell, values []sqldriver.Value, columns []driver.Column) error {
	for i, value := range values {
		start, form := len(out.Data), engine.Bare|engine.Simple
		switch value := value.(type) {
		case nil:
			form = engine.Null
		case int64:
			out.Data = strconv.AppendInt(out.Data, value, 10)
		case float64:
			out.Data = driver.AppendFloat(out.Data, value, 64)
			if !bytes.ContainsAny(out.Data[start:], ".eI") {
				out.Data = append(out.Data, ".0"...)
			}
		case string:
			out.Data, form = append(out.Data, value...), engine.Quoted
			if columns[i].Type.Kind == rel.JSON {
				form = engine.Bare
			}
		case []byte:
			out.Data = driver.AppendHex(out.Data, value)
		default:
			return diag.Errorf("the SQLite driver turned a value of column %q into a %T, which may have changed it", columns[i].Name, value)
		}
		if len(out.Data)-start > engine.MaxCellBytes {
			return driver.CellTooLarge(columns[i].Name)
		}
		row[i] = engine.NewCell(start, len(out.Data)-start, form)
	}
	return nil
}
