package database

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// This file keeps MySQL from changing the values that go into a user's query, or come out of it.

var (
	endsInLimit = regexp.MustCompile(`(?is)\b(limit\s+[\d?]+(\s*(,|offset)\s*[\d?]+)?|rows?\s+only)(\s|(--|#)[^\n]*|/\*.*?\*/)*$`)
	orderBy     = regexp.MustCompile(`(?i)\border\s+by\b`)
)

// keepingOrder returns a query whose ORDER BY still counts as a subquery. MySQL drops one that has no LIMIT.
func (c *conn) keepingOrder(query string) string {
	if c.dialect != mysqlDialect || !orderBy.MatchString(query) || endsInLimit.MatchString(query) {
		return query
	}
	return query + "\nLIMIT 18446744073709551615"
}

// withExactFloats returns a query that gives all the digits of its FLOAT columns, by selecting from it.
// One that has none, or that cannot be a subquery, stays as it is, and tells of its own faults when it runs.
func (c *conn) withExactFloats(st statement) statement {
	query := strings.TrimRight(st.sql, queryEnd)
	from := subquery(c.keepingOrder(query))
	outer, _ := c.describe(from, st.args)
	if !slices.ContainsFunc(outer, func(c column) bool { return c.exact != "" }) {
		return st
	}
	// Only the query itself tells the columns' own names and tables.
	limit := endsInLimit.FindString(query)
	args := st.args[:max(0, len(st.args)-strings.Count(limit, "?"))]
	own, _ := c.columnsOf(strings.TrimSuffix(query, limit), args)
	if len(own) == len(outer) {
		st.sql, st.columns = c.selectFrom(outer, from), own
	}
	return st
}

// refuseMisread makes a result fail at its end if the server took an argument for another value, as it takes 1,2 for 1.
// Empty text is let through, since queries use it to switch a condition off.
func (c *conn) refuseMisread(r *result, args []argument) {
	const truncatedValue, wrongValue = "1292", "1525"
	next := r.next
	r.next = func(out *engine.Builder, row []engine.Cell) error {
		if err := next(out, row); !errors.Is(err, io.EOF) {
			return err
		}
		warnings, err := texts(c.wire, "SHOW WARNINGS")
		if err != nil {
			return err
		}
		for _, warning := range warnings {
			code, message := warning[1], warning[2]
			at := slices.IndexFunc(args, func(arg argument) bool { return arg.text != "" && strings.Contains(message, ": '"+arg.text+"'") })
			if at >= 0 && (code == truncatedValue || code == wrongValue) {
				return diag.Usagef("the parameter %s is not one value of the type that its place in the query needs", diag.Quote(args[at].text))
			}
		}
		return io.EOF
	}
}
