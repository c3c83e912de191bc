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

const dayMicroseconds = int64(24 * time.Hour / time.Microsecond)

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
	start = mapTimes(own, start, func(at int64, zone *time.Location) int64 {
		var offset int64
		if from.Zoned {
			_, seconds := time.UnixMicro(at).In(zone).Zone()
			offset = int64(seconds) * time.Second.Microseconds()
		}
		if to.Zoned {
			return w.start(at+offset) - offset
		}
		return w.start(at + offset)
	})
	return start, mapTimes(start, end, func(at int64, _ *time.Location) int64 { return w.end(at) })
}

// mapTimes returns the call that changes each time that is not null. change takes and gives microseconds, also for dates.
func mapTimes(times, formula rel.Expr, change func(at int64, zone *time.Location) int64) rel.Expr {
	fromDates, toDates := times.Type().Kind == rel.Date, formula.Type().Kind == rel.Date
	return &Call{args: []rel.Expr{times}, formula: formula, run: func(out *Column, args []Column, zone *time.Location) error {
		values := args[0].Values
		return out.writeValues(len(values), func(row int) cells.Value {
			if values[row].IsNull() {
				return values[row]
			}
			at := values[row].Int64()
			if fromDates {
				at *= dayMicroseconds
			}
			at = change(at, zone)
			if toDates {
				at /= dayMicroseconds
			}
			return cells.Int(at)
		})
	}}
}

func (w Windows) start(clock int64) int64 {
	if w.Unit != Months {
		return clock - remainder(clock-w.Origin.UnixMicro(), w.microseconds())
	}
	month := monthOf(time.UnixMicro(clock).UTC())
	return startOf(month - remainder(month-monthOf(w.Origin), w.Count))
}

func (w Windows) end(start int64) int64 {
	if w.Unit != Months {
		return start + w.microseconds()
	}
	return startOf(monthOf(time.UnixMicro(start).UTC()) + w.Count)
}

func (w Windows) microseconds() int64 {
	if w.Unit == Days {
		return w.Count * dayMicroseconds
	}
	return w.Count * time.Millisecond.Microseconds()
}

// monthOf counts months from the year 0.
func monthOf(t time.Time) int64 {
	year, month, _ := t.Date()
	return int64(year)*12 + int64(month-time.January)
}

func startOf(month int64) int64 {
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
