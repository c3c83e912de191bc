package mysql

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"time"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file reads and writes TIMESTAMP, which the server holds as an instant and shows with no offset.

// inUTC is a format that turns the name of a TIMESTAMP into SQL for its time in UTC.
const inUTC = "TIMESTAMP '1970-01-01 00:00:00' + INTERVAL IF(%[1]s IS NULL, NULL, COALESCE(UNIX_TIMESTAMP(%[1]s), 0)) SECOND"

// describeInstants completes the column of a TIMESTAMP. In a zone that the recipe names, the two passes of an hour are told apart.
func (c *conn) describeInstants(column *driver.Column) {
	column.Type.FromInstants, column.InUTC = true, inUTC
	switch {
	case c.sessionZone != c.zone:
		column.Format = c.appendInZone
	case c.zone != time.UTC && !c.keepsServerZone:
		// Only a table's own column is asked for its instant. MySQL's temporary tables mix the two passes up.
		column.ExactInTable, column.Format = "CONCAT(%[1]s, '@', FLOOR(UNIX_TIMESTAMP(%[1]s)))", c.appendWithSeconds
	}
}

// appendInZone turns a time in the session's zone into one in the recipe's zone.
func (c *conn) appendInZone(out, text []byte) []byte {
	whole := min(len(text), len(time.DateTime))
	instant, err := time.ParseInLocation(time.DateTime, string(text[:whole]), c.sessionZone)
	if err != nil { // the zero time
		return append(out, text...)
	}
	return c.appendOffset(append(instant.In(c.zone).AppendFormat(out, time.DateTime), text[whole:]...), instant)
}

// appendWithSeconds appends a time that may be followed by its seconds since 1970.
func (c *conn) appendWithSeconds(out, text []byte) []byte {
	clock, digits, _ := bytes.Cut(text, []byte("@"))
	seconds, err := strconv.ParseInt(string(digits), 10, 64)
	if err != nil {
		return append(out, clock...)
	}
	return c.appendOffset(append(out, clock...), time.Unix(seconds, 0))
}

// appendOffset appends an instant's offset if the recipe's clocks show its time twice.
func (c *conn) appendOffset(out []byte, instant time.Time) []byte {
	if local := instant.In(c.zone); cells.ShowsTwice(local) {
		return local.AppendFormat(out, "-07:00")
	}
	return out
}

// instantSQL puts the session at the offset that the server's zone has now, and returns the expression that brings
// a time there. The table's defaults and triggers then see the server's clock, and yet no hour comes twice.
// With onlyOnce, it refuses a time that the server's clocks show twice.
func (c *conn) instantSQL(sent *time.Location, onlyOnce bool) (string, error) {
	own := literal(c.serverZone)
	seconds, err := driver.FirstColumn(c, "SELECT TIMESTAMPDIFF(SECOND, UTC_TIMESTAMP(), CONVERT_TZ(UTC_TIMESTAMP(), '+00:00', "+own+"))")
	if err != nil {
		return "", err
	}
	east, err := strconv.Atoi(seconds[0])
	if err != nil {
		return "", err
	}
	session := time.FixedZone("", east)
	from, to := offsetLiteral(sent), offsetLiteral(session)
	clock := "TRIM(TRAILING " + from + " FROM ?)"
	zone := "IF(RIGHT(?, 6) = " + from + ", " + from + ", " + own + ")"
	move := func(time string) string { return "CONVERT_TZ(" + time + ", " + zone + ", " + to + ")" }
	isShown := func(moved string) string { return "CONVERT_TZ(" + moved + ", " + to + ", " + zone + ") = " + clock }
	sql := "CASE WHEN LEFT(?, 4) = '0000' THEN " + clock
	if onlyOnce { // such a time fits the offsets of both the day before and the day after
		early, late := move(clock+" - INTERVAL 1 DAY")+" + INTERVAL 1 DAY", move(clock+" + INTERVAL 1 DAY")+" - INTERVAL 1 DAY"
		sql += " WHEN " + early + " < " + late + " AND " + isShown(early) + " AND " + isShown(late) + " THEN " + faultSQL(shownTwice)
	}
	// CONVERT_TZ would move a time that the clocks skip.
	return sql + " WHEN " + isShown(move(clock)) + " THEN " + move(clock) + " ELSE " + faultSQL(neverShown) + " END", c.setOffset(session)
}

// The faults that instantSQL finds.
const (
	shownTwice = "shown twice"
	neverShown = "never shown"
)

// faultSQL returns an expression that makes the server refuse the row, with a message that holds the fault and the value.
func faultSQL(fault string) string { return "CONCAT(CAST(CONCAT('" + fault + ": ', ?) AS SIGNED))" }

var faultInMessage = regexp.MustCompile(`'(` + shownTwice + `|` + neverShown + `): ([^']*)'`)

// clockFault returns the error that faultSQL has put into a message of the server's, if it has.
func clockFault(message string) error {
	match := faultInMessage.FindStringSubmatch(message)
	switch {
	case match == nil:
		return nil
	case match[1] == shownTwice:
		return diag.Errorf("%s %w", diag.Quote(match[2]), driver.ErrShownTwice).Hintf(driver.ShownTwiceHint)
	}
	return fmt.Errorf("%s is a time that the server's clocks skip, and would be moved", diag.Quote(match[2]))
}
