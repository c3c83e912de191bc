package tui

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/result"
	"decant/tui/grid"
	"decant/tui/theme"
)

// The bounds on what a record shows.
const (
	mostMembers    = 5000 // of one object or array
	mostUnfolded   = 200  // lines that are open without being asked for
	unfoldedBytes  = 1 << 20
	mostValueWidth = 16 << 10
)

// record shows the cursor's row with one line for each column, and JSON cells as trees.
type record struct {
	result *result.Result
	row    int64
	lines  []twig // those that are not folded away
	at     int
	top    int
}

// twig is a cell, or a part of one that holds JSON.
type twig struct {
	name   string
	depth  int
	column int
	value  []byte
	null   bool
	// branches says that the value is an object or an array, and open that its members follow.
	branches, open bool
}

func (m *model) showRecord() tea.Cmd { return m.push(&record{}) }

func (*record) scope() scope { return inRecord }

func (*record) wholeScreen() {}

// load takes the cursor's row, once the grid has it.
func (r *record) load(g *grid.Grid) {
	if r.result == g.Result && r.row == g.Row && r.lines != nil {
		return
	}
	*r = (record{result: g.Result, row: g.Row, top: r.top})
	if !g.Loaded(g.Row) {
		return
	}
	for i, column := range g.Result.Columns {
		t := twig{name: column.Name, column: i}
		t.value, t.null = g.Cell(g.Row, i)
		t.branches = opensBranch(t.value) && (column.Type.Kind == rel.JSON || len(t.value) <= unfoldedBytes && jsontext.Value(t.value).IsValid(asWritten))
		r.lines = append(r.lines, t)
	}
	for at, most := 0, len(r.lines)+mostUnfolded; at < len(r.lines) && len(r.lines) < most; at++ {
		if len(r.lines[at].value) <= unfoldedBytes {
			r.fold(at)
		}
	}
	r.at = slices.IndexFunc(r.lines, func(t twig) bool { return t.column == g.Column })
}

var asWritten = jsontext.AllowDuplicateNames(true)

func opensBranch(value []byte) bool {
	kind := jsontext.Value(value).Kind()
	return kind == '{' || kind == '['
}

// members returns the lines below an object or an array.
func (t twig) members() (members []twig) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(t.value), asWritten)
	start, err := decoder.ReadToken()
	for isObject := start.Kind() == '{'; err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; {
		member := twig{name: "[" + strconv.Itoa(len(members)) + "]", depth: t.depth + 1, column: t.column}
		if len(members) == mostMembers {
			member.name, member.value = "…", []byte("only the first "+diag.Number(mostMembers)+" are shown")
			return append(members, member)
		}
		if isObject {
			name, _ := decoder.ReadToken() // a fault here is one for the value too
			member.name = name.String()
		}
		var value jsontext.Value
		value, err = decoder.ReadValue()
		if err != nil {
			member.value = []byte(err.Error())
		} else {
			end := int(decoder.InputOffset())
			member.value, member.branches = t.value[end-len(value):end], opensBranch(value)
		}
		members = append(members, member)
	}
	return members
}

// fold opens or closes a line that branches.
func (r *record) fold(at int) {
	t := &r.lines[at]
	t.open = t.branches && !t.open
	if t.open {
		r.lines = slices.Insert(r.lines, at+1, t.members()...)
		return
	}
	end := at + 1
	for end < len(r.lines) && r.lines[end].depth > t.depth {
		end++
	}
	r.lines = slices.Delete(r.lines, at+1, end)
}

func (r *record) view(m *model, width, height int) panel {
	r.load(&m.grid)
	if r.lines == nil {
		return panel{title: "Record", lines: padded(nil, height)}
	}
	m.grid.Column = r.lines[r.at].column
	r.top = theme.Window(r.top, r.at, len(r.lines), height)
	names := 0
	for _, t := range r.lines[r.top:min(r.top+height, len(r.lines))] {
		names = max(names, theme.Width(theme.Clip(t.label(), width/3)))
	}
	// The selected value is given in full, on as many lines as the screen has.
	selected := r.lines[r.at].view(true, names, width)
	r.top = max(r.top, min(r.at+len(selected)-height, r.at))
	var lines []string
	for at := r.top; at < len(r.lines) && len(lines) < height; at++ {
		lines = append(lines, r.lines[at].view(at == r.at, names, width)...)
	}
	title := "Row " + diag.Number(r.row+1)
	if r.result.Exact {
		title += " of " + diag.Number(r.result.Len())
	}
	return panel{title: title, lines: padded(lines, height)}
}

func (t twig) label() string {
	const deepest = 8 // any further, and no room would be left for the name
	return strings.Repeat("  ", min(t.depth, deepest)) + grid.Marked(t.name)
}

func (t twig) view(selected bool, names, room int) []string {
	width := room - names - 4
	marker, nameStyle := "  ", theme.Plain
	if selected {
		marker, nameStyle = theme.Accent.Render("▸ "), theme.Accent
	} else if t.depth == 0 {
		nameStyle = theme.Strong
	}
	text, style := grid.Look(t.value, t.null, width)
	values := []string{style.Render(text)}
	switch {
	case t.open && jsontext.Value(t.value).Kind() == '{':
		values[0] = theme.Faint.Render("− { }")
	case t.open:
		values[0] = theme.Faint.Render("− [ ]")
	case t.branches:
		values[0] = theme.Faint.Render("+ " + theme.Clip(text, width-2))
	case selected && len(t.value) > width:
		whole, _ := grid.Look(t.value, false, mostValueWidth)
		values = theme.Wrap(whole, width, style)
	}
	lead := marker + theme.Fit(nameStyle.Render(theme.Clip(t.label(), names)), names+2)
	for i := range values {
		values[i], lead = lead+values[i], strings.Repeat(" ", names+4)
	}
	return values
}

func (r *record) move(by int) { r.at = max(min(r.at+by, len(r.lines)-1), 0) }

func (r *record) toggle(*model) tea.Cmd {
	if r.lines != nil {
		r.fold(r.at)
	}
	return nil
}

// copy copies the selected value. A JSON string goes without its quotes.
func (r *record) copy(m *model) tea.Cmd {
	if r.lines == nil {
		return nil
	}
	t := r.lines[r.at]
	if text, err := jsontext.AppendUnquote(nil, t.value); t.depth > 0 && err == nil {
		return m.copyText(text, false)
	}
	return m.copyText(t.value, t.null)
}
