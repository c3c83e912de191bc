package local

import (
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// spans cuts a column's values into the spans that complete wants a row in. Values count as rel.Spacing says.
type spans struct {
	rel.Spacing
	of   rel.Type
	zone *time.Location
}

// stretch is the spans from that of one value to that of a later one, which are numbered 0 and last.
type stretch struct {
	last int64
	// at returns the value for a new row in one of them.
	at func(span int64) int64
}

// between returns the stretch of two values. New ones have the place in their spans that first has in its own.
func (s spans) between(first, from, to int64) stretch {
	if !s.of.Zoned {
		return s.onClocks(first, from, to)
	}
	firstClock, fromClock, toClock := s.clock(first), s.clock(from), s.clock(to)
	// Short spans follow the time that passes, so the hour which the clocks repeat has its rows twice.
	// So do rows that are evenly spaced in that time but not on the clocks, such as those of each midnight in UTC.
	if s.Months == 0 && (s.Length <= time.Hour.Microseconds() || s.even(first, from, to) && !s.even(firstClock, fromClock, toClock)) {
		s.Origin -= firstClock - first
		return s.onClocks(first, from, to)
	}
	clocks := s.onClocks(firstClock, fromClock, toClock)
	return stretch{clocks.last, func(span int64) int64 { return s.instant(clocks.at(span)) }}
}

func (s spans) even(first, from, to int64) bool {
	return (from-first)%s.Length == 0 && (to-first)%s.Length == 0
}

// onClocks is between for values that have no zone.
func (s spans) onClocks(first, from, to int64) stretch {
	if s.Months > 0 {
		return s.ofMonths(time.UnixMicro(first).UTC(), time.UnixMicro(from).UTC(), time.UnixMicro(to).UTC())
	}
	number := func(value int64) int64 { return cells.FloorDiv(value-s.Origin, s.Length) }
	start, length := first+(number(from)-number(first))*s.Length, s.Length
	return stretch{number(to) - number(from), func(span int64) int64 { return start + span*length }}
}

func (s spans) ofMonths(first, from, to time.Time) stretch {
	month := func(t time.Time) int64 { return int64(t.Year())*12 + int64(t.Month()) }
	number := func(t time.Time) int64 {
		return cells.FloorDiv(month(t)-month(time.UnixMicro(s.Origin).UTC()), s.Months)
	}
	start, months := month(first)+(number(from)-number(first))*s.Months, s.Months
	return stretch{number(to) - number(from), func(span int64) int64 {
		end := time.Date(0, time.Month(start+span*months+1), 0, first.Hour(), first.Minute(), first.Second(), first.Nanosecond(), time.UTC)
		return end.AddDate(0, 0, min(0, dayOfMonth(first, from, to)-end.Day())).UnixMicro()
	}}
}

// dayOfMonth returns the day on which a monthly series falls, or 31 for the month's end.
// One that starts on 28 February may be either, and then the rows around a gap tell.
func dayOfMonth(first, from, to time.Time) int {
	for _, t := range [...]time.Time{first, from, to} {
		if endsMonth := t.AddDate(0, 0, 1).Day() == 1; !endsMonth && t.Day() >= first.Day() {
			return t.Day()
		}
	}
	return 31
}

// skipped reports whether a value is a time that the clocks never show, on the night when they are set forward.
// A span of more than an hour is not all skipped, and so has its row.
func (s spans) skipped(value int64) bool {
	return s.of.Kind == rel.Timestamp && !s.of.Zoned && s.Months == 0 && s.Length <= time.Hour.Microseconds() && s.clock(s.instant(value)) != value
}

func (s spans) clock(instant int64) int64 {
	_, offset := time.UnixMicro(instant).In(s.zone).Zone()
	return instant + int64(offset)*time.Second.Microseconds()
}

func (s spans) instant(clock int64) int64 {
	return cells.InstantAt(time.UnixMicro(clock).UTC(), s.zone).UnixMicro()
}
