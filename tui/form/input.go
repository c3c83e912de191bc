package form

import (
	"cmp"
	"slices"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/database"
	"decant/tui/theme"
)

// Input is one line of text being typed, or a choice among some.
type Input struct {
	// Placeholder shows while it is empty.
	Placeholder string
	// Choices, if set, are the values that it offers. A typed word that begins none of them stays as it is, to be refused.
	Choices []string
	Hidden  bool

	// The editor only edits. Drawing is done here, where wide characters and the terminal's own cursor line up.
	editor textinput.Model
	// word is what has been typed so far to name a choice.
	word string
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
	in.word = ""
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

// Update takes a key or pasted text, and reports whether the text changed.
func (in *Input) Update(msg tea.Msg) bool {
	before := in.Text()
	if paste, ok := msg.(tea.PasteMsg); ok {
		// Terminals paste a line break as a carriage return, and a copied line ends in one.
		text := strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(paste.Content), "\n")
		msg = tea.PasteMsg{Content: toEditor(text)}
		if slices.Contains(in.Choices, text) {
			in.Set(text)
		}
	}
	if in.Choices == nil {
		in.editor, _ = in.editor.Update(msg) // Its only commands blink a cursor that is not used.
	} else if key, ok := msg.(tea.KeyPressMsg); ok {
		in.choose(key)
	}
	return in.Text() != before
}

// choose moves among the choices by arrows or space, or to the one that a typed word begins.
func (in *Input) choose(key tea.KeyPressMsg) {
	at, count := slices.Index(in.Choices, in.Text()), len(in.Choices)
	switch key.String() {
	case "right", "space":
		in.Set(in.Choices[(at+1)%count])
	case "left":
		in.Set(in.Choices[(max(at, 0)+count-1)%count])
	case "backspace", "delete", "ctrl+u":
		in.Set("")
	default:
		if key.Text != "" {
			in.spell(key.Text, at)
		}
	}
}

// spell adds a letter to the word. A first letter that is typed again goes on to the next choice that starts with it.
func (in *Input) spell(letter string, at int) {
	word := in.word + letter
	find := func(choices []string) string {
		begins := func(choice string) bool { return strings.HasPrefix(strings.ToLower(choice), strings.ToLower(word)) }
		if found := slices.IndexFunc(choices, begins); found >= 0 {
			return choices[found]
		}
		return ""
	}
	choice := find(in.Choices)
	if slices.Contains(in.Choices, word) {
		choice = word
	} else if choice == "" && in.word == letter {
		word = letter
		choice = find(slices.Concat(in.Choices[at+1:], in.Choices))
	}
	in.Set(cmp.Or(choice, word))
	in.word = word
}

func dots(text string) string { return strings.Repeat("•", len([]rune(text))) }

// View draws the input in exactly width cells, and returns the cell that its cursor is on.
func (in *Input) View(width int, focused bool) (view string, cursor int) {
	if in.Text() == "" {
		return theme.Fit(theme.Faint.Render(theme.Clip(in.Placeholder, width)), width), 0
	}
	before, after := in.Split()
	if in.Hidden {
		before, after = dots(before), dots(after)
	} else if _, password := database.SplitPassword(in.Text()); password != "" && !spec.IsReference(password) {
		shown := []rune(strings.Replace(in.Text(), ":"+password+"@", ":"+dots(password)+"@", 1))
		before, after = string(shown[:in.editor.Position()]), string(shown[in.editor.Position():])
	}
	before, after = diag.Printable(before), diag.Printable(after)
	if excess := theme.Width(before) - (width - 1); focused && excess > 0 {
		before = ansi.TruncateLeft(before, excess+2, "…")
	}
	return theme.Fit(before+after, width), min(theme.Width(before), width-1)
}
