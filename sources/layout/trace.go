package layout

import (
	"context"
	"maps"
	"strings"
)

// Role is what a pass took a line for, in a word.
type Role string

// The roles. A line that is outside the range, or that the pass has not reached, has none.
const (
	Title  Role = "title"
	Header Role = "header"
	Data   Role = "data"
	Total  Role = "total"
	// Doubtful is a row that was kept although it may be a total.
	Doubtful Role = "total?"
	Note     Role = "note"
	Blank    Role = "blank"
	Rule     Role = "rule"
	Bad      Role = "bad"
)

// TracedLines is how many lines a Trace remembers at a grid's start, and how many before the last that was read.
const TracedLines = 1000

// Trace records what one pass makes of the lines of its first table.
type Trace struct {
	// Around is some more lines that it has to remember.
	Around Lines

	table   *Table
	roles   map[int]Role // of the lines below the header that are not plain data
	reached int
}

type traceKey struct{}

// WithTrace returns a context under which Table.Rows fills a trace.
func WithTrace(ctx context.Context, trace *Trace) context.Context {
	return context.WithValue(ctx, traceKey{}, trace)
}

// traceFor returns the trace that a table has to fill, or nil.
func traceFor(ctx context.Context, t *Table) *Trace {
	trace, _ := ctx.Value(traceKey{}).(*Trace)
	if trace == nil || trace.table != nil {
		return nil
	}
	trace.table, trace.roles = t, map[int]Role{}
	return trace
}

// mark records a row's role. A nil trace records nothing.
func (t *Trace) mark(role Role, rows ...entry) {
	if t == nil {
		return
	}
	for _, e := range rows {
		last := e.Line
		if !t.table.sheet {
			last += strings.Count(strings.Join(e.Cells, ""), "\n")
		}
		for line := e.Line; line <= last; line++ {
			t.roles[line] = role
		}
		if len(t.roles) > 4*TracedLines {
			maps.DeleteFunc(t.roles, func(line int, _ Role) bool {
				return line > TracedLines && line < last-2*TracedLines && !t.Around.Has(line)
			})
		}
	}
}

// reach records that a batch has been sifted.
func (t *Trace) reach(rows *Batch) {
	if t != nil && rows.Rows > 0 {
		t.reached = int(rows.Positions[rows.Rows-1].Line())
	}
}

// Reached returns the line on which the last row that was read starts.
func (t *Trace) Reached() int { return t.reached }

// Role returns the role of a line that the pass has gone through.
func (t *Trace) Role(line int) Role {
	table := t.table
	switch role, marked := t.roles[line]; {
	case table == nil || line < table.Range.First || table.Range.Last > 0 && line > table.Range.Last:
		return ""
	case marked:
		return role
	case line >= table.Start:
		return Data
	case !table.NoHeader && line >= table.Header.First:
		return Header
	}
	return Title
}

// Columns returns the indexes of the table's first column in the grid, and of the one after its last.
func (t *Trace) Columns() (left, right int) {
	if t.table == nil {
		return 0, 0
	}
	return t.table.Left, t.table.Left + len(t.table.Names)
}
