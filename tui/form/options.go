package form

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/tui/theme"
)

// option is one of the values that a control offers.
type option struct {
	value string // As a recipe writes it.
	name  string
	means string
}

func (f *Form) columnOptions() []option { return optionsOf(f.columns()) }

func (f *Form) otherOptions() []option { return optionsOf(f.OtherColumns) }

func optionsOf(columns rel.Schema) []option {
	options := make([]option, len(columns))
	for i, column := range columns {
		options[i] = option{value: spec.Plain(column.Name), name: column.Name}
	}
	return options
}

// optionList is some options, which a typed word narrows.
type optionList struct {
	all  func() []option
	word string
	at   int // Among those that the word leaves.
}

// fold makes names alike that differ only in case, or in a space for an underscore.
func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), "_", " ") }

// matching returns the options that hold a word: the one that is the word, then those that begin with it, then the rest.
func (l *optionList) matching(word string) []option {
	if word == "" {
		return l.all()
	}
	var same, alike, begin, hold, mean []option
	folded := fold(word)
	for _, o := range l.all() {
		switch name := fold(o.name); {
		case o.value == word:
			same = append(same, o)
		case name == folded:
			alike = append(alike, o)
		case strings.HasPrefix(name, folded) || strings.HasPrefix(o.value, word):
			begin = append(begin, o)
		case strings.Contains(name, folded):
			hold = append(hold, o)
		case strings.Contains(" "+fold(o.means), " "+folded):
			mean = append(mean, o)
		}
	}
	return slices.Concat(same, alike, begin, hold, mean)
}

// current returns the option under the cursor, if the word leaves any.
func (l *optionList) current() (option, bool) {
	options := l.matching(l.word)
	if l.at >= len(options) {
		return option{}, false
	}
	return options[l.at], true
}

// choice returns the value that the word stands for. One that is in quotes or matches nothing stays as it is, to be refused if it is wrong.
func (l *optionList) choice() string {
	if o, found := l.current(); found {
		return o.value
	}
	if items := splitList(l.word); len(items) == 1 && strings.HasPrefix(l.word, `"`) {
		return items[0]
	}
	return l.word
}

func (l *optionList) narrow(word string) { l.word, l.at = word, 0 }

// move moves the cursor by some options, round the ends.
func (l *optionList) move(by int) {
	if count := len(l.matching(l.word)); count > 0 {
		l.at = ((l.at+by)%count + count) % count
	}
}

// erase takes a key that deletes, and reports whether it was one. Beyond the word, it has last or all delete what is picked.
func (l *optionList) erase(msg tea.Msg, last, all func()) bool {
	key, _ := msg.(tea.KeyPressMsg)
	switch key.String() {
	case "backspace", "ctrl+h":
		if word := []rune(l.word); len(word) > 0 {
			l.narrow(string(word[:len(word)-1]))
		} else {
			last()
		}
	case "delete", "ctrl+u", "ctrl+w":
		l.narrow("")
		all()
	default:
		return false
	}
	return true
}

// completed returns the option that the word stands for, split where the word ends. What was not typed is faint.
func (l *optionList) completed() (before, after string) {
	o, found := l.current()
	if !found {
		return diag.Printable(markEnds(l.word)), ""
	}
	name, folded := []rune(markEnds(o.name)), fold(o.name)
	start, end := len(name), len(name)
	if at := strings.Index(folded, fold(l.word)); at >= 0 {
		start = len([]rune(folded[:at]))
		end = start + len([]rune(l.word))
	}
	faint := func(text []rune) string { return theme.Faint.Render(diag.Printable(string(text))) }
	return faint(name[:start]) + diag.Printable(string(name[start:end])), faint(name[end:])
}

// flow sets options side by side in at most height lines, those around the one at the cursor. mark gives what stands before each.
func flow(options []option, at int, mark func(option) string, width, height int) (lines []string) {
	const gap, countWidth = 2, 12
	if len(options) == 0 {
		return nil
	}
	text := func(o option) string {
		name := mark(o) + theme.Clip(markEnds(o.name), width/2)
		if o.means == "" {
			return name
		}
		return name + " (" + o.means + ")"
	}
	breakLines := func(room int) []int {
		starts, used := []int{0}, 0
		for i, o := range options {
			size := theme.Width(text(o)) + gap
			if used > 0 && used+size > room {
				starts, used = append(starts, i), 0
			}
			used += size
		}
		return append(starts, len(options))
	}
	starts := breakLines(width)
	paged := len(starts)-1 > height
	if paged {
		starts = breakLines(width - countWidth)
	}
	cursorLine, _ := slices.BinarySearch(starts, max(at, 0)+1)
	top := (cursorLine - 1) / height * height
	for i := top; i < min(top+height, len(starts)-1); i++ {
		var line strings.Builder
		for j := starts[i]; j < starts[i+1]; j++ {
			if j == at {
				line.WriteString("›" + theme.Selected.Render(text(options[j])) + " ")
			} else {
				line.WriteString(" " + text(options[j]) + " ")
			}
		}
		lines = append(lines, theme.Fit(line.String(), width))
	}
	if paged {
		place := diag.Number(max(at+1, 1)) + "/" + diag.Number(len(options))
		lines[len(lines)-1] = theme.Spread(strings.TrimRight(lines[len(lines)-1], " "), theme.Faint.Render(place), width)
	}
	return lines
}

// lister is a control whose value comes from a list.
type lister interface {
	// move moves the list's cursor by some options.
	move(by int)
	// settle takes what has been typed, and shows all options again.
	settle()
	// options draws the list.
	options(width, height int) []string
}
