package dialogs

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sources/formats/fixed"
	"decant/tui/theme"
)

// Ruler is where the columns of fixed-width text end.
type Ruler struct {
	Edges []int
	Unit  fixed.Unit
}

// place is one cell of the screen in a line of text.
type place struct {
	// position is where its character starts, in the ruler's unit. Both halves of a wide character have the same.
	position int
	isSpace  bool
}

// places returns those of the cursor's line, padded with spaces to at least some count.
// The unit need not be the screen's, so the ruler is drawn for that line.
func (f *File) places(count int) (places []place) {
	position := 0
	if lines := f.lines(); len(lines) > 0 {
		for _, r := range lines[f.index()].Text {
			places = append(places, slices.Repeat([]place{{position, r == ' '}}, theme.Width(string(diag.PrintableRune(r))))...)
			position += f.Survey.Measure(f.Ruler.Unit, string(r))
		}
	}
	for len(places) < count {
		places = append(places, place{position, true})
		position += f.Survey.Measure(f.Ruler.Unit, " ")
	}
	return places
}

// Position returns where the cursor is in the ruler's unit, and whether that is inside a word.
func (f *File) Position() (position int, inWord bool) {
	places := f.places(f.Column + 1)
	return places[f.Column].position, f.Column > 0 && !places[f.Column].isSpace && !places[f.Column-1].isSpace
}

func (f *File) startsColumn(places []place, offset int) bool {
	at := slices.Index(f.Ruler.Edges, places[offset].position)
	return at >= 0 && at < len(f.Ruler.Edges)-1 && offset > 0 && places[offset-1].position != places[offset].position
}

// Jump moves the cursor to the next start of a word or a column, forwards or backwards.
func (f *File) Jump(by int) tea.Cmd {
	places := f.places(f.Column + 1)
	for offset := f.Column + by; offset >= 0 && offset < len(places); offset += by {
		if offset == 0 || places[offset-1].isSpace && !places[offset].isSpace || f.startsColumn(places, offset) {
			f.Column = offset
			break
		}
	}
	return nil
}

func (f *File) rulerView(width int) string {
	var view strings.Builder
	places := f.places(f.left + width)
	for offset := f.left; offset < f.left+width; offset++ {
		switch isEdge := f.startsColumn(places, offset); {
		case offset == f.Column && isEdge:
			view.WriteString(theme.Accent.Render("▼"))
		case offset == f.Column:
			view.WriteString(theme.Accent.Render("▽"))
		case isEdge:
			view.WriteString(theme.Strong.Render("|"))
		default:
			view.WriteString(theme.Faint.Render("·"))
		}
	}
	return view.String()
}
