package tui

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions/plot"
	"decant/sessions/result"
	"decant/tui/chart"
	"decant/tui/dialogs"
)

// charter opens charts, and keeps the open one on the rows that are selected.
type charter struct {
	ui        *ui
	preview   *preview
	inspector *inspector
	report    func() stageReport
}

// openChart is a chart's dialog, with the work that fills it.
type openChart struct {
	dialogs.Chart
	request plot.Request
	// rows is what the newest work is on. It is nil if the request has changed since.
	rows   *result.Result
	cancel context.CancelFunc
}

// Cancel implements dialogs.Canceller.
func (o *openChart) Cancel() tea.Cmd {
	o.cancel()
	return nil
}

// await gives up the work that is under way, and has the dialog wait for a chart of other rows.
func (o *openChart) await(rows *result.Result) {
	o.cancel()
	if !o.Working {
		o.Started = time.Now()
	}
	o.rows, o.Working, o.Err = rows, true, nil
}

func (m *model) chartActions() []action {
	c := m.charter
	const far, page = math.MaxInt32, 10
	return []action{
		{keys: "enter", footer: "rows", help: "Show the rows under the cursor", offered: c.isDrawn, run: c.showRows},
		{keys: "left h", help: "The bar, period or point to the left", run: c.move(-1, 0)},
		{keys: "right l", footer: "move", help: "The bar, period or point to the right", run: c.move(1, 0),
			offered: func() bool { return c.isDrawn() && c.top().Drawn.Bars == nil }},
		{keys: "up k", help: "The bar, series or point above", run: c.move(0, -1)},
		{keys: "down j", footer: "pick", help: "The bar, series or point below", offered: c.movesDown, run: c.move(0, 1)},
		{keys: "pgup ctrl+b", help: "Ten places back", run: c.move(-page, 0)},
		{keys: "pgdown ctrl+f", help: "Ten places on", run: c.move(page, 0)},
		{keys: "g home", help: "The first place", run: c.move(-far, 0)},
		{keys: "G end", help: "The last place", run: c.move(far, 0)},
		{keys: "[", help: "Draw the step before", run: by(-1, m.selectCharted)},
		{keys: "]", footer: "step", help: "Draw the step after", run: by(1, m.selectCharted)},
		{keys: "esc q C ctrl+c", footer: "close", help: "Close", run: m.back},
		{keys: "A", footer: "read all", help: "Read all rows that this step needs of a huge table", offered: m.lacksRows, run: m.readAll},
		{keys: "m", footer: "mean", help: "Draw means in place of sums, or sums again", run: c.change(toggleMean),
			offered: func() bool { return c.isDrawn() && c.top().Drawn.Adds }},
		{keys: "+ =", footer: "finer", help: "Gather a line's rows by a shorter period", offered: c.isLine, run: c.change(changePeriod(-1))},
		{keys: "-", footer: "coarser", help: "Gather them by a longer period", offered: c.isLine, run: c.change(changePeriod(1))},
		{keys: "b", footer: "bars", help: "Draw a bar for each number or date, or go back", run: c.change(toggleBars),
			offered: func() bool { return c.isDrawn() && (c.top().Drawn.Bars == nil || c.top().request.AsBars) }},
		{keys: "?", footer: "help", help: "Show these keys", run: m.showOwnHelp},
	}
}

// showChart draws the marked columns, or else the cursor's.
func (m *model) showChart() tea.Cmd {
	var request plot.Request
	for _, column := range m.grid.ChosenColumns() {
		request.Columns = append(request.Columns, m.grid.Result.Columns[column].Name)
	}
	return m.ui.open(&openChart{request: request, cancel: func() {}})
}

// selectCharted selects a neighbour of the rows that are drawn.
func (m *model) selectCharted(by int) tea.Cmd {
	if m.inspector.top() != nil {
		return m.inspector.move(by)
	}
	return m.steps.selectBy(by)
}

// top returns the open chart, which may lie under another dialog, or nil.
func (c *charter) top() *openChart {
	for _, dialog := range c.ui.dialogs {
		if open, ok := dialog.(*openChart); ok {
			return open
		}
	}
	return nil
}

func (c *charter) working() bool { return c.top() != nil && c.top().Working }

func (c *charter) isDrawn() bool { return c.top().Drawn != nil && c.top().Err == nil }

func (c *charter) isLine() bool { return c.isDrawn() && c.top().Drawn.Lines != nil }

func (c *charter) movesDown() bool {
	if c.isLine() {
		return len(c.top().Drawn.Lines.Series) > 1
	}
	return c.isDrawn() && c.top().Drawn.Histogram == nil
}

// selected returns the rows to draw and their name. The rows are nil if they have yet to come, or never will.
func (c *charter) selected() (*result.Result, string) {
	if set := c.inspector.shown(); set != nil {
		return set.rows, set.name
	}
	r := c.report()
	if r.selected == 0 {
		return c.preview.result(0), r.sourceName()
	}
	return c.preview.result(r.selected), fmt.Sprintf("%d %s", r.selected, stepName(r.steps[r.selected-1]))
}

// follow starts on a chart of the selected rows, unless the open one is of those.
func (c *charter) follow() tea.Cmd {
	open := c.top()
	if open == nil {
		return nil
	}
	rows, name := c.selected()
	open.Step = name
	if rows == nil {
		open.await(nil)
		if failed, broken := c.preview.failure(); broken {
			open.Working, open.Err = false, fmt.Errorf("this step has no rows: %w", failed.Err)
		}
		return nil
	}
	if rows == open.rows {
		return nil
	}
	open.await(rows)
	ctx, cancel := context.WithCancel(c.ui.ctx)
	open.cancel = cancel
	request := open.request
	return background(func() continuation {
		var drawn *plot.Chart
		err := diag.Catch(func() (err error) {
			drawn, err = rows.Plot(ctx, request)
			return err
		})
		return func() tea.Cmd {
			if ctx.Err() != nil {
				return nil
			}
			open.Working, open.Err = false, err
			if err == nil {
				open.Drawn, open.Exact = chart.New(drawn, open.Drawn), rows.Exact
			}
			return nil
		}
	})
}

func (c *charter) move(right, down int) func() tea.Cmd {
	return func() tea.Cmd {
		if c.isDrawn() {
			c.top().Drawn.Move(right, down)
		}
		return nil
	}
}

// change binds an edit of the open chart's request.
func (c *charter) change(edit func(*openChart) error) func() tea.Cmd {
	return func() tea.Cmd {
		if err := edit(c.top()); err != nil {
			return c.ui.complain(err)
		}
		c.top().await(nil)
		return nil
	}
}

func toggleBars(o *openChart) error {
	o.request.AsBars = !o.request.AsBars
	return nil
}

func toggleMean(o *openChart) error {
	if o.Err == nil && !o.Drawn.Adds {
		return errors.New("this chart has no sums: mark a category or a date, and a number")
	}
	o.request.Mean = !o.request.Mean
	return nil
}

func changePeriod(by plot.Period) func(*openChart) error {
	return func(o *openChart) error {
		if o.Err != nil || o.Drawn.Lines == nil {
			return errors.New("only a line over time has periods")
		}
		lines := o.Drawn.Lines
		next := lines.Period + by
		if next < lines.Shortest || next > plot.Century {
			return fmt.Errorf("these rows cannot be drawn beyond one point per %s", lines.Period)
		}
		o.request.Period = next
		return nil
	}
}

// showRows puts the rows under the cursor into the grid. Going back from them shows the chart again.
func (c *charter) showRows() tea.Cmd {
	if !c.isDrawn() {
		return nil
	}
	open := c.top()
	rows, drawn, chosen := open.rows, open.Drawn.Chart, open.Drawn.Selection()
	if chosen.Rows == 0 {
		return c.ui.tell("there are no rows here")
	}
	read := func(ctx context.Context) (*result.Result, error) { return rows.Behind(ctx, drawn, chosen.Slots) }
	return awaitValue(c.ui, "finding the rows…", read, func(behind *result.Result) tea.Cmd {
		c.ui.dialogs.Pop()
		return c.inspector.open(&inspection{
			title: drawn.Title, sets: []*rowSet{{name: chosen.Name, count: behind.Len(), rows: behind}},
			closed: func() tea.Cmd { return c.ui.open(open) },
		})
	})
}
