package dialogs

import (
	"encoding/csv"
	"strings"

	"decant/tui/grid"
	"decant/tui/theme"
)

// Example returns an Entry.Detail that draws two small tables, given as CSV, with an arrow between them.
func Example(input, output string) func(width, height int) []string {
	return func(width, height int) []string {
		before, after := smallTable(input, height-1), smallTable(output, height-1)
		left := min(widest(before), max(width-8-widest(after), (width-8)/2))
		lines := []string{theme.Faint.Render("  " + strings.Repeat("┄", max(width-4, 0)))}
		for i := range before {
			between := "      "
			if i == min(1, height-2) {
				between = theme.Accent.Render("  →   ")
			}
			lines = append(lines, "  "+theme.Fit(before[i], left)+between+after[i])
		}
		return lines
	}
}

func widest(lines []string) (width int) {
	for _, line := range lines {
		width = max(width, theme.Width(line))
	}
	return width
}

// smallTable lays some CSV out in exactly height lines.
func smallTable(text string, height int) []string {
	const widestCell = 28
	reader := csv.NewReader(strings.NewReader(text))
	reader.FieldsPerRecord = -1
	rows, _ := reader.ReadAll() // Each example runs as a test, so it is well formed.
	lines := make([]string, min(len(rows), height))
	for column := 0; len(lines) > 0 && column < len(rows[0]); column++ {
		start := widest(lines) + min(column, 1)*2
		for i, row := range rows[:len(lines)] {
			if column >= len(row) {
				continue
			}
			cell, style := grid.Look([]byte(row[column]), row[column] == "", widestCell)
			if i == 0 {
				style = theme.Strong
			}
			lines[i] = theme.Fit(lines[i], start) + style.Render(cell)
		}
	}
	return theme.Pad(lines, height)
}
