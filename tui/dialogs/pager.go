package dialogs

import (
	"fmt"
	"strings"

	"decant/tui/theme"
)

// Pager shows styled lines on the whole screen.
type Pager struct {
	title string
	lines []string
	top   int
}

// NewPager returns a pager for lines that are styled and cut already.
func NewPager(title string, lines []string) *Pager { return &Pager{title: title, lines: lines} }

// NewTextPager returns a pager for plain text. A line that is too long for the screen wraps under its own indentation.
func NewTextPager(title, text string, screenWidth int) *Pager {
	var lines []string
	for line := range strings.Lines(text) {
		words := strings.TrimLeft(line, " ")
		margin := line[:min(len(line)-len(words), screenWidth/2)]
		for i, part := range theme.Wrap(strings.TrimRight(words, "\n"), screenWidth-4-len(margin), theme.Plain) {
			lines = append(lines, margin+strings.Repeat("  ", min(i, 1))+part)
		}
	}
	return NewPager(title, lines)
}

// Scopes implements Dialog.
func (*Pager) Scopes() []Scope { return []Scope{InText} }

// Placement implements Dialog.
func (*Pager) Placement() Placement { return FullScreen }

// Layout implements Dialog.
func (p *Pager) Layout(_, height int) { p.top = max(min(p.top, len(p.lines)-height), 0) }

// View implements Dialog.
func (p *Pager) View(_, height int) Panel {
	title, end := p.title, min(p.top+height, len(p.lines))
	if len(p.lines) > height {
		title += fmt.Sprintf(" · lines %d–%d of %d", p.top+1, end, len(p.lines))
	}
	return Panel{Title: title, Lines: p.lines[p.top:end]}
}

// Scroll implements Scroller.
func (p *Pager) Scroll(lines int) { p.top += lines }
