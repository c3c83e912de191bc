package steps

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/scalar"
	"decant/internal/lazy"
)

// This file reads the lengths of time that steps take, such as 15 minutes or month.

// timeUnit is a unit of a length of time. It lasts count of a smaller one.
type timeUnit struct {
	names  string // what a recipe may call it, with spaces between
	count  int64
	of     scalar.Unit
	origin time.Time // the day on which one window starts
}

var (
	unixEpoch   = time.Unix(0, 0).UTC()
	firstMonday = unixEpoch.AddDate(0, 0, 4)
	year2000    = unixEpoch.AddDate(30, 0, 0)

	timeUnits = []timeUnit{
		{"ms millisecond 毫秒", 1, scalar.Milliseconds, unixEpoch},
		{"s sec second 秒", time.Second.Milliseconds(), scalar.Milliseconds, unixEpoch},
		{"m min minute 分 分钟", time.Minute.Milliseconds(), scalar.Milliseconds, unixEpoch},
		{"h hour 小时", time.Hour.Milliseconds(), scalar.Milliseconds, unixEpoch},
		{"d day 天 日", 1, scalar.Days, unixEpoch},
		{"w week 周", 7, scalar.Days, firstMonday},
		{"mo month 月 个月", 1, scalar.Months, year2000},
		{"q quarter 季度", 3, scalar.Months, year2000},
		{"y year 年", 12, scalar.Months, year2000},
	}
	countAndUnit = lazy.Regexp(`^([1-9]\d{0,4})? *(\D+)$`)
	noSpan       = lazy.Regexp(`^0 *\pL*$`)
)

// parseSize reads a count and a unit, as in 3 months, and returns them as one longer unit.
func parseSize(size string) (timeUnit, error) {
	// A capital M is refused, since it is a month to some tools and a minute to others.
	if match := countAndUnit().FindStringSubmatch(strings.TrimSpace(size)); match != nil && match[2] != "M" {
		count, _ := strconv.ParseInt(match[1], 10, 64) // It is 0 if the size has no count.
		for _, unit := range timeUnits {
			if unit.isNamed(match[2]) {
				unit.count *= max(count, 1)
				return unit, nil
			}
		}
	}
	return timeUnit{}, diag.About(size, "%q is no size of a window", size).
		Hintf("write a count up to 99999 and a unit, as in 10s, 5m, 1h, day, week, month, 3 months or year")
}

// isNamed reports whether word is one of the unit's names, or the plural of a long one.
func (u timeUnit) isNamed(word string) bool {
	return slices.ContainsFunc(strings.Fields(u.names), func(name string) bool {
		return strings.EqualFold(word, name) || len(name) > 2 && strings.EqualFold(word, name+"s")
	})
}

// ParseSpan reads a length of time in the units of a window's size, up to weeks. An empty text is no time.
func ParseSpan(text string) (time.Duration, error) {
	if text == "" || noSpan().MatchString(text) {
		return 0, nil
	}
	const day, mostDays = 24 * time.Hour, 99999
	unit, err := parseSize(text)
	switch {
	case err == nil && unit.of == scalar.Milliseconds:
		return time.Duration(unit.count) * time.Millisecond, nil
	case err == nil && unit.of == scalar.Days && unit.count <= mostDays:
		return time.Duration(unit.count) * day, nil
	}
	return 0, diag.About(text, "%q is no length of time", text).Hintf("write a count and a unit up to weeks, as in 30s, 5m, 2h or 3 days")
}
