package database

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// Resumption is what a read by a cursor tells of the next one.
type Resumption struct {
	// Next is the After of the next read. It lies below the values with which rows may yet come,
	// so that read gives the last Rereads rows of this one again.
	Next    string
	Rereads int
	// Key names the columns that tell a row from others through its edits, if any do.
	Key []string
	// ByNumber says that the cursor's last value is a number.
	ByNumber bool
}

// cursorSQL asks about the rows of a query by their cursor. Only the server compares its values, since only it knows their collation.
type cursorSQL struct {
	*conn
	query  *sourceQuery
	column driver.Column
	// name is the quoted column, and value what is saved and compared. For an instant that is its time in UTC, whose clocks show no hour twice.
	name, value string
}

// bounds is a condition on the cursor, with all the arguments of a statement that ends in it.
type bounds struct {
	sql  string
	args []driver.Argument
}

// afterCursor returns the condition for the rows after the cursor, and finds where the next read starts.
// The condition ends at the last row, since a table without transactions may grow between the queries.
func (c *conn) afterCursor(query *sourceQuery, s Selection) (condition string, err error) {
	names := columnNames(query.Columns)
	at := slices.Index(names, s.Cursor)
	if at < 0 {
		return "", diag.Unknown("cursor column", s.Cursor, names)
	}
	cursor := query.Columns[at]
	if cursor.Type == driver.BinaryType() {
		return "", diag.About(s.Cursor, "the cursor column %q is binary", s.Cursor).Hintf("it needs numbers, times or text")
	}
	after, mark, err := c.resumeZone(cursor, s)
	if err != nil {
		return "", err
	}
	cursor.Exact = cmp.Or(cursor.InUTC, cursor.Exact)
	q := cursorSQL{conn: c, query: query, column: cursor, name: c.Quote(s.Cursor)}
	q.value = fmt.Sprintf(cmp.Or(cursor.InUTC, "%s"), q.name)
	if err := q.refuseNulls(); err != nil {
		return "", err
	}
	query.Resumption = Resumption{Next: s.After, Rereads: math.MaxInt, Key: query.order}
	if id := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, "id") }); id >= 0 && query.Key == nil {
		query.Key = names[id : id+1]
	}
	read := q.above(after)
	last, err := q.greatest(read)
	if len(last) == 0 {
		query.Args = read.args
		return read.sql + " AND 0 = 1", err
	}
	query.ByNumber = plainNumber.MatchString(last[0])
	below, err := q.belowLookback(read, s.back, last[0])
	if below != "" {
		query.Next = below + mark
		query.Rereads, err = q.count("COUNT(*)", q.and(q.above(below), q.value, " <= %s", last[0]))
	}
	read = q.and(read, q.value, " <= %s", last[0])
	query.Args = read.args
	return read.sql, err
}

// and returns bounds with one more condition, which ends in the format of a value.
func (q cursorSQL) and(b bounds, left, format, value string) bounds {
	number := !q.column.Textual && plainNumber.MatchString(value) && q.Syntax.WantsNumber("")
	args := append(slices.Clip(b.args), driver.Argument{Text: value, Number: number})
	return bounds{b.sql + " AND " + left + fmt.Sprintf(format, q.Syntax.Placeholder(len(args))), args}
}

// above returns the bounds of the rows after a value, or of all if it is empty.
func (q cursorSQL) above(value string) bounds {
	b := bounds{q.name + " IS NOT NULL", q.query.Args}
	if value == "" {
		return b
	}
	b = q.and(b, q.value, " > %s", value)
	if q.column.InUTC != "" && !strings.HasPrefix(value, "0000") { // only the bare column can use an index
		b = q.and(b, q.name, " > "+q.NearUTC, value)
	}
	return b
}

// greatest returns the cursor's greatest value within bounds, or nothing.
func (q cursorSQL) greatest(b bounds) ([]string, error) {
	sql := driver.SelectExact(q.Quoter, []driver.Column{q.column}, q.query.from) + " WHERE " + b.sql + " ORDER BY " + q.name + " DESC LIMIT 1"
	return driver.FirstColumn(q.Conn, sql, b.args...)
}

// belowLookback returns the greatest value within bounds that no row to come will have, or nothing.
func (q cursorSQL) belowLookback(b bounds, back lookback, last string) (string, error) {
	floor, err := back.floor(q.column, last)
	if err != nil {
		return "", err
	}
	if back.amount != nil && !q.column.Textual { // as an argument, it would have to fit the column's type
		b.sql += " AND " + q.value + " < " + floor
	} else {
		b = q.and(b, q.value, " < %s", floor)
	}
	below, err := q.greatest(b)
	return cmp.Or(below...), err
}

func (q cursorSQL) count(aggregate string, b bounds) (int, error) {
	counts, err := driver.FirstColumn(q.Conn, "SELECT "+aggregate+" FROM "+q.query.from+" WHERE "+b.sql, b.args...)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(counts[0])
}

// refuseNulls fails if a row has no cursor, since no read would reach it.
func (q cursorSQL) refuseNulls() error {
	// To MySQL the date 0000-00-00 may be null too, but COUNT counts it.
	nulls, err := q.count("COUNT(*) - COUNT("+q.name+")", bounds{q.name + " IS NULL", q.query.Args})
	if nulls == 0 {
		return err
	}
	return diag.Errorf("the cursor column %q is null in %s, which would never be read", q.column.Name, diag.Count(nulls, "row")).
		Hintf("follow a query that fills it with COALESCE, or that leaves such rows out")
}

// serverTimeMark ends a saved cursor that a query computed in the server's zone. It is never sent, and stands
// for no offset.
const serverTimeMark = "Z"

// resumeZone puts the session in the zone that a saved cursor was computed in, since FROM_UNIXTIME(n) and the like
// depend on it. It returns the cursor's value, and what is to end the next one.
func (c *conn) resumeZone(cursor driver.Column, s Selection) (after, mark string, err error) {
	stored := s.Table != "" || cursor.Table.Schema != "" && cursor.Table.Name != "" && cursor.Table.Name != driver.SubqueryName
	if stored || cursor.Type.Kind != rel.Timestamp || cursor.Type.Zoned || cursor.InUTC != "" {
		return s.After, "", nil
	}
	after, marked := strings.CutSuffix(s.After, serverTimeMark)
	switch {
	case !c.given.serverZone && marked:
		return "", "", diag.Usagef("the saved cursor is a time in the server's zone").Hintf("take timezone out of the recipe again")
	case !c.given.serverZone:
		return after, "", nil
	case marked || after == "":
		return after, serverTimeMark, nil
	}
	return after, "", c.Exec(c.UseUTC)
}
