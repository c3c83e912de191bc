package sqlite

import (
	"cmp"
	sqldriver "database/sql/driver"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"modernc.org/sqlite"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/database/driver"
)

// SQLite has no dates, and a column with no type tells 1 from '1'. So one key may be held in many spellings.
// This file finds the table's spelling of each staged key.

// timeFunction is an SQL function of a value and a rel.Spelling, which gives the same text for the same time.
const timeFunction = "decant_time"

// countedTime matches what may be a time in seconds, in days or as 20250301.
var countedTime = lazy.Regexp(`^-?\d{5,}(\.\d+)?$`)

// newDriver returns a driver for one connection, in which a time with no offset is on the clocks of zone.
func newDriver(zone *time.Location) (*sqlite.Driver, error) {
	d := new(sqlite.Driver)
	return d, d.RegisterDeterministicScalarFunction(timeFunction, 2, func(_ *sqlite.FunctionContext, args []sqldriver.Value) (sqldriver.Value, error) {
		text, _ := args[0].(string)
		spelling, _ := args[1].(int64)
		var read cells.DateTime
		isDate := read.Parse([]byte(text))
		if isDate && (read.Either || read.ShortYear) && !read.Valid(rel.Spelling(spelling)) || !isDate && countedTime().MatchString(text) {
			return nil, fmt.Errorf("the key %s does not tell which date it is, so the rows' dates cannot be matched; "+
				"spell them as the table does, and state their type as text", diag.Quote(text))
		}
		keyer := cells.NewKeyer(rel.Type{Kind: rel.Timestamp, Spelling: rel.Spelling(spelling)}, rel.Matching, zone)
		return string(keyer.Key([]byte(text))), nil
	})
}

// keyMatch holds formats that turn a key's column into SQL. value is alike for all its spellings.
// digits is set for numbers, and tells 1.1 from 1.10.
type keyMatch struct{ column, value, digits string }

func matchOf(column driver.ColumnDefinition, from rel.Type) keyMatch {
	const asText = "CAST(%[1]s AS TEXT)"
	m := keyMatch{column: column.Name}
	untyped := column.TypeName == "" || column.TypeName == "BLOB"
	switch {
	case from.Kind.IsTime() && from.Spelling != rel.Unclear:
		m.value = timeFunction + "(" + asText + ", " + strconv.Itoa(int(from.Spelling)) + ")"
	case untyped && from.Kind.IsNumber(): // only text that is all a number equals its own cast
		m.value, m.digits = "iif(CAST(%[1]s AS NUMERIC) = %[1]s, %[1]s + 0, %[1]s)", asText
	case untyped && from != driver.BinaryType():
		m.value = "iif(typeof(%[1]s) = 'blob', %[1]s, " + asText + ")"
	}
	return m
}

// of returns a format applied to the key's column in a table, which may be empty.
func (m keyMatch) of(table, format string) string {
	return fmt.Sprintf(cmp.Or(format, "%s"), table+quoter.Quote(m.column))
}

// RespellKeys implements driver.Dialect.
func (Dialect) RespellKeys(c driver.Conn, s driver.Staging) error {
	var keys []keyMatch
	for i, column := range s.Columns {
		if slices.Contains(s.Keys, column.Name) {
			keys = append(keys, matchOf(column, s.Types[i]))
		}
	}
	if !slices.ContainsFunc(keys, func(m keyMatch) bool { return m.value != "" }) {
		return nil
	}
	var same, alike, values, held, assignments []string
	twins := "FALSE"
	for i, m := range keys {
		same = append(same, m.of("_new.", "")+" = "+m.of("_same.", ""))
		alike = append(alike, m.of("_new.", m.value)+" = "+m.of("_old.", m.value))
		values = append(values, m.of("", m.value))
		held = append(held, fmt.Sprintf("+%s AS key%d", m.of("_old.", ""), i)) // the plus keeps the copy from converting it
		assignments = append(assignments, fmt.Sprintf("%s = _held.key%d", m.of("", ""), i))
		if m.digits != "" {
			twins += " OR " + m.of("_new.", m.digits) + " <> " + m.of("_old.", m.digits)
		}
	}
	table := quoter.QuoteTable(s.Like)
	isNew := "NOT EXISTS (SELECT 1 FROM " + table + " AS _same WHERE " + strings.Join(same, " AND ") + ")"
	if first, err := driver.Texts(c, "SELECT 1 FROM "+s.Name+" AS _new WHERE "+isNew+" LIMIT 1"); len(first) == 0 {
		return err
	}
	found := s.Name + "_held"
	err := driver.ExecAll(c,
		fmt.Sprintf("CREATE INDEX temp.%[1]s_values ON %[1]s (%s)", s.Name, strings.Join(values, ", ")),
		fmt.Sprintf("CREATE TEMPORARY TABLE %s AS SELECT _new._rowid_ AS staged, %s AS twins, %s FROM %s AS _old CROSS JOIN %s AS _new ON %s WHERE %s",
			found, twins, strings.Join(held, ", "), table, s.Name, strings.Join(alike, " AND "), isNew))
	if err != nil {
		return err
	}
	if err := refuseDoubt(c, s, found); err != nil {
		return err
	}
	return c.Exec(fmt.Sprintf("UPDATE %[1]s SET %s FROM %s AS _held WHERE _held.staged = %[1]s._rowid_", s.Name, strings.Join(assignments, ", "), found))
}

// refuseDoubt fails if a staged row is like several of the table's, or like one whose digits differ.
func refuseDoubt(c driver.Conn, s driver.Staging, found string) error {
	rows, err := driver.Texts(c, fmt.Sprintf("SELECT _decant_twins, %s FROM (SELECT staged AS _decant_staged, max(twins) AS _decant_twins FROM %s "+
		"GROUP BY staged HAVING count(*) > 1 OR max(twins) LIMIT 1) JOIN %s AS _new ON _new._rowid_ = _decant_staged", quoter.QuoteAll(s.Keys), found, s.Name))
	if len(rows) == 0 {
		return err
	}
	key := diag.Quote(strings.Join(rows[0][1:], ", "))
	if rows[0][0] == "1" {
		return diag.Errorf("it holds the key %s with other digits, as 1.1 and 1.10 have, which may be versions", key).
			Hintf("state the key's type as text if they differ, or else spell them as the table does")
	}
	return diag.Errorf("it holds the key %s more than once, in other spellings", key).Hintf("delete all but one of those rows")
}
