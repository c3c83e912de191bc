package tui

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/trace"
	"decant/tui/grid"
	"decant/tui/theme"
)

// tracer has the actions that ask where a cell comes from, and what a step did to its rows.
type tracer struct {
	ui        *ui
	editor    *editor
	grid      *grid.Grid
	inspector *inspector
}

// inquiry is a table that is being traced.
type inquiry struct {
	*trace.Table
	steps []recipe.Step
	// like is any result of the session, by which others are made.
	like *result.Result
}

// question is asked off the UI loop, and gives what to show.
type question func(ctx context.Context) (*inspection, error)

func (t *tracer) ask(q question) tea.Cmd {
	return awaitValue(t.ui, "tracing…", func(ctx context.Context) (*inspection, error) {
		found, err := q(ctx)
		if err != nil {
			return nil, err
		}
		first := found.sets[found.at]
		first.rows, err = first.load(ctx)
		return found, err
	}, t.inspector.open)
}

// aboutStage asks a question about the selected stage.
func (t *tracer) aboutStage(q func(context.Context, inquiry) (*inspection, error)) tea.Cmd {
	e := t.editor
	rows := e.preview.result(e.stage)
	switch {
	case rows == nil:
		return t.ui.complain(errBrokenStep)
	case !rows.Exact:
		return t.ui.complain(diag.Errorf("rows are traced among all rows, and only a part has been read").Hintf(readAllHint))
	}
	r, table, session := e.recipe(), e.selected().head(), e.session
	return t.ask(func(ctx context.Context) (*inspection, error) {
		traced, err := session.Trace(ctx, r, table)
		if err != nil {
			return nil, err
		}
		return q(ctx, inquiry{traced, table.Steps, rows})
	})
}

// why shows the rows that made the cell under the cursor.
func (t *tracer) why() tea.Cmd {
	rows, row, column := t.grid.Cursor()
	cell, null := t.grid.Cell(row, column)
	value, _ := grid.Look(grid.Rounded(cell), null, 16)
	title := "Why is " + rows.Columns[column].Name + " " + value + "?"
	set := t.inspector.shown()
	if set != nil && rows.PickedFrom != nil && rows.PickedFrom == t.editor.preview.result(t.editor.stage) {
		set, row = nil, rows.Numbers[row]
	}
	if set == nil {
		return t.aboutStage(func(ctx context.Context, q inquiry) (*inspection, error) {
			return q.behind(ctx, title, q.Last(), trace.Cell(q.Last(), row, column))
		})
	}
	if set.why == nil {
		return t.ui.complain(errors.New("these rows cannot be traced further"))
	}
	return t.ask(set.why(title, row, column))
}

// behind lists the stages that hold what made some cells, from theirs back to the sources, and selects the one before theirs.
func (q inquiry) behind(ctx context.Context, title string, node rel.Node, cells trace.Cells) (*inspection, error) {
	layers, err := q.Back(ctx, node, cells)
	if _, opaque := errors.AsType[*trace.Opaque](err); err != nil && (!opaque || len(layers) < 2) {
		return nil, err
	}
	found := &inspection{title: title}
	if err != nil {
		found.remark = err.Error()
	} else if len(layers) == 1 && !layers[0].IsSource {
		return nil, errors.New("no row made this cell: the step gave it by itself")
	}
	folder := folderOf(layers...)
	for _, layer := range layers {
		found.sets = append(found.sets, q.setOf(q.nameOf(layer, folder), layer, folder))
	}
	found.at = min(1, len(layers)-1)
	return found, nil
}

func (q inquiry) nameOf(layer trace.Layer, folder string) string {
	if stage := slices.Index(q.Stages, layer.Node); stage > 0 {
		return fmt.Sprintf("%d. %s", stage, stepName(q.steps[stage-1]))
	}
	if layer.IsSource {
		return strings.TrimPrefix(layer.Name, folder)
	}
	return layer.Name
}

// folderOf returns the folder that holds all files of the sources among some layers, with its slash.
func folderOf(layers ...trace.Layer) string {
	sources := slices.DeleteFunc(slices.Clone(layers), func(layer trace.Layer) bool { return !layer.IsSource })
	if len(sources) == 0 {
		return ""
	}
	name := sources[0].Name
	folder, _ := path.Split(name[:strings.IndexAny(name+"*", "*?[{")])
	for _, other := range sources[1:] {
		for !strings.HasPrefix(other.Name, folder) {
			folder, _ = path.Split(folder[:len(folder)-1])
		}
	}
	return folder
}

// shortPlace writes a place without a folder, and without the middle of a long name, so that its sheet and line are in view.
func shortPlace(place diag.Place, folder string) string {
	const most, start = 32, 10
	text := strings.TrimPrefix(place.String(), folder)
	if len(text) <= most || theme.Width(text) <= most {
		return text
	}
	return theme.Clip(text, start) + theme.From(text, theme.Width(text)-most+start)
}

// setOf returns a layer's rows. Those of a source are led by the place where they were read.
func (q inquiry) setOf(name string, layer trace.Layer, folder string) *rowSet {
	traced := layer.Rows()
	set := &rowSet{name: name, count: int64(traced.Count())}
	var numbers []uint
	lead := 0
	if layer.IsSource {
		lead = 1
	}
	set.lead = lead
	set.load = func(ctx context.Context) (*result.Result, error) {
		numbers = traced.AsSlice(make([]uint, set.count))
		rows, err := q.Read(ctx, layer)
		if err != nil {
			return nil, err
		}
		columns := layer.Node.Schema()
		if layer.IsSource {
			place := rel.Column{Name: rel.FreeNames(append(columns.Names(), "place"))[len(columns)], Type: rel.Of(rel.Text)}
			rows, columns = q.withPlaces(rows, folder), slices.Insert(slices.Clone(columns), 0, place)
		}
		return q.like.Like(ctx, rows, columns)
	}
	set.stressed = func(row int64, column int) bool { return column >= lead && layer.Has(numbers[row], column-lead) }
	set.why = func(title string, row int64, column int) question {
		cells := trace.Row(layer.Node, int64(numbers[row]))
		if column >= lead {
			cells = trace.Cell(layer.Node, int64(numbers[row]), column-lead)
		}
		return func(ctx context.Context) (*inspection, error) { return q.behind(ctx, title, layer.Node, cells) }
	}
	return set
}

// withPlaces puts a column before the others, which tells each row's file, sheet and line.
func (q inquiry) withPlaces(rows engine.Stream, folder string) engine.Stream {
	return engine.Map(rows, func(b *engine.Batch, places *engine.Vector, emit engine.Emit) error {
		places.Data, places.Cells = places.Data[:0], places.Cells[:0]
		for row := range b.Rows {
			start := len(places.Data)
			places.Data = append(places.Data, shortPlace(q.Place(b.Position(row)), folder)...)
			places.Cells = append(places.Cells, engine.NewCell(start, len(places.Data)-start, engine.Bare))
		}
		return emit(&engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append([]engine.Vector{*places}, b.Columns...)})
	})
}

// effects shows the rows that the selected step dropped, repeated, left unmatched, added or changed.
func (t *tracer) effects() tea.Cmd {
	if t.editor.stage == 0 {
		return t.ui.complain(diag.Errorf("this is the source").Hintf("select a step with ], or press I to see the file as it is"))
	}
	return t.aboutStage(func(ctx context.Context, q inquiry) (*inspection, error) {
		e, err := q.Effects(ctx, q.Last(), q.Stages[len(q.steps)-1])
		if err != nil {
			return nil, err
		}
		changed, err := q.Changed(ctx, e)
		if err != nil {
			return nil, err
		}
		found := &inspection{title: fmt.Sprintf("What step %d did", len(q.steps))}
		add := func(name string, layer trace.Layer) *rowSet {
			set := q.setOf(name, layer, folderOf(layer))
			if set.count > 0 {
				found.sets = append(found.sets, set)
			}
			return set
		}
		add("changed", changed.Layer).why = func(title string, row int64, column int) question {
			return func(ctx context.Context) (*inspection, error) {
				number := changed.Rows().Select(uint(row))
				node, cell := changed.Origin(int64(number), column)
				return q.behind(ctx, title, node, cell)
			}
		}
		add("dropped", e.Dropped).stressed = nil
		add("repeated", e.Repeated).stressed = nil
		for i, join := range e.Joins {
			which := ""
			if len(e.Joins) > 1 {
				which = fmt.Sprintf("join %d: ", i+1)
			}
			add(which+"unmatched", join.Unmatched).stressed = nil
			add(which+"unused on the other side", join.Unused).stressed = nil
		}
		add("added", e.Added).stressed = nil
		if found.sets == nil && e.Merges() {
			return nil, errors.New("every row went into this step's result; W on a cell shows which made it")
		}
		if found.sets == nil {
			return nil, errors.New("this step dropped, repeated and added no row, and changed no cell")
		}
		return found, nil
	})
}
