package form

import (
	"strings"
	"unicode"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/database"
	"decant/tui/theme"
)

// Input is text being typed.
type Input struct {
	// Placeholder shows while it is empty.
	Placeholder string
	Hidden      bool

	// The editor only edits. Drawing is done here, where wide characters and the terminal's own cursor line up.
	editor textinput.Model
}

// NewInput returns an input that holds text.
func NewInput(text string) *Input {
	in := &Input{editor: textinput.New()}
	in.editor.KeyMap.Paste.SetEnabled(false) // A server has no clipboard, so pasting is left to the terminal.
	in.editor.SetVirtualCursor(false)
	in.editor.Focus()
	in.Set(text)
	return in
}

// The editor would turn line breaks and tabs into spaces, which changes a query that has a comment in it.
// So it is given stand-ins for control characters, from a range that Unicode leaves to private use.
const standIns = 0x10FF00

func toEditor(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' {
			return standIns + r
		}
		return r
	}, text)
}

func fromEditor(text string) string {
	return strings.Map(func(r rune) rune {
		if r >= standIns && r < standIns+' ' {
			return r - standIns
		}
		return r
	}, text)
}

// Text returns what the input holds.
func (in *Input) Text() string { return fromEditor(in.editor.Value()) }

// Set replaces the text, and puts the cursor at its end.
func (in *Input) Set(text string) {
	in.editor.SetValue(toEditor(text))
	in.editor.CursorEnd()
}

// Split returns the text before and after the cursor.
func (in *Input) Split() (before, after string) {
	runes := []rune(in.Text())
	return string(runes[:in.editor.Position()]), string(runes[in.editor.Position():])
}

// Replace puts text in the place of the size bytes before the cursor.
func (in *Input) Replace(size int, text string) {
	before, after := in.Split()
	before = before[:len(before)-size] + text
	in.editor.SetValue(toEditor(before + after))
	in.editor.SetCursor(len([]rune(before)))
}

// pastedText returns a paste as it was copied. Terminals paste a line break as a carriage return, and a copied line ends in one.
func pastedText(paste tea.PasteMsg) string {
	return strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content), "\n")
}

// Update takes a key or pasted text, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.Text()
	if paste, ok := msg.(tea.PasteMsg); ok {
		msg = tea.PasteMsg{Content: toEditor(pastedText(paste))}
	}
	in.editor, _ = in.editor.Update(msg) // Its only commands blink a cursor that is not used.
	return in.Text() != before
}

func dots(text string) string { return strings.Repeat("•", len([]rune(text))) }

// markEnds shows the spaces at both ends of text, each as one character.
func markEnds(text string) string {
	isSpace := func(r rune) bool { return unicode.Is(unicode.Zs, r) }
	marks := func(spaces string) string { return strings.Repeat("␣", len([]rune(spaces))) }
	rest := strings.TrimLeftFunc(text, isSpace)
	middle := strings.TrimRightFunc(rest, isSpace)
	return marks(text[:len(text)-len(rest)]) + middle + marks(rest[len(middle):])
}

// masked returns the text with a dot for each character of a password.
func (in *Input) masked() string {
	text := in.Text()
	if in.Hidden {
		return dots(text)
	}
	if _, password := database.SplitPassword(text); password != "" && !spec.IsReference(password) {
		return strings.Replace(text, ":"+password+"@", ":"+dots(password)+"@", 1)
	}
	return text
}

// View draws the input in exactly width cells, and returns the cell that its cursor is on.
func (in *Input) View(width int, focused bool) (view string, cursor int) {
	if in.Text() == "" {
		return placeholder(in.Placeholder, width), 0
	}
	shown, at := []rune(markEnds(in.masked())), in.editor.Position()
	return scrolled(diag.Printable(string(shown[:at])), diag.Printable(string(shown[at:])), width, focused)
}

func placeholder(text string, width int) string {
	return theme.Fit(theme.Faint.Render(theme.Clip(markEnds(text), width)), width)
}

// scrolled fits the styled text on both sides of a cursor into width cells, so that a cursor in focus shows.
func scrolled(before, after string, width int, focused bool) (view string, cursor int) {
	if excess := theme.Width(before) - (width - 1); focused && excess > 0 {
		before = ansi.TruncateLeft(before, excess+2, "…")
	}
	return theme.Fit(before+after, width), min(theme.Width(before), width-1)
}
