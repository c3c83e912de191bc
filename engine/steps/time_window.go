package steps

import (
	"fmt"
	"time"

	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/scalar"
	"decant/engine/spec"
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
	unit, _ := parseSize(w.Size) // times has checked both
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

// The columns that a window adds to a group's keys.
const (
	WindowStart = "window_start"
	WindowEnd   = "window_end"
)

// bounds returns the start and the end of each row's window. They are dates if the column and the size are whole days.
func (w *timeWindow) bounds(schema rel.Schema) ([]rel.Field, error) {
	_, bounds, err := w.times(schema)
	return bounds, err
}

// times returns each row's own time, and its bounds.
func (w *timeWindow) times(schema rel.Schema) (own rel.Expr, bounds []rel.Field, err error) {
	unit, err := parseSize(w.Size)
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
