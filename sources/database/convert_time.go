package database

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"time"

	"decant/engine/cells"
	"decant/sources/database/driver"
)

// serverTime matches the times that only a server can judge, and that none can misread: 0000-00-00, 20250102, infinity.
var serverTime = regexp.MustCompile(`^(\d{4,}-\d\d-\d\d( BC)?|\d{4,}-\d\d-\d\d 00:00:00(\.0+)?|\d{8}|-?infinity)$`)

// distantTime matches PostgreSQL's times BC, past the year 9999, or with seconds in their offset. Its group is the offset.
var distantTime = regexp.MustCompile(`^\d{4,}-\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)?([+-]\d\d(?::\d\d){0,2})?(?: BC)?$`)

const (
	instantLayout = cells.TimestampLayout + "-07:00"
	microseconds  = 6
)

// checkUnread refuses a time that is left to the server, unless the column takes all of it.
func (t *target) checkUnread(text []byte, as driver.Class) error {
	if serverTime.Match(text) {
		return nil
	}
	match := distantTime.FindSubmatch(text)
	switch {
	case match == nil || as == driver.ClassDate || (len(match[1]) > 0) != (as == driver.ClassInstant):
		return errNoDate
	case secondsDigits(text) > min(t.Scale, microseconds):
		return driver.ErrRounded
	}
	return nil
}

func (t *target) appendTime(out, text []byte, as driver.Class) ([]byte, error) {
	var datetime cells.DateTime
	if !t.reader.ParseTime(text, &datetime) {
		return append(out, text...), t.checkUnread(text, as)
	}
	wall := t.reader.Wall(&datetime)
	switch {
	case as == driver.ClassDate && !wall.Equal(wall.Truncate(24*time.Hour)):
		return nil, driver.ErrCut
	case as == driver.ClassDate:
		return wall.AppendFormat(out, cells.DateLayout), nil
	case secondsDigits(text) > min(t.Scale, microseconds):
		return nil, driver.ErrRounded
	case as == driver.ClassTimestamp:
		return wall.AppendFormat(out, cells.TimestampLayout), nil
	case datetime.Zoned():
		return t.utcReader.Wall(&datetime).In(t.offset).AppendFormat(out, instantLayout), nil
	}
	zone := t.zone
	if t.serverZone {
		zone = cmp.Or(t.clock, time.UTC)
	}
	instant := cells.InstantAt(wall, zone).In(zone)
	if instant.Hour() != wall.Hour() || instant.Minute() != wall.Minute() {
		return nil, fmt.Errorf("is a time that the clocks of %s skip, and would be moved", zone)
	}
	if t.from.FromInstants && cells.ShowsTwice(instant) {
		return nil, driver.ErrShownTwice
	}
	if t.serverZone {
		return wall.AppendFormat(out, cells.TimestampLayout), nil
	}
	return instant.In(t.offset).AppendFormat(out, instantLayout), nil
}

// secondsDigits counts the digits that a time needs after its seconds.
func secondsDigits(text []byte) int {
	_, clock, _ := bytes.Cut(text, []byte(":"))
	_, fraction, _ := bytes.Cut(clock, []byte("."))
	digits := len(fraction) - len(bytes.TrimLeft(fraction, "0123456789"))
	return len(bytes.TrimRight(fraction[:digits], "0"))
}
