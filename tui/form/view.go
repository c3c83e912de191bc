package form

import (
	"cmp"
	"image"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/tui/theme"
)

// window is the part of a form that is in view, as Layout left it.
type window struct {
	width int
	// top is the first line of inputs that shows, and room how many may.
	top, room int
	// least is the most lines of inputs that a narrowed form has had. It keeps that height,
	// so that the input being typed in does not move when others are hidden.
	least int
	hint  []string
}

// Layout fits the form into a size, and scrolls the focus into view. It is called after every change, and before View.
func (f *Form) Layout(width, height int) {
	w := &f.window
	lines, cursor := f.inputLines(width)
	w.width = width
	w.hint = f.hintLines(width-2, height)
	w.room = max(height-len(w.hint), 1)
	w.top = theme.Window(w.top, cursor.Y, len(lines), w.room)
	if f.narrow != nil {
		w.least = max(w.least, len(lines))
	}
}

// View draws the form, and below it a hint about the input in focus. It changes nothing.
func (f *Form) View() (lines []string, cursor image.Point) {
	w := f.window
	lines, cursor = f.inputLines(w.width)
	cursor.Y -= w.top
	lines = lines[w.top:]
	if len(lines) > w.room {
		lines[w.room-1] = theme.Spread(lines[w.room-1], theme.Faint.Render(" ↓ more"), w.width)
	}
	lines = theme.Pad(lines, min(max(len(lines), w.least), w.room))
	return append(lines, theme.Indent(w.hint, 2)...), cursor
}

// inputLines draws every input that is not hidden, and returns the place of the cursor among them.
func (f *Form) inputLines(width int) (lines []string, cursor image.Point) {
	labelWidth := 0
	for _, p := range f.parts { // Hidden parts count too, so that the inputs do not shift sideways.
		labelWidth = max(labelWidth, len(p.label()))
	}
	indent := strings.Repeat(" ", labelWidth+4)
	for _, p := range f.shownParts() {
		focused := p == f.focus.part
		label := "  " + theme.Fit(p.label(), labelWidth+2)
		if focused {
			label = theme.Accent.Render("▸ " + theme.Fit(p.label(), labelWidth+2))
		}
		widths := p.widths(width - len(indent))
		if p.isTable() {
			if len(p.rows) == 1 && !focused { // An empty table shows only its label.
				lines = append(lines, label)
				continue
			}
			lines = append(lines, label+p.heading(widths))
			label = indent
		}
		for _, row := range p.rows {
			line := label
			if p.isTable() && blank(row) && !slices.Contains(row, f.focus) {
				if focused {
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
	return lines, cursor
}

func (p *part) heading(widths []int) string {
	names := make([]string, len(p.columns))
	for i, column := range p.columns {
		names[i] = theme.Fit(column.Name, widths[i])
	}
	return theme.Faint.Render(strings.Join(names, "  "))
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
		help = function.Signature + ": " + function.Help
		signature = function.Signature + "   "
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
