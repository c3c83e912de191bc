package mysql

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// This file keeps MySQL from changing the values that go into a user's query, or come out of it.

var (
	endsInLimit = regexp.MustCompile(`(?is)\b(limit\s+[\d?]+(\s*(,|offset)\s*[\d?]+)?|rows?\s+only)(\s|(--|#)[^\n]*|/\*.*?\*/)*$`)
	orderBy     = regexp.MustCompile(`(?i)\border\s+by\b`)
)

// KeepOrder implements driver.Dialect. MySQL drops the ORDER BY of a subquery that has no LIMIT.
func (Dialect) KeepOrder(query string) string {
	if !orderBy.MatchString(query) || endsInLimit.MatchString(query) {
		return query
	}
	return query + "\nLIMIT 18446744073709551615"
}

// KeepDigits implements driver.Dialect. It gets all the digits of a query's FLOAT and BIT columns by selecting from it.
// A query that has none, or that cannot be a subquery, stays as it is. Its errors show when it runs.
func (d Dialect) KeepDigits(c driver.Conn, st driver.Statement) driver.Statement {
	query := driver.TrimQuery(st.SQL)
	from := driver.Subquery(d.KeepOrder(query))
	outer, _ := driver.Describe(c, "SELECT * FROM "+from, st.Args)
	if !slices.ContainsFunc(outer, func(column driver.Column) bool { return column.Exact != "" || column.Type.Kind == rel.Integer }) {
		return st
	}
	// Only the query itself tells the columns' own names and tables.
	limit := endsInLimit.FindString(query)
	args := st.Args[:max(0, len(st.Args)-strings.Count(limit, "?"))]
	own, _ := driver.Describe(c, strings.TrimSuffix(query, limit), args)
	// MySQL 8.0 makes an integer of a computed BIT in some subqueries, so the query's own columns count too.
	rounded := slices.ContainsFunc(outer, func(column driver.Column) bool { return column.Exact != "" })
	garbled := slices.ContainsFunc(own, func(column driver.Column) bool { return column.Garbled })
	if len(own) == len(outer) && (rounded || garbled) {
		st.SQL = driver.SelectExact(quoter, outer, from)
		for i, column := range outer {
			if own[i].Exact != column.Exact { // a subquery may give an expression another type
				own[i].Type, own[i].Format = column.Type, column.Format
			}
		}
		st.Columns = own
	}
	return st
}

// CheckArguments implements driver.Dialect. Where MySQL needs a number, it reads '1,2' as 1 with only a warning.
// Empty text is let through, since queries use it to switch a condition off.
func (Dialect) CheckArguments(c driver.Conn, r *driver.Result, args []driver.Argument) {
	next := r.Next
	r.Next = func(out *engine.Builder, row []engine.Cell) error {
		if err := next(out, row); !errors.Is(err, io.EOF) {
			return err
		}
		warnings, err := lastWarnings(c)
		if err != nil {
			return err
		}
		for _, w := range warnings {
			at := slices.IndexFunc(args, func(arg driver.Argument) bool {
				return arg.Text != "" && strings.Contains(w.message, ": '"+arg.Text+"'")
			})
			if at >= 0 && w.isMisreading() {
				return diag.Usagef("the parameter %s is not one value of the type that its place in the query needs", diag.Quote(args[at].Text))
			}
		}
		return io.EOF
	}
}
