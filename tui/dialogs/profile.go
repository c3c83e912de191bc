package dialogs

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/profile"
	"decant/tui/grid"
	"decant/tui/theme"
)

// Profile shows the statistics of the cursor's column, as they come in.
type Profile struct {
	cursor Cursor
	failed func() bool
	filter func(where string) tea.Cmd

	// column and statistics are what Layout last saw, so that enter takes the value that the user sees.
	column     *rel.Column // It is nil while there are no columns.
	index      int
	statistics profile.Statistics
	at, top    int
	choice
}

// NewProfile returns the profile of the cursor's column. failed reports whether its statistics will never come.
// filter is given the condition for what the user chooses.
func NewProfile(cursor Cursor, failed func() bool, filter func(where string) tea.Cmd) *Profile {
	return &Profile{cursor: cursor, failed: failed, filter: filter}
}

// Scopes implements Dialog.
func (p *Profile) Scopes() []Scope {
	if p.inBins {
		return []Scope{InBins, InProfile}
	}
	return []Scope{InValues, InProfile}
}

// Placement implements Dialog.
func (*Profile) Placement() Placement { return Tall }

// Delays implements Loader. The keys that pick a value wait until the newest list of values is shown.
func (p *Profile) Delays(key string) bool {
	rows, _, index := p.cursor.Cursor()
	picks := slices.Contains([]string{"enter", "!", "space", "tab", "up", "k", "down", "j"}, key)
	if rows == nil || len(rows.Columns) == 0 || p.failed() || !picks {
		return false
	}
	newest, _ := rows.Statistics(index)
	if key == "tab" && rows.Exact && !newest.Whole { // The bins of all rows are others.
		return true
	}
	return !newest.Profiled || !slices.Equal(newest.Top, p.statistics.Top)
}

const mostProfileLines = 14

// Layout implements Dialog. The selection stays on its value while the statistics grow to cover all rows.
func (p *Profile) Layout(_, height int) {
	rows, _, index := p.cursor.Cursor()
	if rows == nil || len(rows.Columns) == 0 {
		p.column = nil
		p.statistics = profile.Statistics{}
		return
	}
	newest, _ := rows.Statistics(index)
	if index != p.index {
		p.at, p.top, p.choice = 0, 0, choice{}
	} else if p.at > 0 && p.at < len(p.statistics.Top) {
		was := p.statistics.Top[p.at]
		p.at = max(slices.IndexFunc(newest.Top, func(v profile.Frequency) bool { return v.Text == was.Text && v.Null == was.Null }), 0)
	}
	if !slices.Equal(newest.Bins, p.statistics.Bins) {
		p.choice = choice{ticked: p.ticked}
	}
	p.column, p.index = &rows.Columns[index], index
	p.statistics = newest
	p.top = theme.Window(p.top, p.at, len(newest.Top), min(height, mostProfileLines)-1)
}

// View implements Dialog.
func (p *Profile) View(width, height int) Panel {
	if p.column == nil {
		return Panel{Title: "Profile"}
	}
	height = min(height, mostProfileLines)
	s := p.statistics
	cover := "all " + diag.Count(s.Rows, "row")
	switch {
	case s.Rows == 0 && !s.Whole:
		cover = "counting…"
	case !s.Whole:
		cover = "only the first " + diag.Count(s.Rows, "row") + " so far"
	}
	factsWidth := min(width*2/5+2, 50)
	lines := p.facts(factsWidth, height)
	for i, value := range p.valueLines(min(width-factsWidth-4, 80), height) {
		lines[i] = theme.Fit(lines[i], factsWidth) + "    " + value
	}
	if p.inBins {
		chosen := p.chosenRange()
		cover = diag.Count(chosen.Count, "row") + " from " + chosen.Least + " to " + chosen.Most
	}
	return Panel{Title: theme.Clip(p.column.Name, width/3) + " · " + grid.TypeName(p.column.Type) + " · " + cover, Lines: lines}
}

// facts returns exactly height lines: the counts, the range and the distribution.
func (p *Profile) facts(width, height int) (lines []string) {
	const labelWidth = 14
	t, s := p.column.Type, p.statistics
	add := func(label, value string) {
		lines = append(lines, theme.Faint.Render(theme.Fit(label, labelWidth))+theme.Clip(value, width-labelWidth))
	}
	count := func(label string, n int64) {
		if n > 0 || label == "null" {
			add(label, diag.Number(n)+" ("+grid.Share(n, s.Rows)+")")
		}
	}
	if s.Profiled {
		add("distinct", diag.Number(s.Distinct))
	} else {
		add("distinct", "…")
	}
	count("null", s.Nulls)
	count("empty", s.Empty)
	count("stray spaces", s.Spaced)
	count("not "+t.String(), s.Invalid)
	// The histogram keeps a line for its bars and one for its ends, so the facts that matter least may be left out.
	room := height
	if len(s.Bins) > 1 {
		room -= 2
	}
	short := func(number string) string { return string(grid.Rounded([]byte(number))) }
	if s.Sum != "" && s.Invalid > 0 {
		add("sum of others", short(s.Sum))
	} else if s.Sum != "" {
		add("sum", short(s.Sum))
	}
	if t.Kind.IsNumber() && s.Bins != nil {
		add("mean", "≈ "+humanize.Commaf(significant(s.Mean)))
	}
	if s.Min != "" {
		add("least", s.Min)
		for i, quartile := range s.Quartiles {
			add([]string{"1st quartile", "median", "3rd quartile"}[i], short(quartile))
		}
		add("most", s.Max)
	}
	lines = lines[:min(len(lines), max(room, 0))]
	if len(s.Bins) > 1 && room > 0 {
		lines = append(lines, p.histogram(width, min(height-len(lines)-1, 5))...)
	}
	return theme.Pad(lines, height)
}

// histogram returns some lines of bars, and one that tells their range or the part of it that is chosen.
func (p *Profile) histogram(width, height int) (lines []string) {
	s := p.statistics
	each := max(width/len(s.Bins), 1) // Every bin is as wide as the others.
	span := min(each*len(s.Bins), width)
	first, last := p.chosenBins()
	for _, line := range grid.Bars(profile.Counts(s.Bins), span, 8*height) {
		if bars := []rune(line); p.inBins {
			from, to := first*span/len(s.Bins), ((last+1)*span-1)/len(s.Bins)+1
			line = theme.Faint.Render(string(bars[:from])) + theme.Accent.Render(string(bars[from:to])) + theme.Faint.Render(string(bars[to:]))
		} else {
			line = theme.Chart.Render(line)
		}
		lines = append(lines, line)
	}
	if !p.inBins {
		return append(lines, theme.Faint.Render(theme.Spread(theme.Clip(s.Min, span/2-1), theme.Clip(s.Max, span/2), span)))
	}
	return append(lines, theme.Accent.Render(strings.Repeat(" ", first*span/len(s.Bins))+strings.Repeat("▔", (last-first+1)*each)))
}

// significant rounds to the digits that are worth reading.
func significant(x float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', 6, 64), 64) // FormatFloat only writes what parses.
	return rounded
}

func (p *Profile) valueLines(width, height int) []string {
	values := p.statistics.Top
	if len(values) == 0 {
		return theme.Pad(nil, height)
	}
	heading := "Values"
	if len(values) == profile.TopValues {
		heading = "The " + diag.Number(profile.TopValues) + " commonest values"
	}
	lines := []string{theme.Faint.Render("  " + heading)}
	const shareWidth = 5
	countWidth := len(diag.Number(values[0].Count)) + 2
	barWidth := width / 5
	textWidth := 4
	for _, value := range values {
		text, _ := grid.Look([]byte(value.Text), value.Null, width-2-countWidth-shareWidth-1-barWidth)
		textWidth = max(textWidth, theme.Width(text))
	}
	for i, value := range values[p.top:min(p.top+height-1, len(values))] {
		text, style := grid.Look([]byte(value.Text), value.Null, textWidth)
		marker := " "
		if p.top+i == p.at && !p.inBins {
			marker, style = theme.Accent.Render("▸"), theme.Accent
		}
		if slices.Contains(p.ticked, cellOf(value)) {
			marker += theme.Accent.Render(theme.Tick)
		} else {
			marker += " "
		}
		bar := strings.Repeat("■", int(max(value.Count*int64(barWidth)/values[0].Count, 1)))
		lines = append(lines, marker+theme.Fit(style.Render(text), textWidth)+theme.FitRight(diag.Number(value.Count), countWidth)+
			theme.FitRight(theme.Faint.Render(grid.Share(value.Count, p.statistics.Rows)), shareWidth)+" "+theme.Chart.Render(bar))
	}
	return theme.Pad(lines, height)
}
