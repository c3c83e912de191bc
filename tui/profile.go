package tui

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/profile"
	"decant/tui/grid"
	"decant/tui/theme"
)

// profile shows the figures of the cursor's column.
type profileDialog struct {
	column  int
	at, top int
	// values is the list as last drawn, so that enter takes the value that the user saw.
	values []profile.Frequency
}

func (m *model) showProfile() tea.Cmd { return m.push(&profileDialog{column: m.grid.Column}) }

func (*profileDialog) scope() scope { return inProfile }

func (p *profileDialog) awaits(m *model, key string) bool {
	if !m.hasColumns() || m.grid.Result == m.surveys.failed || !slices.Contains(keys("enter", "up", "k", "down", "j"), key) {
		return false
	}
	figures, _ := m.grid.Result.Statistics(m.grid.Column)
	return !figures.Profiled || !slices.Equal(figures.Top, p.values)
}

func (p *profileDialog) view(m *model, width, height int) panel {
	const mostLines = 14
	height = min(height, mostLines)
	if !m.hasColumns() {
		p.values = nil
		return panel{title: "Profile"}
	}
	column := m.grid.Result.Columns[m.grid.Column]
	f, _ := m.grid.Result.Statistics(m.grid.Column)
	cover := "all " + diag.Count(f.Rows, "row")
	switch {
	case f.Rows == 0 && !f.Whole:
		cover = "counting…"
	case !f.Whole:
		cover = "only the first " + diag.Count(f.Rows, "row") + " so far"
	}
	p.follow(m.grid.Column, f.Top)
	factsWidth := min(width*2/5+2, 50)
	lines, values := facts(column.Type, f, factsWidth, height), p.valueLines(f, min(width-factsWidth-4, 80), height)
	for i := range lines {
		lines[i] = theme.Fit(lines[i], factsWidth) + "    " + values[i]
	}
	return panel{title: theme.Clip(column.Name, width/3) + " · " + grid.TypeName(column.Type) + " · " + cover, lines: lines}
}

// follow takes a new list of values. The selection stays on its value while the figures grow to all rows.
func (p *profileDialog) follow(column int, values []profile.Frequency) {
	if column != p.column {
		*p = profileDialog{column: column}
	} else if p.at > 0 && p.at < len(p.values) {
		was := p.values[p.at]
		p.at = max(slices.IndexFunc(values, func(v profile.Frequency) bool { return v.Text == was.Text && v.Null == was.Null }), 0)
	}
	p.values = values
}

// facts returns exactly height lines: the counts, the range and the distribution.
func facts(t rel.Type, f profile.Statistics, width, height int) (lines []string) {
	const labelWidth = 14
	add := func(label, value string) {
		lines = append(lines, theme.Faint.Render(theme.Fit(label, labelWidth))+theme.Clip(value, width-labelWidth))
	}
	count := func(label string, n int64) {
		if n > 0 || label == "null" {
			add(label, diag.Number(n)+" ("+grid.Share(n, f.Rows)+")")
		}
	}
	if f.Profiled {
		add("distinct", diag.Number(f.Distinct))
	} else {
		add("distinct", "…")
	}
	count("null", f.Nulls)
	count("empty", f.Empty)
	count("stray spaces", f.Spaced)
	count("not "+t.String(), f.Invalid)
	if f.Min != "" {
		add("least", f.Min)
		add("most", f.Max)
	}
	if t.Kind.IsNumber() && f.Bins != nil {
		add("mean", "≈ "+humanize.Commaf(significant(f.Mean)))
	}
	if room := min(height-len(lines)-2, 5); len(f.Bins) > 1 && room > 0 {
		span := width - width%len(f.Bins) // every bin is as wide as the others
		if span == 0 {
			span = width
		}
		lines = append(lines, "")
		for _, bars := range grid.Bars(f.Bins, span, 8*room) {
			lines = append(lines, theme.Chart.Render(bars))
		}
		lines = append(lines, theme.Faint.Render(theme.Spread(theme.Clip(f.Min, span/2-1), theme.Clip(f.Max, span/2), span)))
	}
	return padded(lines, height)
}

// significant rounds to the digits that are worth reading.
func significant(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64) // it reads what it wrote
	return rounded
}

func (p *profileDialog) valueLines(f profile.Statistics, width, height int) []string {
	if len(p.values) == 0 {
		return padded(nil, height)
	}
	heading := "Values"
	if len(p.values) == profile.TopValues {
		heading = "The " + diag.Number(profile.TopValues) + " commonest values"
	}
	lines := []string{theme.Faint.Render("  " + heading)}
	const shareWidth = 5
	countWidth, barWidth, textWidth := len(diag.Number(p.values[0].Count))+2, width/5, 4
	for _, value := range p.values {
		text, _ := grid.Look([]byte(value.Text), value.Null, width-2-countWidth-shareWidth-1-barWidth)
		textWidth = max(textWidth, theme.Width(text))
	}
	p.top = theme.Window(p.top, p.at, len(p.values), height-1)
	for i, value := range p.values[p.top:min(p.top+height-1, len(p.values))] {
		text, style := grid.Look([]byte(value.Text), value.Null, textWidth)
		marker := "  "
		if p.top+i == p.at {
			marker, style = theme.Accent.Render("▸ "), theme.Accent
		}
		bar := strings.Repeat("■", int(max(value.Count*int64(barWidth)/p.values[0].Count, 1)))
		lines = append(lines, marker+theme.Fit(style.Render(text), textWidth)+theme.FitRight(diag.Number(value.Count), countWidth)+
			theme.FitRight(theme.Faint.Render(grid.Share(value.Count, f.Rows)), shareWidth)+" "+theme.Chart.Render(bar))
	}
	return padded(lines, height)
}

func (p *profileDialog) move(by int) { p.at = max(min(p.at+by, len(p.values)-1), 0) }

// keep adds the filter for the selected value.
func (p *profileDialog) keep(m *model) tea.Cmd {
	if p.at >= len(p.values) {
		return nil
	}
	column, value := m.grid.Result.Columns[m.grid.Column], p.values[p.at]
	return m.appendStep("filter", spec.Mapping("where", condition(column, value.Text, value.Null, true)))
}
