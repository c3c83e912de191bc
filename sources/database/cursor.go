package database

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// afterCursor returns the condition for the rows after the cursor, and finds the last of them.
// The condition ends at that row, since a table without transactions may grow between the two queries.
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
	placeholder := func(value string) string {
		number := !cursor.Textual && plainNumber.MatchString(value) && c.Syntax.WantsNumber("")
		query.Args = append(query.Args, driver.Argument{Text: value, Number: number})
		return c.Syntax.Placeholder(len(query.Args))
	}
	// An instant is saved and compared in UTC, whose clocks show no hour twice.
	name := c.Quote(s.Cursor)
	value := fmt.Sprintf(cmp.Or(cursor.InUTC, "%s"), name)
	cursor.Exact = cmp.Or(cursor.InUTC, cursor.Exact)
	condition = name + " IS NOT NULL"
	if after != "" {
		condition = value + " > " + placeholder(after)
		if cursor.InUTC != "" && !strings.HasPrefix(after, "0000") { // only the bare column can use an index
			condition += " AND " + name + " > " + fmt.Sprintf(c.NearUTC, placeholder(after))
		}
	}
	greatest := driver.SelectExact(c.Quoter, []driver.Column{cursor}, query.from) + " WHERE " + condition + " ORDER BY " + name + " DESC LIMIT 1"
	last, err := driver.FirstColumn(c.Conn, greatest, query.Args...)
	if len(last) == 0 {
		query.last = s.After
		return condition + " AND 0 = 1", err
	}
	query.last = last[0] + mark
	return condition + " AND " + value + " <= " + placeholder(last[0]), nil
}

// serverTimeMark ends a saved cursor that a query computed in the server's zone. It is never sent, and stands
// for no offset. It is spelt as one so that the cursor stays a time, which a lookback can move.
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
