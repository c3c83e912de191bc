package cells

import (
	"cmp"

	"decant/engine/rel"
)

type dateStatistics struct {
	count                    int
	either, shortYear, clock bool
	zoned                    bool
	finer                    bool // some time is finer than a timestamp holds, so typed outputs keep the cells as text
	onlyDay, onlyMonth       bool // some cell is a date only with the day, or the month, first
}

func (t *dateStatistics) add(d *DateTime) bool {
	day, month := d.Valid(rel.DayFirst), d.Valid(rel.MonthFirst)
	if !day && !month && !d.ShortYear {
		return false
	}
	t.count++
	t.either = t.either || d.Either
	t.shortYear = t.shortYear || d.ShortYear
	t.clock = t.clock || d.HasTime
	t.zoned = t.zoned || d.zoned
	t.finer = t.finer || d.Finer
	t.onlyDay = t.onlyDay || day && !month
	t.onlyMonth = t.onlyMonth || month && !day
	return true
}

func (g *Guesser) dateType() rel.Type {
	dates := g.dates
	t := rel.Type{Kind: max(rel.Date, g.Hint.Pin.Kind), Spelling: g.Hint.Pin.Spelling, HasInvalid: dates.count < g.total || dates.finer}
	if dates.clock {
		t.Kind, t.Zoned = rel.Timestamp, dates.zoned
	}
	switch {
	case dates.shortYear:
		t.Spelling = rel.Unclear
	case t.Spelling != rel.Plain:
		t.HasInvalid = t.HasInvalid || dates.onlyMonth && t.Spelling == rel.DayFirst || dates.onlyDay && t.Spelling == rel.MonthFirst
	case !dates.either:
	case dates.onlyDay == dates.onlyMonth:
		t.Spelling = rel.Unclear
	case dates.onlyDay:
		t.Spelling = rel.DayFirst
	default:
		t.Spelling = rel.MonthFirst
	}
	return t
}

type durationStatistics struct {
	count, twoParts int
	twelveHour      bool
	unlikeClock     bool
}

func (t *durationStatistics) add(d *Duration) {
	t.count++
	if d.twoParts {
		t.twoParts++
	}
	t.twelveHour = t.twelveHour || d.twelveHour
	t.unlikeClock = t.unlikeClock || !d.likeClock
}

// spelling is Unclear for 58:20 beside 1:02:03, which is how the lengths of films and races are written.
func (t *durationStatistics) spelling() rel.Spelling {
	switch {
	case t.twelveHour:
		return rel.TwelveHour
	case t.twoParts == t.count:
		return rel.NoSeconds
	case t.twoParts > 0 && t.unlikeClock:
		return rel.Unclear
	}
	return rel.Plain
}

func (g *Guesser) durationType() rel.Type {
	spelling := cmp.Or(g.Hint.Pin.Spelling, g.durations.spelling())
	return rel.Type{Kind: rel.Duration, Spelling: spelling, HasInvalid: g.durations.count < g.total}
}

// fitsSpelling reports whether a cell leaves the spelling that was found for its column as it is.
func (d *Duration) fitsSpelling(spelling rel.Spelling) bool {
	switch spelling {
	case rel.NoSeconds:
		return d.twoParts
	case rel.Plain:
		return !d.twoParts && !d.twelveHour && d.likeClock
	default:
		return true
	}
}
