package examples

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// timeField is what a part of a time tells, however it is written.
type timeField uint8

const (
	noField timeField = iota
	yearField
	monthField
	dayField
	weekdayField
	hourField
	minuteField
	secondField
	meridiemField
	otherField
)

// timePart is something that can be written of a time.
type timePart struct {
	head, tail string
	directive  string // if it is no more than a call of strftime
	field      timeField
	needs      fields
	cost       float64
	write      func(time.Time) string
}

var timeParts = sync.OnceValue(func() (parts []timePart) {
	directives := func(field timeField, needs fields, cost float64, list string) {
		for i, directive := range strings.Fields(list) {
			part := timePart{"strftime(", ", '" + directive + "')", directive, field, needs, cost + 0.03*float64(i),
				func(t time.Time) string { return strftime(t, directive) }}
			parts = append(parts, part)
			if !strings.ContainsAny(directive, "aAbBp") {
				continue
			}
			for _, o := range []op{upper, lower, left(1, 2), left(2, 2)} {
				parts = append(parts, timePart{o.head + part.head, part.tail + o.tail, "", field, needs, part.cost + 0.3 + o.cost,
					func(t time.Time) string { return o.apply(part.write(t)).Text }})
			}
		}
	}
	directives(yearField, hasYear, 0.4, "%Y %y")
	directives(monthField, hasMonth, 0.4, "%m %-m %b %B")
	directives(dayField, hasDay, 0.4, "%d %-d")
	directives(weekdayField, hasDate, 0.5, "%a %A")
	directives(otherField, hasDate, 1.6, "%V %j %-j")
	directives(hourField, hasClock, 0.4, "%H %-H %-I %I")
	directives(minuteField, hasClock, 0.4, "%M")
	directives(minuteField, hasClock, 1.2, "%-M")
	directives(secondField, hasClock, 0.5, "%S")
	directives(secondField, hasClock, 1.3, "%-S")
	directives(meridiemField, hasClock, 0.4, "%p")
	directives(otherField, hasClock, 1.2, "%g")
	text := func(head, tail string, needs fields, cost float64, write func(time.Time) string) {
		parts = append(parts, timePart{head, tail, "", otherField, needs, cost, write})
	}
	number := func(head, tail string, needs fields, cost float64, of func(time.Time) int) {
		text(head, tail, needs, cost, func(t time.Time) string { return strconv.Itoa(of(t)) })
	}
	number("quarter(", ")", hasMonth, 1.4, func(t time.Time) int { return (int(t.Month()) + 2) / 3 })
	number("week(", ")", hasDate, 1.8, isoWeek)
	number("isodow(", ")", hasDate, 2.2, isoDay)
	number("(day(", ") + 6) // 7", hasDay, 2.4, func(t time.Time) int { return (t.Day() + 6) / 7 })
	number("(month(", ") + 5) // 6", hasMonth, 2.6, func(t time.Time) int { return (int(t.Month()) + 5) / 6 })
	const weekdays = "一二三四五六日"
	text("substr('"+weekdays+"', isodow(", "), 1)", hasDate, 1.4, func(t time.Time) string { return string([]rune(weekdays)[isoDay(t)-1]) })
	// A case with an else would give th for null too.
	suffixes := "stndrd" + strings.Repeat("th", 17) + "stndrd" + strings.Repeat("th", 7) + "st"
	text("substr('"+suffixes+"', day(", ") * 2 - 1, 2)", hasDay, 2, func(t time.Time) string { return suffixes[2*t.Day()-2:][:2] })
	return parts
})

// styleCost is what a part of a time pays for going badly with the parts before it.
// Where a text holds two times, as a band does, each is written in one stretch and both in the same way.
func (p *piece) styleCost(before *path) (cost float64) {
	const switchCost, repeatCost, unlikeEndsCost, clashCost = 2, 1.5, 0.8, 0.3
	if p.field == noField {
		return 0
	}
	repeats, last := false, (*piece)(nil)
	for ; before != nil; before = before.before {
		other := before.piece
		if other == nil || other.field == noField || other.column != p.column {
			continue
		}
		if last == nil {
			last = other
		}
		same := other.field == p.field && p.field != otherField
		repeats = repeats || same && other.basis == last.basis
		pair := func(a, b string) bool {
			return p.directive == a && other.directive == b || p.directive == b && other.directive == a
		}
		switch {
		case same && other.basis == p.basis:
			cost += repeatCost
		case same && other.directive != p.directive:
			cost += unlikeEndsCost
		case p.field == meridiemField && slices.Contains([]string{"%H", "%-H"}, other.directive):
			cost += unlikeEndsCost
		case pair("%-d", "%m"), pair("%d", "%-m"), pair("%d", "%B"):
			cost += clashCost
		}
	}
	if last != nil && last.basis != p.basis && !repeats {
		cost += switchCost
	}
	return cost
}

// shift moves a time to an end of the band that it lies in.
type shift struct {
	band       string // what the two ends share
	head, tail string
	needs      fields
	cost       float64
	move       func(time.Time) time.Time
	// signs are runs of directives, one of which has to stand in each example.
	signs [][]string
}

var shifts = sync.OnceValue(func() (all []shift) {
	hourSigns := [][]string{{"%-H"}, {"%-I"}}
	minuteSigns := [][]string{{"%-H", ":", "%M"}, {"%-I", ":", "%M"}, {"%H", "%M"}}
	interval := func(span time.Duration) string {
		switch {
		case span%time.Hour == 0:
			return fmt.Sprintf("interval %d hour", span/time.Hour)
		case span%time.Minute == 0:
			return fmt.Sprintf("interval %d minute", span/time.Minute)
		}
		return fmt.Sprintf("interval %d second", span/time.Second)
	}
	for rank, minutes := range []time.Duration{60, 30, 15, 120, 10, 5, 180, 240, 360, 20, 720} {
		width, cost := minutes*time.Minute, 0.03*float64(rank)
		head := "time_bucket(" + interval(width) + ", "
		add := func(band, tail string, cost float64, before, after time.Duration) {
			signs := minuteSigns
			if width%time.Hour == 0 && after%time.Hour == 0 {
				signs = hourSigns
			}
			all = append(all, shift{band, head, tail, hasClock, cost, func(t time.Time) time.Time { return t.Add(before).Truncate(width).Add(after) }, signs})
		}
		add(head, ")", cost, 0, 0)
		add(head, ") + "+interval(width), cost+0.3, 0, width)
		add(head, ") + "+interval(width-time.Minute), cost+0.5, 0, width-time.Minute)
		add(head+"nearest", " + "+interval(width/2)+")", cost+0.2, width/2, 0)
		add(head+"up", " - interval 1 second) + "+interval(width), cost+0.4, -time.Second, width)
	}
	daySigns := [][]string{{"%-d"}}
	days := func(band, head, tail string, cost float64, move func(time.Time) time.Time) {
		all = append(all, shift{band, head, tail, hasDate, cost, func(t time.Time) time.Time { return move(t).Truncate(24 * time.Hour) }, daySigns})
	}
	weekday := func(ahead, after int) func(time.Time) time.Time {
		return func(t time.Time) time.Time { return t.AddDate(0, 0, ahead+1-isoDay(t.AddDate(0, 0, ahead))+after) }
	}
	days("week", "date_trunc('week', ", ")", 0.3, weekday(0, 0))
	days("week", "date_trunc('week', ", ") + interval 6 day", 0.5, weekday(0, 6))
	days("Sunday's week", "date_trunc('week', ", " + interval 1 day) - interval 1 day", 0.6, weekday(1, -1))
	days("Sunday's week", "date_trunc('week', ", " + interval 1 day) + interval 5 day", 0.7, weekday(1, 5))
	days("month", "date_trunc('month', ", ")", 0.3, func(t time.Time) time.Time { return t.AddDate(0, 0, 1-t.Day()) })
	days("month", "last_day(", ")", 0.3, func(t time.Time) time.Time { return time.Date(t.Year(), t.Month()+1, 0, 0, 0, 0, 0, time.UTC) })
	return all
})
