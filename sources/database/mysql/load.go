package mysql

import (
	"context"
	"crypto/rand"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/sources/database/driver"
)

func (c *conn) Load(ctx context.Context, load driver.Load) error {
	values, err := c.valuesSQL(load)
	if err != nil {
		return err
	}
	insert := func() error {
		return driver.InsertEach(ctx, load.Rows, func(b *engine.Batch) error { return c.insert(ctx, load, values, b) })
	}
	if load.LacksValues { // MySQL's LOAD DATA would make up 0 or empty text with no warning, and MariaDB's would not wait for a trigger
		return insert()
	}
	var list, assignments []string
	for i, name := range load.Columns {
		variable := fmt.Sprint("@decant", i)
		value := strings.ReplaceAll(values[i], "?", variable)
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
	err = driver.LoadTabbed(ctx, load.Rows, func(text io.Reader) error {
		gomysql.RegisterReaderHandler(reader, func() io.Reader { return text })
		defer gomysql.DeregisterReaderHandler(reader)
		return c.Exec(sql)
	})
	_, ofRows := errors.AsType[driver.RowsError](err)
	if !ofRows && hasNumber(err, errLocalInfileNotAllowed, errLocalInfileOffMySQL, errLocalInfileOffMariaDB) {
		return insert()
	}
	if err != nil {
		return err
	}
	return c.failOnWarning()
}

// valuesSQL returns the expression that gives each column its value. Every ? in it stands for the value's text.
func (c *conn) valuesSQL(load driver.Load) (values []string, err error) {
	values = make([]string, len(load.Classes))
	for i, class := range load.Classes {
		switch class {
		case driver.ClassBinary:
			values[i] = "UNHEX(SUBSTRING(?, 3))"
		case driver.ClassBits:
			values[i] = "CAST(CONCAT(?) AS UNSIGNED)" // MySQL would read a bare parameter as a signed number
		case driver.ClassInstant:
			values[i], err = c.instantSQL(load.Offset, slices.Contains(load.FromInstants, load.Columns[i]))
		default:
			values[i] = "?"
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

// failOnWarning turns the last statement's warning into an error.
// LOAD DATA LOCAL skips or alters a bad row with only a warning, whatever the sql_mode.
func (c *conn) failOnWarning() error {
	warnings, err := lastWarnings(c)
	for _, w := range warnings {
		if w.code != fmt.Sprint(errUnsafeForBinaryLog) {
			return refusal(w.code, w.message, nil)
		}
	}
	return err
}

// isOfRow reports whether an error is about a row's values: they are bad data, or break a constraint, or a trigger signals.
func isOfRow(failure *gomysql.MySQLError) bool {
	const errTruncated, errNoDefault, errIncorrectValue, errNoPartition = 1265, 1364, 1366, 1526
	const errCheckViolated, errCannotConvert, errImpossibleConversion = 3819, 3854, 3988
	return slices.Contains([]string{"22", "23", "45"}, string(failure.SQLState[:2])) ||
		hasNumber(failure, errTruncated, errNoDefault, errIncorrectValue, errNoPartition, errCheckViolated, errCannotConvert, errImpossibleConversion)
}

// atRow matches the server's count of a statement's rows, which is not the source's.
var atRow = regexp.MustCompile(` at row \d+$`)

func refusal(code, message string, cause error) error {
	if unfit := clockFault(message); unfit != nil {
		return &driver.Refusal{Fault: code, Cause: unfit}
	}
	return &driver.Refusal{Fault: code, Cause: driver.ServerError{Message: atRow.ReplaceAllString(message, ""), Cause: cause}}
}

// insert adds a batch by prepared statements, where LOAD DATA LOCAL is forbidden or would not do.
func (c *conn) insert(ctx context.Context, load driver.Load, values []string, b *engine.Batch) error {
	const mostArguments = 1<<16 - 1
	head := "INSERT INTO " + load.Table + " (" + quoter.QuoteAll(load.Columns) + ") VALUES "
	tuple := "(" + strings.Join(values, ",") + ")"
	perRow := strings.Count(tuple, "?")
	step := mostArguments / perRow
	for from := 0; from < b.Rows; from += step {
		part := b.Slice(from, min(from+step, b.Rows))
		args := make([]sqldriver.NamedValue, 0, part.Rows*perRow)
		for row := range part.Rows {
			for i, column := range part.Columns {
				var value sqldriver.Value
				if !column.Cells[row].IsNull() {
					value = string(column.Bytes(row))
				}
				for range strings.Count(values[i], "?") {
					args = append(args, sqldriver.NamedValue{Ordinal: len(args) + 1, Value: value})
				}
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
