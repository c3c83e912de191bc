package form

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/tui/theme"
)

// View draws the form in at most height lines, which end with a hint about the input in focus.
func (f *Form) View(width, height int) (lines []string, cursor image.Point) {
	labels := 0
	for _, p := range f.parts {
		labels = max(labels, len(p.label()))
	}
	for _, p := range f.parts {
		label := "  " + theme.Fit(p.label(), labels+2)
		if p == f.focus.part {
			label = theme.Accent.Render("▸ " + theme.Fit(p.label(), labels+2))
		}
		indent := strings.Repeat(" ", labels+4)
		widths := p.widths(width - len(indent))
		if p.isTable() {
			var heads []string
			for i, column := range p.columns {
				heads = append(heads, theme.Fit(column.Name, widths[i]))
			}
			if len(p.rows) == 1 && p != f.focus.part { // nothing in it yet
				lines = append(lines, label)
				continue
			}
			lines, label = append(lines, label+theme.Faint.Render(strings.Join(heads, "  "))), indent
		}
		for _, row := range p.rows {
			line := label
			if p.isTable() && blank(row) && !slices.Contains(row, f.focus) {
				if p == f.focus.part {
					lines = append(lines, line+theme.Faint.Render("+ add"))
				}
				continue
			}
			for i, c := range row {
				view, at := c.View(widths[i], c == f.focus)
				if c == f.focus {
					cursor = image.Pt(theme.Width(line)+at, len(lines))
				}
				line += view + "  "
			}
			lines = append(lines, strings.TrimRight(line, " "))
		}
	}
	hint := f.hintLines(width-2, height)
	room := max(height-len(hint), 1)
	f.top = theme.Window(f.top, cursor.Y, len(lines), room)
	cursor.Y -= f.top
	below := len(lines) - f.top - room
	lines = lines[f.top:min(f.top+room, len(lines))]
	if below > 0 {
		lines[room-1] = theme.Spread(lines[room-1], theme.Faint.Render(" ↓ more"), width)
	}
	for _, line := range hint {
		lines = append(lines, "  "+line)
	}
	return lines, cursor
}

// hintLines gives the hint two lines if any part's help needs them, so that the form stands still as the focus moves.
func (f *Form) hintLines(width, height int) []string {
	const roomy = 6
	if height < roomy || !slices.ContainsFunc(f.parts, func(p *part) bool { return theme.Width(p.field.Help) > width }) {
		return []string{theme.Faint.Render(theme.Clip(f.hint(), width))}
	}
	return append(theme.Wrap(theme.Clip(f.hint(), 2*width), width, theme.Faint), "", "")[:2]
}

func (p *part) label() string { return strings.Join(p.path, ".") }

// widths shares a line among a row's inputs. Each gets what it needs, and the last or widest gives or takes the rest.
func (p *part) widths(room int) []int {
	widths := make([]int, len(p.columns))
	for i, column := range p.columns {
		widths[i] = max(len(column.Name), 8)
		for _, row := range p.rows {
			widths[i] = max(widths[i], theme.Width(row[i].Text())+1)
		}
		room -= widths[i] + 2
	}
	for ; room < -2 && slices.Max(widths) > 4; room++ {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	widths[len(widths)-1] += max(room+2, 0)
	return widths
}

func (f *Form) hint() string {
	help := cmp.Or(f.focus.field.Help, f.focus.part.field.Help)
	if f.focus.Choices != nil {
		return help + " (← →): " + strings.Join(f.focus.Choices, " ")
	}
	before, _ := f.focus.Split()
	signature := ""
	if function, ok := openCall(before); ok && f.focus.field.Shape == spec.FormulaShape {
		help, signature = function.Signature+": "+function.Help, function.Signature+"   "
	}
	offers := f.completions()
	if len(offers) == 0 || offers[0].Typed == 0 {
		return help
	}
	var shown []string
	for _, offer := range offers[:min(len(offers), 12)] {
		shown = append(shown, offer.Shown)
	}
	return signature + "tab: " + strings.Join(shown, "  ")
}
