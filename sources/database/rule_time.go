package database

import (
	"bytes"
	"fmt"
	"regexp"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// serverTime matches the times that only a server can judge, and that none can misread: 0000-00-00, 20250102, infinity.
var serverTime = regexp.MustCompile(`^(\d{4,}-\d\d-\d\d( BC)?|\d{4,}-\d\d-\d\d 00:00:00(\.0+)?|\d{8}|-?infinity)$`)

func (t *target) appendTime(out, text []byte, as holds) ([]byte, error) {
	var moment cells.DateTime
	spelling := t.from.Type.Spelling
	if !moment.Parse(text) || !moment.Valid(spelling) {
		if !serverTime.Match(text) {
			return nil, errNoDate
		}
		return append(out, text...), nil
	}
	const microseconds = 6
	wall := moment.Wall(spelling, t.zone)
	switch {
	case as == holdsDate && !wall.Equal(wall.Truncate(24*time.Hour)):
		return nil, errCut
	case as == holdsDate:
		return wall.AppendFormat(out, cells.DateLayout), nil
	case secondsDigits(text) > min(t.scale, microseconds):
		return nil, errRounded
	case as == holdsTimestamp:
		return wall.AppendFormat(out, cells.TimestampLayout), nil
	case hasOffset(&moment, spelling):
		return moment.Wall(spelling, time.UTC).In(t.clock).AppendFormat(out, t.layout), nil
	}
	instant := time.Date(wall.Year(), wall.Month(), wall.Day(), wall.Hour(), wall.Minute(), wall.Second(), wall.Nanosecond(), t.zone)
	if instant.Hour() != wall.Hour() || instant.Minute() != wall.Minute() {
		return nil, fmt.Errorf("is a time that the clocks of %s skip, and would be moved", t.zone)
	}
	return instant.In(t.clock).AppendFormat(out, t.layout), nil
}

var anotherZone = time.FixedZone("", 3600)

// hasOffset reports whether a moment says its own zone, which is when its clock time depends on where it is read.
func hasOffset(moment *cells.DateTime, spelling rel.Spelling) bool {
	return !moment.Wall(spelling, time.UTC).Equal(moment.Wall(spelling, anotherZone))
}

// secondsDigits counts the digits that a time needs after its seconds.
func secondsDigits(text []byte) int {
	_, clock, _ := bytes.Cut(text, []byte(":"))
	_, fraction, _ := bytes.Cut(clock, []byte("."))
	digits := len(fraction) - len(bytes.TrimLeft(fraction, "0123456789"))
	return len(bytes.TrimRight(fraction[:digits], "0"))
}
