package mysql

import (
	"regexp"
	"slices"
	"strings"

	"decant/sources/database/driver"
)

// This file asks the server how it would read an argument.
//
// MySQL gives an argument the type of its place. MariaDB keeps it as text, which IN, BETWEEN and arithmetic then
// turn into a float, so that a long id equals its neighbours. A number would do the same to a column of text.

var (
	exactNumber = regexp.MustCompile(`^[-+]?\d{1,35}(\.\d{1,30})?$`)
	// amongNumbers matches the complaint about a point in a comparison with numbers, or in arithmetic.
	// A division is left out, since that of exact numbers keeps only four more digits.
	amongNumbers = regexp.MustCompile(`\b(decimal|double|(tiny|small|medium|big)?int)\b.*'([<=>]+|in|between)'|'[-+*]'`)
	amongTimes   = regexp.MustCompile(`(?i)\b(cast_as_)?(date|timestamp)`)
	// convertedToTime matches the conversions that EXPLAIN does not try.
	convertedToTime = regexp.MustCompile(`(?i)\b(date|timestamp|last_day)\w*\(\s*` + noDate + `|` + noDate + `\s*(as\s+date|[-+]\s*interval)`)
)

const noDate = "'99.99.99'"

func argumentSQL(arg driver.Argument) string {
	if arg.Number {
		return arg.Text
	}
	return literal(arg.Text)
}

// needsNumber reports whether a query's nth argument, counted from 0, is a number that MariaDB has to be given as one.
func (c *conn) needsNumber(sql string, n int, text string) bool {
	return c.isMariaDB && exactNumber.MatchString(text) && amongNumbers.MatchString(c.typesAround(sql, n))
}

// TakesAsTime implements driver.Dialect. MySQL is asked to explain the query with a date that does not exist.
func (Dialect) TakesAsTime(c driver.Conn, st driver.Statement, n int) (bool, error) {
	if own := c.(*conn); own.isMariaDB {
		return amongTimes.MatchString(own.typesAround(st.SQL, n)), nil
	}
	query := withArgument(st.SQL, n, noDate)
	if convertedToTime.MatchString(query) {
		return true, nil
	}
	for i, arg := range st.Args { // the warnings of a PREPARE would be lost
		if i != n {
			query = withArgument(query, 0, argumentSQL(arg))
		}
	}
	_, _ = driver.Texts(c, "EXPLAIN "+query) // an error is listed among the warnings
	warnings, err := lastWarnings(c)
	return slices.ContainsFunc(warnings, func(w warning) bool {
		return w.isMisreading() && amongTimes.MatchString(w.message) && strings.Contains(w.message, noDate)
	}), err
}

// typesAround has MariaDB prepare a query with a point as its nth argument. It returns the complaint, which names the types that meet there.
func (c *conn) typesAround(sql string, n int) string {
	const errIllegalTypes, errIllegalType = 4078, 4079
	err := c.Exec("PREPARE decant FROM " + literal(withArgument(sql, n, "POINT(0, 0)")))
	if !hasNumber(err, errIllegalTypes, errIllegalType) {
		return ""
	}
	return err.Error()
}

// withArgument returns a query with some SQL in the place of its nth argument.
func withArgument(query string, n int, sql string) string {
	masked := traits.Syntax.Tokens().ReplaceAllStringFunc(query, func(token string) string { return strings.Repeat(" ", len(token)) })
	parts := strings.SplitAfterN(masked, "?", n+2)
	end := len(query) - len(parts[len(parts)-1])
	if end == 0 {
		return query
	}
	return query[:end-1] + sql + query[end:]
}
