package dialogs

import (
	"slices"
	"time"

	"decant/engine/diag"
	"decant/tui/chart"
	"decant/tui/theme"
)

// Chart shows a chart of some rows, or why there is none. Whoever opens it keeps its fields up to date.
type Chart struct {
	// Drawn is the newest chart. While Working, it is that of other rows or another request.
	Drawn *chart.View
	// Exact says that Drawn's rows were made from all rows of the sources.
	Exact bool
	Err   error
	// Step names the step that the rows are from.
	Step string

	Working bool
	Started time.Time
}

// Scopes implements Dialog.
func (*Chart) Scopes() []Scope { return []Scope{InChart} }

// Placement implements Dialog.
func (*Chart) Placement() Placement { return FullScreen }

// Delays implements Loader. Keys wait for the chart that they are meant for, but for those that leave it.
func (c *Chart) Delays(key string) bool {
	return c.Working && !slices.Contains([]string{"[", "]", "q", "C"}, key)
}

// shown returns the chart to draw, or nil. The one before stays for a moment, so that quick work does not flicker.
func (c *Chart) shown() *chart.View {
	if c.Err != nil || c.Working && theme.Slow(c.Started) {
		return nil
	}
	return c.Drawn
}

// Layout implements Dialog.
func (c *Chart) Layout(width, height int) {
	if c.Drawn != nil {
		c.Drawn.Layout(width, height-1)
	}
}

// View implements Dialog.
func (c *Chart) View(width, height int) Panel {
	panel := Panel{Title: "Chart"}
	var cover string
	var lines []string
	switch drawn := c.shown(); {
	case drawn != nil:
		panel.Title, lines = drawn.Title, drawn.Draw(width, height-1)
		cover = theme.Faint.Render("all " + diag.Count(drawn.Rows, "row"))
		if !c.Exact {
			cover = theme.Caution.Render("only a part: " + diag.Count(drawn.Rows, "row"))
		}
	case c.Err != nil:
		lines = append([]string{""}, theme.Wrap(c.Err.Error(), width, theme.Bad)...)
	case theme.Slow(c.Started):
		lines = []string{"", theme.Spinning(c.Started, "working out the chart…")}
	}
	step := theme.Faint.Render(theme.Clip(c.Step, width-theme.Width(cover)-2))
	panel.Lines = theme.Pad(append([]string{theme.Fit(step, width-theme.Width(cover)) + cover}, lines...), max(height, 1))
	return panel
}
