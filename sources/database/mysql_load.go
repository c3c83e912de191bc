package database

import (
	"context"
	"crypto/rand"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"

	"decant/engine"
)

func (w *mysqlWire) load(ctx context.Context, table string, columns []target, rows engine.Stream, _ *engine.Log) error {
	// The server's own zone is left alone if it can be, since the table's defaults and triggers go by it.
	if at := slices.IndexFunc(columns, func(t target) bool { return t.holds == holdsInstant }); at >= 0 {
		if err := w.setClock(columns[at].clock); err != nil {
			return err
		}
	}
	var list, assignments []string
	for i, column := range columns {
		variable := fmt.Sprint("@decant", i)
		if value := mysqlValue(column, variable); value == variable {
			list = append(list, backquote(column.name))
		} else {
			list, assignments = append(list, variable), append(assignments, backquote(column.name)+" = "+value)
		}
	}
	reader := rand.Text()
	sql := "LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + table + " CHARACTER SET utf8mb4 (" + strings.Join(list, ", ") + ")"
	if len(assignments) > 0 {
		sql += " SET " + strings.Join(assignments, ", ")
	}
	err := loadTabbed(ctx, rows, func(text io.Reader) error {
		mysql.RegisterReaderHandler(reader, func() io.Reader { return text })
		defer mysql.DeregisterReaderHandler(reader)
		return w.exec(sql)
	})
	if _, ofRows := errors.AsType[rowsError](err); !ofRows && isMySQLError(err, errLocalInfileNotAllowed, errLocalInfileOffMySQL, errLocalInfileOffMariaDB) {
		return insertEach(ctx, rows, func(b *engine.Batch) error { return w.insert(ctx, table, columns, b) })
	}
	if err != nil {
		return err
	}
	return w.failOnWarning()
}

// mysqlValue returns the expression that gives a column the value whose text is in a variable.
func mysqlValue(column target, variable string) string {
	switch column.holds {
	case holdsBytes:
		return "UNHEX(SUBSTRING(" + variable + ", 3))"
	case holdsBits:
		return "CAST(" + variable + " AS UNSIGNED)"
	}
	return variable
}

// failOnWarning is needed since LOAD DATA LOCAL skips or mends a bad row, whatever the sql_mode.
func (w *mysqlWire) failOnWarning() error {
	warnings, err := texts(w, "SHOW WARNINGS")
	for _, warning := range warnings {
		if code, message := warning[1], warning[2]; code != fmt.Sprint(errUnsafeForBinaryLog) {
			return errors.New(message)
		}
	}
	return err
}

// insert is the way in where a server forbids LOAD DATA LOCAL.
func (w *mysqlWire) insert(ctx context.Context, table string, columns []target, b *engine.Batch) error {
	const mostArguments = 1<<16 - 1
	names, values := make([]string, len(columns)), make([]string, len(columns))
	for i, column := range columns {
		names[i], values[i] = backquote(column.name), mysqlValue(column, "?")
	}
	head, tuple := "INSERT INTO "+table+" ("+strings.Join(names, ", ")+") VALUES ", "("+strings.Join(values, ",")+")"
	for from, step := 0, mostArguments/len(columns); from < b.Rows; from += step {
		part := b.Slice(from, min(from+step, b.Rows))
		args := make([]driver.NamedValue, 0, part.Rows*len(columns))
		for row := range part.Rows {
			for _, column := range part.Columns {
				arg := driver.NamedValue{Ordinal: len(args) + 1}
				if !column.Cells[row].IsNull() {
					arg.Value = string(column.Bytes(row))
				}
				args = append(args, arg)
			}
		}
		statement, err := w.conn.Prepare(head + strings.Repeat(tuple+",", part.Rows-1) + tuple)
		if err != nil {
			return mysqlError(err)
		}
		_, err = statement.(driver.StmtExecContext).ExecContext(ctx, args)
		err = errors.Join(err, statement.Close())
		if err != nil {
			return mysqlError(err)
		}
		if err := w.failOnWarning(); err != nil {
			return err
		}
	}
	return nil
}
