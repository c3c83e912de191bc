package grid

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/sessions/profile"
	"decant/tui/theme"
)

// PartMark leads statistics that cover only the first rows.
const PartMark = "~"

// TypeName returns how a column's type is shown. A question mark says that not every cell may be of it.
func TypeName(t rel.Type) string {
	if !t.Trusted() {
		return t.String() + "?"
	}
	return t.String()
}

// Share writes a part of a whole in percent. It says 0% only for none, and 100% only for all.
func Share(part, whole int64) string {
	switch percent := math.Round(100 * float64(part) / float64(max(whole, 1))); {
	case percent == 0 && part > 0:
		return "<1%"
	case percent == 100 && part < whole:
		return ">99%"
	default:
		return fmt.Sprintf("%.0f%%", percent)
	}
}

// typeLine returns a column's type, and its share of blanks if it has any.
func typeLine(t rel.Type, s profile.Statistics) string {
	line := theme.Faint.Render(TypeName(t))
	if blanks := s.Nulls + s.Empty; blanks > 0 {
		line += " " + theme.Caution.Render(NullMark+Share(blanks, s.Rows))
	}
	return line
}

// chartLine returns the spread of a column's numbers or dates, or else the counts of its commonest cells.
func chartLine(t rel.Type, s profile.Statistics, width int) string {
	const mostBars = 12
	mark := ""
	if !s.Whole {
		mark = theme.Faint.Render(PartMark)
		width--
	}
	if s.Min != "" && s.Min == s.Max && s.Spaced+s.Invalid == 0 {
		return mark + theme.Faint.Render("same")
	}
	counts := profile.Counts(s.Bins)
	if s.Varied && !s.Profiled {
		return mark + theme.Faint.Render("varied")
	}
	if profile.Counted(t) {
		for _, value := range s.Top {
			if strings.TrimSpace(value.Text) != "" && len(counts) < min(width, mostBars) {
				counts = append(counts, value.Count)
			}
		}
		if len(counts) > 1 && counts[0] == 1 {
			return mark + theme.Faint.Render("unique")
		}
	}
	// The bars stop short of the top of the line, where they would run into the type.
	return mark + theme.Chart.Render(Bars(counts, min(len(counts), width, mostBars), 6)[0])
}

// Bars draws counts as width bars, the tallest of which is eighths of a line high. It returns the lines from the top.
func Bars(counts []int64, width, eighths int) []string {
	lines := make([]string, (eighths+7)/8)
	if len(counts) == 0 || width <= 0 {
		return lines
	}
	heights := make([]float64, width)
	for i := range heights {
		from := i * len(counts) / width
		to := max((i+1)*len(counts)/width, from+1)
		for _, count := range counts[from:to] {
			heights[i] += float64(count) / float64(to-from)
		}
	}
	blocks, tallest := []rune(" ▁▂▃▄▅▆▇█"), slices.Max(heights)
	for _, height := range heights {
		level := 0
		if height > 0 { // Even the smallest count shows.
			level = max(int(math.Round(height/tallest*float64(eighths))), 1)
		}
		for n := range lines {
			lines[n] += string(blocks[min(max(level-8*(len(lines)-1-n), 0), 8)])
		}
	}
	return lines
}
