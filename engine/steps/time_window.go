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
	"decant/engine/scalar"
	"decant/engine/spec"
	"decant/internal/lazy"
)

type timeWindow struct {
	Column   spec.Column `label:"Time column" spec:"required" help:"The column of dates or timestamps"`
	Size     string      `label:"Time span" spec:"required" help:"The length of a window, as in 10s, 5m, 1h, day, week, month, 3 months or year"`
	Lateness string      `label:"Wait for late rows" help:"With --every or --once, how long after its end a window still takes rows, as in 30s or 2h; by default 0s"`
}

// EventTime says when the windows of a group are complete, for a run that gets their rows in several parts.
type EventTime struct {
	// At is each row's time and End that of its window's end, in milliseconds since 1970.
	At, End  rel.Expr
	Lateness time.Duration
	// Column names the rows' times, and Size is the windows' length in one spelling.
	Column, Size string
}

// EventTimeOf returns the event time of a step that HasWindow, over rows of the given columns.
func EventTimeOf(fields *spec.Value, params spec.Params, schema rel.Schema) (EventTime, error) {
	var group groupStep
	if err := spec.Decode(fields, &group, params); err != nil {
		return EventTime{}, err
	}
	w := group.Window
	at, bounds, err := w.times(schema)
	if err != nil {
		return EventTime{}, err
	}
	unit, _ := w.unit() // times has checked both
	lateness, _ := ParseSpan(w.Lateness)
	return EventTime{
		At: epochMilliseconds(at), End: epochMilliseconds(bounds[1].Expr), Lateness: lateness,
		Column: string(w.Column), Size: fmt.Sprint(unit.count, " ", unit.of),
	}, nil
}

// HasWindow reports whether a step groups by spans of time.
func HasWindow(name string, fields *spec.Value) bool {
	return name == "group" && !fields.Get("window").IsEmpty()
}

func epochMilliseconds(at rel.Expr) rel.Expr {
	if !at.Type().Zoned {
		at = rel.InstantOf(rel.ToInstant, rel.Convert{Arg: at, T: rel.Of(rel.Timestamp)})
	}
	return rel.Apply("epoch_ms", rel.Integer, at)
}

// ParseSpan reads a length of time in the units of a window's size, up to weeks. An empty text is no time.
func ParseSpan(text string) (time.Duration, error) {
	if text == "" || noSpan().MatchString(text) {
		return 0, nil
	}
	const day, mostDays = 24 * time.Hour, 99999
	unit, err := (&timeWindow{Size: text}).unit()
	switch {
	case err == nil && unit.of == scalar.Milliseconds:
		return time.Duration(unit.count) * time.Millisecond, nil
	case err == nil && unit.of == scalar.Days && unit.count <= mostDays:
		return time.Duration(unit.count) * day, nil
	}
	return 0, diag.About(text, "%q is no length of time", text).Hintf("write a count and a unit up to weeks, as in 30s, 5m, 2h or 3 days")
}

// The columns that a window adds to a group's keys.
const (
	WindowStart = "window_start"
	WindowEnd   = "window_end"
)

// windowUnit is a unit of a window's size. It lasts count of a smaller one.
type windowUnit struct {
	names  string // what a recipe may call it, with spaces between
	count  int64
	of     scalar.Unit
	origin time.Time // the day on which one window starts
}

var (
	unixEpoch   = time.Unix(0, 0).UTC()
	firstMonday = unixEpoch.AddDate(0, 0, 4)
	year2000    = unixEpoch.AddDate(30, 0, 0)

	windowUnits = []windowUnit{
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
	windowSize = regexp.MustCompile(`^([1-9]\d{0,4})? *(\D+)$`)
	noSpan     = lazy.Regexp(`^0 *\pL*$`)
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
	_, bounds, err := w.times(schema)
	return bounds, err
}

// times returns each row's own time, and its bounds.
func (w *timeWindow) times(schema rel.Schema) (own rel.Expr, bounds []rel.Field, err error) {
	unit, err := w.unit()
	if err != nil {
		return nil, nil, err
	}
	if _, err := ParseSpan(w.Lateness); err != nil {
		return nil, nil, err
	}
	at, err := w.Column.In(schema)
	if err != nil {
		return nil, nil, err
	}
	datetime, err := formula.TimeOf(schema, at)
	if err != nil {
		return nil, nil, err
	}
	own = datetime
	if schema[at].Type.Zoned {
		own = rel.Value{Index: at, T: schema[at].Type, Instant: true}
	}
	start, end := scalar.Windows{Count: unit.count, Unit: unit.of, Origin: unit.origin}.Bounds(own, datetime)
	return own, []rel.Field{{Name: WindowStart, Expr: start}, {Name: WindowEnd, Expr: end}}, nil
}
