package scalar

import (
	"fmt"
	"time"

	"decant/engine/cells"
	"decant/engine/rel"
)

// Unit is what the length of a window is counted in, by its name in an SQL interval.
type Unit string

// The units.
const (
	Milliseconds Unit = "milliseconds"
	Days         Unit = "days"
	Months       Unit = "months"
)

// Windows cuts the time on the recipe's clocks into spans of one length.
type Windows struct {
	Count int64
	Unit  Unit
	// Origin is a midnight, in UTC, at which one of them starts. For Months it is the first of a month.
	Origin time.Time
}

// Bounds gives the start and the end of the window that each time falls in. They are dates if the times and the length are whole days.
// own reads a column's dates, timestamps or instants, and onClock is the formula for what the clocks show then.
func (w Windows) Bounds(own, onClock rel.Expr) (start, end rel.Expr) {
	timestamp, from := rel.Of(rel.Timestamp), own.Type()
	size := rel.Apply(rel.Interval, rel.Other, rel.TextOf(fmt.Sprintf("%d %s", w.Count, w.Unit)))
	origin := rel.Literal{Text: w.Origin.Format(time.DateTime), T: timestamp}
	start = rel.Apply(rel.TimeBucket, rel.Timestamp, size, rel.Convert{Arg: onClock, T: timestamp}, origin)
	// The hour that the clocks repeat has short windows of its own. A longer window follows the clock, and is longer that night.
	if from.Zoned && w.Unit == Milliseconds && w.Count <= time.Hour.Milliseconds() {
		start = rel.InstantOf(rel.AtOffsetOf, start, own)
	}
	end = rel.Call{Name: "+", Args: []rel.Expr{start, size}, T: start.Type()}
	if from.Kind == rel.Date && w.Unit != Milliseconds {
		start, end = rel.Convert{Arg: start, T: from}, rel.Convert{Arg: end, T: from}
	}
	to := start.Type()
	start = mapTimes(own, start, func(zone *time.Location) change {
		startOf := w.starts()
		if !from.Zoned {
			return startOf
		}
		return func(at int64) int64 {
			_, seconds := time.UnixMicro(at).In(zone).Zone()
			offset := int64(seconds) * time.Second.Microseconds()
			if to.Zoned {
				return startOf(at+offset) - offset
			}
			return startOf(at + offset)
		}
	})
	return start, mapTimes(start, end, func(*time.Location) change { return w.ends() })
}

// change gives one time for another, both in microseconds since 1970.
type change func(at int64) int64

// mapTimes returns the call that changes each time that is not null. Each batch gets a change of its own.
func mapTimes(times, formula rel.Expr, newChange func(zone *time.Location) change) rel.Expr {
	fromDates, toDates := times.Type().Kind == rel.Date, formula.Type().Kind == rel.Date
	return &Call{args: []rel.Expr{times}, formula: formula, run: func(out *Column, args []Column, zone *time.Location) error {
		values, change := args[0].Values, newChange(zone)
		return out.writeValues(len(values), func(row int) cells.Value {
			if values[row].IsNull() {
				return values[row]
			}
			at := values[row].Int64()
			if fromDates {
				at *= cells.DayMicroseconds
			}
			at = change(at)
			if toDates {
				at /= cells.DayMicroseconds
			}
			return cells.Int(at)
		})
	}}
}

// starts gives the start of the window that a time on the clocks falls in.
func (w Windows) starts() change {
	if w.Unit != Months {
		origin, length := w.Origin.UnixMicro(), w.microseconds()
		return func(clock int64) int64 { return clock - remainder(clock-origin, length) }
	}
	return byDay(func(day int64) int64 {
		month := monthOf(day)
		return monthStart(month - remainder(month-monthOf(w.Origin.UnixMicro()), w.Count))
	})
}

// ends gives a window's end for its start.
func (w Windows) ends() change {
	if w.Unit != Months {
		return func(start int64) int64 { return start + w.microseconds() }
	}
	return byDay(func(start int64) int64 { return monthStart(monthOf(start) + w.Count) })
}

// byDay applies a change to each time's midnight. The calendar is slow, so it remembers the results for some years of days.
func byDay(ofMidnight change) change {
	var recent [1024]struct {
		midnight, result int64
		known            bool
	}
	return func(at int64) int64 {
		midnight := at - remainder(at, cells.DayMicroseconds)
		day := &recent[uint64(midnight/cells.DayMicroseconds)%uint64(len(recent))]
		if !day.known || day.midnight != midnight {
			day.midnight, day.result, day.known = midnight, ofMidnight(midnight), true
		}
		return day.result
	}
}

func (w Windows) microseconds() int64 {
	if w.Unit == Days {
		return w.Count * cells.DayMicroseconds
	}
	return w.Count * time.Millisecond.Microseconds()
}

// monthOf counts months from the year 0.
func monthOf(at int64) int64 {
	year, month, _ := time.UnixMicro(at).UTC().Date()
	return int64(year)*12 + int64(month-time.January)
}

func monthStart(month int64) int64 {
	return time.Date(0, time.January+time.Month(month), 1, 0, 0, 0, 0, time.UTC).UnixMicro()
}

// remainder is never negative, so that times before the origin round down too.
func remainder(n, divisor int64) int64 {
	rest := n % divisor
	if rest < 0 {
		rest += divisor
	}
	return rest
}
