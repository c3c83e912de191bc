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
		t.Kind, t.Zoned, t.Finer = rel.Timestamp, dates.zoned, dates.finer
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
	count, twoParts     int
	ratios              int // cells such as 16:9, 1:100 and +08:00, which are no times
	twelveHour, noHours bool
	unlikeClock         bool
}

func (t *durationStatistics) add(d *Duration) {
	t.count++
	if d.twoParts {
		t.twoParts++
	}
	t.twelveHour = t.twelveHour || d.twelveHour
	t.noHours = t.noHours || d.noHours
	t.unlikeClock = t.unlikeClock || !d.likeClock
}

// areRatios reports whether too many cells are ratios for them to be slips, so that 3:16 among them is one too.
func (t *durationStatistics) areRatios() bool {
	const timesPerSlip = 20
	return t.ratios*timesPerSlip > t.count
}

// spelling is Unclear for 58:20 beside 1:02:03, which is how the lengths of films and races are written.
func (t *durationStatistics) spelling() rel.Spelling {
	switch {
	case t.twelveHour && t.noHours:
		return rel.Unclear
	case t.twelveHour:
		return rel.TwelveHour
	case t.noHours:
		return rel.MinutesFirst
	case t.twoParts == t.count:
		return rel.NoSeconds
	case t.twoParts == 0:
		return rel.Plain
	case t.unlikeClock:
		return rel.Unclear
	}
	return rel.HoursFirst
}

func (g *Guesser) durationType() rel.Type {
	seen, stated := &g.durations, g.Hint.Pin.Spelling
	t := rel.Type{Kind: rel.Duration, Spelling: cmp.Or(stated, seen.spelling()), HasInvalid: seen.count < g.total}
	t.Clock = !seen.unlikeClock && stated != rel.MinutesFirst
	return t
}

// fits reports whether a cell leaves the type that was found for its column as it is.
func (d *Duration) fits(t rel.Type) bool {
	switch {
	case t.Spelling == rel.TwelveHour:
		return !d.noHours
	case d.twelveHour || t.Clock && !d.likeClock:
		return false
	case t.Spelling == rel.NoSeconds:
		return d.twoParts
	}
	return t.Spelling != rel.Plain || !d.twoParts && !d.noHours
}
