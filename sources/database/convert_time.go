package database

import (
	"bytes"
	"fmt"
	"regexp"
	"time"

	"decant/engine/cells"
	"decant/sources/database/driver"
)

// serverTime matches the times that only a server can judge, and that none can misread: 0000-00-00, 20250102, infinity.
var serverTime = regexp.MustCompile(`^(\d{4,}-\d\d-\d\d( BC)?|\d{4,}-\d\d-\d\d 00:00:00(\.0+)?|\d{8}|-?infinity)$`)

func (t *target) appendTime(out, text []byte, as driver.Class) ([]byte, error) {
	var datetime cells.DateTime
	if !t.reader.ParseTime(text, &datetime) {
		if !serverTime.Match(text) {
			return nil, errNoDate
		}
		return append(out, text...), nil
	}
	const microseconds = 6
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
		return t.utcReader.Wall(&datetime).In(t.offset).AppendFormat(out, t.layout), nil
	}
	instant := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), t.zone)
	if instant.Hour() != wall.Hour() || instant.Minute() != wall.Minute() {
		return nil, fmt.Errorf("is a time that the clocks of %s skip, and would be moved", t.zone)
	}
	return instant.In(t.offset).AppendFormat(out, t.layout), nil
}

// secondsDigits counts the digits that a time needs after its seconds.
func secondsDigits(text []byte) int {
	_, clock, _ := bytes.Cut(text, []byte(":"))
	_, fraction, _ := bytes.Cut(clock, []byte("."))
	digits := len(fraction) - len(bytes.TrimLeft(fraction, "0123456789"))
	return len(bytes.TrimRight(fraction[:digits], "0"))
}
