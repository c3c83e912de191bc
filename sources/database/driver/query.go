package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"decant/engine"
)

// Statement is a query that is ready to run.
type Statement struct {
	SQL  string
	Args []Argument
	// Columns replaces the result's own description, unless it is nil. A rewritten query loses names and tables.
	Columns []Column
}

// ExecAll runs statements until one fails. It skips empty ones.
func ExecAll(c Conn, statements ...string) error {
	for _, sql := range statements {
		if sql == "" {
			continue
		}
		if err := c.Exec(sql); err != nil {
			return err
		}
	}
	return nil
}

// Texts returns the rows of a small query as the server formats them, with null as empty text.
func Texts(c Conn, sql string, args ...Argument) ([][]string, error) {
	result, err := c.Query(sql, args)
	if err != nil {
		return nil, err
	}
	out := engine.NewBuilder(0)
	defer out.Release()
	row := make([]engine.Cell, len(result.Columns))
	var rows [][]string
	for {
		err := result.Next(out, row)
		if errors.Is(err, io.EOF) {
			return rows, nil
		}
		if err != nil {
			return nil, err
		}
		values := make([]string, len(row))
		for i, cell := range row {
			values[i] = string(cell.In(out.Data))
		}
		rows = append(rows, values)
	}
}

// FirstColumn returns the first column of a small query.
func FirstColumn(c Conn, sql string, args ...Argument) ([]string, error) {
	rows, err := Texts(c, sql, args...)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

// Describe returns the columns of a query that has no LIMIT. It reads no row.
func Describe(c Conn, query string, args []Argument) ([]Column, error) {
	result, err := c.Query(query+"\nLIMIT 0", args)
	if err != nil {
		return nil, err
	}
	if err := result.Next(new(engine.Builder), make([]engine.Cell, len(result.Columns))); !errors.Is(err, io.EOF) {
		return nil, err
	}
	return result.Columns, nil
}

// TrimQuery drops the semicolons and spaces that may follow a query.
func TrimQuery(sql string) string { return strings.TrimRight(sql, "; \t\r\n") }

// SubqueryName is the name that Subquery gives.
const SubqueryName = "q"

// Subquery returns a query in the form that may follow FROM. The query may end in a comment.
func Subquery(sql string) string { return "(" + TrimQuery(sql) + "\n) AS " + SubqueryName }

// SelectExact returns the query for some columns, written so that the server rounds none of them.
func SelectExact(q Quoter, columns []Column, from string) string {
	list := make([]string, len(columns))
	for i, column := range columns {
		list[i] = fmt.Sprintf(cmp.Or(column.Exact, "%s"), q.Quote(column.Name))
	}
	return "SELECT " + strings.Join(list, ", ") + " FROM " + from
}
