package plot

import (
	"fmt"
	"time"

	"decant/engine/cells"
)

// Period is a length of time that rows are gathered by. Periods go by the recipe's clocks, and a week starts on Monday.
type Period int

// The periods, from the shortest.
const (
	Second Period = iota + 1
	TenSeconds
	Minute
	TenMinutes
	Hour
	SixHours
	Day
	Week
	Month
	Quarter
	Year
	Decade
	Century
)

const daySeconds = 24 * 60 * 60

// periods holds each one's length, in seconds or else in months, and the layout that tells its starts apart.
var periods = [...]struct {
	name            string
	seconds, months int64
	layout          string
}{
	Second:     {"second", 1, 0, time.DateTime},
	TenSeconds: {"10 seconds", 10, 0, time.DateTime},
	Minute:     {"minute", 60, 0, "2006-01-02 15:04"},
	TenMinutes: {"10 minutes", 600, 0, "2006-01-02 15:04"},
	Hour:       {"hour", 3600, 0, "2006-01-02 15:04"},
	SixHours:   {"6 hours", 6 * 3600, 0, "2006-01-02 15:04"},
	Day:        {"day", daySeconds, 0, time.DateOnly},
	Week:       {"week", 7 * daySeconds, 0, time.DateOnly},
	Month:      {"month", 0, 1, "2006-01"},
	Quarter:    {"quarter", 0, 3, "2006"},
	Year:       {"year", 0, 12, "2006"},
	Decade:     {"10 years", 0, 120, "2006"},
	Century:    {"100 years", 0, 1200, "2006"},
}

func (p Period) String() string { return periods[p].name }

// Label writes the start of a period.
func (p Period) Label(start time.Time) string {
	if p == Quarter {
		return fmt.Sprintf("%d Q%d", start.Year(), (start.Month()+2)/3)
	}
	return start.Format(periods[p].layout)
}

// firstMonday is the time from which periods of a fixed length are counted.
const firstMonday = 4 * daySeconds

// number counts the periods up to the one that holds a time, which is given in seconds.
func (p Period) number(seconds int64) int64 {
	if length := periods[p].seconds; length > 0 {
		return cells.FloorDiv(seconds-firstMonday, length)
	}
	year, month, _ := time.Unix(seconds, 0).UTC().Date()
	return cells.FloorDiv(int64(year)*12+int64(month)-1, periods[p].months)
}

// start is the inverse of number.
func (p Period) start(number int64) time.Time {
	if length := periods[p].seconds; length > 0 {
		return time.Unix(number*length+firstMonday, 0).UTC()
	}
	return time.Date(0, time.Month(number*periods[p].months+1), 1, 0, 0, 0, 0, time.UTC)
}

// startedBy returns the longest period, up to p, that starts at a time. It passes over weeks, which months are not made of.
func (p Period) startedBy(seconds int64) Period {
	for p > Second && (p == Week || p.start(p.number(seconds)).Unix() != seconds) {
		p--
	}
	return p
}

func unixSeconds(microseconds int64) int64 { return cells.FloorDiv(microseconds, 1e6) }

// isLikelyDay reports whether a day, counted from 1970, lies in the years 1900 to 2099.
func isLikelyDay(day int64) bool {
	year := Year.number(day * daySeconds)
	return 1900 <= year && year < 2100
}
