package mysql

import (
	"errors"
	"regexp"
	"strings"

	gomysql "github.com/go-sql-driver/mysql"
)

// MySQL gives an argument the type of its place. MariaDB keeps it as text, which IN, BETWEEN and arithmetic then
// turn into a float, so that a long id equals its neighbours. A number would do the same to a column of text.

var (
	exactNumber = regexp.MustCompile(`^[-+]?\d{1,35}(\.\d{1,30})?$`)
	// amongNumbers matches the complaint about a point in a comparison with numbers, or in arithmetic.
	// A division is left out, since that of exact numbers keeps only four more digits.
	amongNumbers = regexp.MustCompile(`\b(decimal|double|(tiny|small|medium|big)?int)\b.*'([<=>]+|in|between)'|'[-+*]'`)
)

// needsNumber reports whether a query's nth argument, counted from 0, is a number that MariaDB has to be given as one.
// The server is asked to prepare the query with a point in that place, and names the types that it would meet there.
func (c *conn) needsNumber(sql string, n int, text string) bool {
	const errIllegalTypes, errIllegalType = 4078, 4079
	if !c.isMariaDB || !exactNumber.MatchString(text) {
		return false
	}
	places := placeholders(sql)
	if n >= len(places) {
		return false
	}
	err := c.Exec("PREPARE decant FROM " + literal(sql[:places[n]]+"POINT(0, 0)"+sql[places[n]+1:]))
	failure, ok := errors.AsType[*gomysql.MySQLError](err)
	return ok && hasNumber(failure, errIllegalTypes, errIllegalType) && amongNumbers.MatchString(failure.Message)
}

// placeholders returns the offset of each ? that stands outside quotes and comments.
func placeholders(sql string) (places []int) {
	masked := traits.Syntax.Tokens().ReplaceAllStringFunc(sql, func(token string) string { return strings.Repeat(" ", len(token)) })
	for at, c := range []byte(masked) {
		if c == '?' {
			places = append(places, at)
		}
	}
	return places
}
