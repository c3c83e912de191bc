package mysql

import (
	"context"
	"crypto/rand"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/sources/database/driver"
)

func (c *conn) Load(ctx context.Context, load driver.Load) error {
	// The server's own zone is left alone if it can be, since the table's defaults and triggers go by it.
	if slices.Contains(load.Classes, driver.ClassInstant) {
		if err := c.setOffset(load.Offset); err != nil {
			return err
		}
	}
	var list, assignments []string
	for i, name := range load.Columns {
		variable := fmt.Sprint("@decant", i)
		value := valueSQL(load.Classes[i], variable)
		if value == variable {
			list = append(list, quoter.Quote(name))
			continue
		}
		list = append(list, variable)
		assignments = append(assignments, quoter.Quote(name)+" = "+value)
	}
	reader := rand.Text()
	sql := "LOAD DATA LOCAL INFILE 'Reader::" + reader + "' INTO TABLE " + load.Table +
		" CHARACTER SET utf8mb4 (" + strings.Join(list, ", ") + ")"
	if len(assignments) > 0 {
		sql += " SET " + strings.Join(assignments, ", ")
	}
	err := driver.LoadTabbed(ctx, load.Rows, func(text io.Reader) error {
		gomysql.RegisterReaderHandler(reader, func() io.Reader { return text })
		defer gomysql.DeregisterReaderHandler(reader)
		return c.Exec(sql)
	})
	_, ofRows := errors.AsType[driver.RowsError](err)
	if !ofRows && hasNumber(err, errLocalInfileNotAllowed, errLocalInfileOffMySQL, errLocalInfileOffMariaDB) {
		return driver.InsertEach(ctx, load.Rows, func(b *engine.Batch) error { return c.insert(ctx, load, b) })
	}
	if err != nil {
		return err
	}
	return c.failOnWarning()
}

// valueSQL returns the expression that gives a column the value whose text is in a variable.
func valueSQL(class driver.Class, variable string) string {
	switch class {
	case driver.ClassBinary:
		return "UNHEX(SUBSTRING(" + variable + ", 3))"
	case driver.ClassBits:
		return "CAST(" + variable + " AS UNSIGNED)"
	}
	return variable
}

// failOnWarning turns the last statement's warning into an error.
// LOAD DATA LOCAL skips or alters a bad row with only a warning, whatever the sql_mode.
func (c *conn) failOnWarning() error {
	warnings, err := driver.Texts(c, "SHOW WARNINGS")
	for _, warning := range warnings {
		if code, message := warning[1], warning[2]; code != fmt.Sprint(errUnsafeForBinaryLog) {
			return errors.New(message)
		}
	}
	return err
}

// insert adds a batch by prepared statements, for a server that forbids LOAD DATA LOCAL.
func (c *conn) insert(ctx context.Context, load driver.Load, b *engine.Batch) error {
	const mostArguments = 1<<16 - 1
	values := make([]string, len(load.Columns))
	for i, class := range load.Classes {
		values[i] = valueSQL(class, "?")
	}
	head := "INSERT INTO " + load.Table + " (" + quoter.QuoteAll(load.Columns) + ") VALUES "
	tuple := "(" + strings.Join(values, ",") + ")"
	step := mostArguments / len(values)
	for from := 0; from < b.Rows; from += step {
		part := b.Slice(from, min(from+step, b.Rows))
		args := make([]sqldriver.NamedValue, 0, part.Rows*len(values))
		for row := range part.Rows {
			for _, column := range part.Columns {
				arg := sqldriver.NamedValue{Ordinal: len(args) + 1}
				if !column.Cells[row].IsNull() {
					arg.Value = string(column.Bytes(row))
				}
				args = append(args, arg)
			}
		}
		statement, err := c.client.Prepare(head + strings.Repeat(tuple+",", part.Rows-1) + tuple)
		if err != nil {
			return translate(err)
		}
		_, err = statement.(sqldriver.StmtExecContext).ExecContext(ctx, args)
		err = errors.Join(err, statement.Close())
		if err != nil {
			return translate(err)
		}
		if err := c.failOnWarning(); err != nil {
			return err
		}
	}
	return nil
}
