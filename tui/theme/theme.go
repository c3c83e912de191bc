// Package theme is the workbench's styles, and the measuring and cutting of text.
//
// Colours are middle tones that can be read on any background, until the terminal
// tells which it has; tmux never does. Nothing rests on colour alone.
package theme

import (
	"strings"
	"time"
	"unicode/utf8"

	"charm.land/bubbles/v2/spinner"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"decant/engine/diag"
)

// The styles. Like the terminal that they suit, they belong to the process. Only the UI loop reads or changes them.
var (
	Plain    = lipgloss.NewStyle()
	Strong   = Plain.Bold(true)
	Faint    = Plain.Faint(true)
	Accent   = in(32).Bold(true)
	Selected = Plain.Reverse(true)
	Bad      = in(167)
	Caution  = in(136)
	Good     = in(29)
	Off      = Faint.Strikethrough(true)
	Chart    = in(66)
	Found    = Strong.Underline(true)
)

// Tick marks what the user has picked.
const Tick = "✓"

func in(colour lipgloss.ANSIColor) lipgloss.Style { return Plain.Foreground(colour) }

// Suit picks the colours that read best on a dark or a light background.
func Suit(dark bool) {
	if dark {
		Accent, Bad, Caution, Good, Chart = in(75).Bold(true), in(203), in(185), in(114), in(73)
	} else {
		Accent, Bad, Caution, Good = in(25).Bold(true), in(160), in(130), in(28)
	}
}

// UseGrey is for a terminal with 256 colours. Some draw faint text by darkening it, which does not show on a light background.
func UseGrey() {
	Faint = in(244)
	Off = Faint.Strikethrough(true)
}

// method is how the terminal measures emoji and other clusters. It has to be the renderer's, or columns would not line up.
var method = ansi.WcWidth

// MeasureClusters is for a terminal that has said that it gives a cluster the width of one character.
func MeasureClusters() { method = ansi.GraphemeWidth }

// Width returns the number of terminal cells that text takes. It may be styled.
func Width(text string) int { return method.StringWidth(text) }

// Clip makes text that came from outside safe to show, in at most width cells.
func Clip(text string, width int) string {
	const mostBytesInCell = 32
	if limit := mostBytesInCell * (width + 1); len(text) > limit { // A cell may be megabytes long.
		text = strings.ToValidUTF8(text[:max(limit, 0)], "")
	}
	return method.Truncate(diag.Printable(text), max(width, 0), "…")
}

// From returns text that came from outside without its first cells. A space stands for the half of a wide character.
func From(text string, cells int) string {
	text = diag.Printable(text)
	start := method.Truncate(text, cells, "")
	rest := strings.TrimPrefix(text, start)
	if _, size := utf8.DecodeRuneInString(rest); rest != "" && Width(start) < cells {
		return " " + rest[size:]
	}
	return rest
}

// Fit cuts or pads styled text to exactly width cells.
func Fit(styled string, width int) string {
	styled = method.Truncate(styled, max(width, 0), "…")
	return styled + strings.Repeat(" ", max(width-Width(styled), 0))
}

// FitRight is Fit with the padding on the left.
func FitRight(styled string, width int) string {
	styled = method.Truncate(styled, max(width, 0), "…")
	return strings.Repeat(" ", max(width-Width(styled), 0)) + styled
}

// Spread puts styled text at both ends of a line. The left is cut first.
func Spread(left, right string, width int) string {
	right = method.Truncate(right, max(width-min(Width(left)+1, width/2), 0), "…")
	return Fit(left, width-Width(right)) + right
}

// Wrap makes text that came from outside safe to show, in lines of at most width cells.
func Wrap(text string, width int, style lipgloss.Style) []string {
	lines := strings.Split(method.Wrap(diag.Printable(text), max(width, 1), ""), "\n")
	for i, line := range lines {
		lines[i] = style.Render(line)
	}
	return lines
}

// Window returns the first of count lines to show in height, so that focus is among them and top moves least.
func Window(top, focus, count, height int) int {
	return max(min(max(top, focus-height+1), focus, count-height), 0)
}

// Pad cuts or pads lines to exactly height of them.
func Pad(lines []string, height int) []string {
	padded := make([]string, height)
	copy(padded, lines)
	return padded
}

// Indent returns lines with some spaces before each.
func Indent(lines []string, spaces int) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = strings.Repeat(" ", spaces) + line
	}
	return indented
}

// SpinEvery is how often the spinner moves.
const SpinEvery = 100 * time.Millisecond

// Slow reports whether work that started at a time is worth telling of. Quicker work would only flicker.
func Slow(started time.Time) bool { return time.Since(started) >= 200*time.Millisecond }

// Spinning puts a spinner before the words for some work.
func Spinning(started time.Time, words string) string {
	frames := spinner.MiniDot.Frames
	return Accent.Render(frames[int(time.Since(started)/SpinEvery)%len(frames)]) + " " + words
}
