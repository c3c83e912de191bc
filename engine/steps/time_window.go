package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
)

type timeWindow struct {
	Column spec.Column `spec:"required" help:"The column of dates or timestamps"`
	Size   string      `spec:"required" help:"The length of a window, as in 10s, 5m, 1h, day, week, month, 3 months or year"`
}

// windowUnit is a unit of a window's size. It is count of the SQL interval unit named by of.
type windowUnit struct {
	names  string // what a recipe may call it, with spaces between
	count  int64
	of     string
	origin string // the day on which one window starts
}

const (
	windowMilliseconds = "milliseconds"
	unixEpoch          = "1970-01-01"
)

var (
	windowUnits = []windowUnit{
		{"ms millisecond 毫秒", 1, windowMilliseconds, unixEpoch},
		{"s sec second 秒", time.Second.Milliseconds(), windowMilliseconds, unixEpoch},
		{"m min minute 分 分钟", time.Minute.Milliseconds(), windowMilliseconds, unixEpoch},
		{"h hour 小时", time.Hour.Milliseconds(), windowMilliseconds, unixEpoch},
		{"d day 天 日", 1, "days", unixEpoch},
		{"w week 周", 7, "days", "1970-01-05"}, // a Monday
		{"mo month 月 个月", 1, "months", "2000-01-01"},
		{"q quarter 季度", 3, "months", "2000-01-01"},
		{"y year 年", 12, "months", "2000-01-01"},
	}
	windowSize = regexp.MustCompile(`^([1-9]\d{0,4})? *(\D+)$`)
)

// unit returns the window's whole size as one unit.
func (w *timeWindow) unit() (windowUnit, error) {
	// A capital M is refused, since it is a month to some tools and a minute to others.
	if match := windowSize.FindStringSubmatch(strings.TrimSpace(w.Size)); match != nil && match[2] != "M" {
		count, _ := strconv.ParseInt(match[1], 10, 64) // It is 0 if the size has no count.
		for _, unit := range windowUnits {
			if unit.isNamed(match[2]) {
				unit.count *= max(count, 1)
				return unit, nil
			}
		}
	}
	return windowUnit{}, diag.About(w.Size, "%q is no size of a window", w.Size).
		Hintf("write a count up to 99999 and a unit, as in 10s, 5m, 1h, day, week, month, 3 months or year")
}

// isNamed reports whether word is one of the unit's names, or the plural of a long one.
func (u windowUnit) isNamed(word string) bool {
	return slices.ContainsFunc(strings.Fields(u.names), func(name string) bool {
		return strings.EqualFold(word, name) || len(name) > 2 && strings.EqualFold(word, name+"s")
	})
}

// bounds returns the start and the end of each row's window. They are dates if the column and the size are whole days.
func (w *timeWindow) bounds(schema rel.Schema) ([]rel.Field, error) {
	unit, err := w.unit()
	if err != nil {
		return nil, err
	}
	at, err := w.Column.In(schema)
	if err != nil {
		return nil, err
	}
	datetime, err := formula.TimeOf(schema, at)
	if err != nil {
		return nil, err
	}
	timestamp := rel.Of(rel.Timestamp)
	size := rel.Apply(rel.Interval, rel.Other, rel.TextOf(fmt.Sprintf("%d %s", unit.count, unit.of)))
	origin := rel.Literal{Text: unit.origin + " 00:00:00", T: timestamp}
	start := rel.Apply(rel.TimeBucket, rel.Timestamp, size, rel.Convert{Arg: datetime, T: timestamp}, origin)
	// The hour that the clocks repeat has short windows of its own. A longer window follows the clock, and is longer that night.
	if schema[at].Type.Zoned && unit.of == windowMilliseconds && unit.count <= time.Hour.Milliseconds() {
		start = rel.InstantOf(rel.AtOffsetOf, start, rel.Value{Index: at, T: schema[at].Type, Instant: true})
	}
	var end rel.Expr = rel.Call{Name: "+", Args: []rel.Expr{start, size}, T: start.Type()}
	if date := rel.Of(rel.Date); datetime.Type() == date && unit.of != windowMilliseconds {
		start, end = rel.Convert{Arg: start, T: date}, rel.Convert{Arg: end, T: date}
	}
	return []rel.Field{{Name: "window_start", Expr: start}, {Name: "window_end", Expr: end}}, nil
}
