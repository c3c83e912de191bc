package dialogs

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

// Cursor is the grid's cursor, which a dialog follows.
type Cursor interface {
	// Cursor returns the rows that are shown, which may be nil, and the cell that the cursor is on.
	Cursor() (rows *result.Result, row int64, column int)
}

// Cells is what a Record needs of the grid.
type Cells interface {
	Cursor
	Move(rows int64, columns int)
	Loaded(row int64) bool
	Cell(row int64, column int) (text []byte, null bool)
}

// Record shows the cursor's row with one line for each column, and JSON cells as trees.
type Record struct {
	cells Cells
	copy  func(text []byte, null bool) tea.Cmd

	result  *result.Result
	row     int64
	lines   []recordLine // Those that are not folded away. It is nil until the row has been read.
	at, top int
	// nameWidth is the width of the names that are in view.
	nameWidth int
}

// recordLine is a cell, or a part of one that holds JSON.
type recordLine struct {
	name   string
	depth  int
	column int
	value  []byte
	null   bool
	// nested says that the value is an object or an array, and open that its members follow.
	nested, open bool
}

// NewRecord returns the record of the cursor's row. copyText puts a value on the clipboard.
func NewRecord(cells Cells, copyText func(text []byte, null bool) tea.Cmd) *Record {
	return &Record{cells: cells, copy: copyText}
}

// Scopes implements Dialog.
func (*Record) Scopes() []Scope { return []Scope{InRecord} }

// Placement implements Dialog.
func (*Record) Placement() Placement { return FullScreen }

// load takes the cursor's row, once the grid has it.
func (r *Record) load() {
	rows, row, cursorColumn := r.cells.Cursor()
	if r.result == rows && r.row == row && r.lines != nil {
		return
	}
	r.result, r.row = rows, row
	r.lines, r.at = nil, 0
	if !r.cells.Loaded(row) {
		return
	}
	for i, column := range rows.Columns {
		line := recordLine{name: column.Name, column: i}
		line.value, line.null = r.cells.Cell(row, i)
		line.nested = isNested(line.value) && (column.Type.Kind == rel.JSON || isSmallJSON(line.value))
		r.lines = append(r.lines, line)
	}
	mostLines := len(r.lines) + mostUnfolded
	for at := 0; at < len(r.lines) && len(r.lines) < mostLines; at++ {
		if len(r.lines[at].value) <= unfoldedBytes {
			r.fold(at)
		}
	}
	r.at = slices.IndexFunc(r.lines, func(line recordLine) bool { return line.column == cursorColumn })
}

func isSmallJSON(value []byte) bool {
	return len(value) <= unfoldedBytes && jsontext.Value(value).IsValid(jsontext.AllowDuplicateNames(true))
}

func isNested(value []byte) bool {
	kind := jsontext.Value(value).Kind()
	return kind == '{' || kind == '['
}

// members returns the lines below an object or an array.
func (l recordLine) members() (members []recordLine) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(l.value), jsontext.AllowDuplicateNames(true))
	start, err := decoder.ReadToken()
	for isObject := start.Kind() == '{'; err == nil && decoder.PeekKind() != '}' && decoder.PeekKind() != ']'; {
		member := recordLine{name: "[" + strconv.Itoa(len(members)) + "]", depth: l.depth + 1, column: l.column}
		if len(members) == mostMembers {
			member.name, member.value = "…", []byte("only the first "+diag.Number(mostMembers)+" are shown")
			return append(members, member)
		}
		if isObject {
			name, _ := decoder.ReadToken() // If this fails, so does reading the value.
			member.name = name.String()
		}
		var value jsontext.Value
		value, err = decoder.ReadValue()
		if err != nil {
			member.value = []byte(err.Error())
		} else {
			end := int(decoder.InputOffset())
			member.value = l.value[end-len(value) : end]
			member.nested = isNested(value)
		}
		members = append(members, member)
	}
	return members
}

// fold opens or closes a nested line.
func (r *Record) fold(at int) {
	l := &r.lines[at]
	l.open = l.nested && !l.open
	if l.open {
		r.lines = slices.Insert(r.lines, at+1, l.members()...)
		return
	}
	end := at + 1
	for end < len(r.lines) && r.lines[end].depth > l.depth {
		end++
	}
	r.lines = slices.Delete(r.lines, at+1, end)
}

// Layout implements Dialog. It also moves the grid's cursor to the column of the selected line.
func (r *Record) Layout(width, height int) {
	r.load()
	if r.lines == nil {
		return
	}
	_, _, column := r.cells.Cursor()
	r.cells.Move(0, r.lines[r.at].column-column)
	r.top = theme.Window(r.top, r.at, len(r.lines), height)
	r.nameWidth = 0
	for _, line := range r.lines[r.top:min(r.top+height, len(r.lines))] {
		r.nameWidth = max(r.nameWidth, theme.Width(theme.Clip(line.label(), width/3)))
	}
	// The selected value is given in full, on as many lines as the screen has.
	selected := r.lines[r.at].view(true, r.nameWidth, width)
	r.top = max(r.top, min(r.at+len(selected)-height, r.at))
}

// View implements Dialog.
func (r *Record) View(width, height int) Panel {
	if r.lines == nil {
		return Panel{Title: "Record", Lines: theme.Pad(nil, height)}
	}
	var lines []string
	for at := r.top; at < len(r.lines) && len(lines) < height; at++ {
		lines = append(lines, r.lines[at].view(at == r.at, r.nameWidth, width)...)
	}
	title := "Row " + diag.Number(r.row+1)
	if r.result.Exact {
		title += " of " + diag.Number(r.result.Len())
	}
	return Panel{Title: title, Lines: theme.Pad(lines, height)}
}

func (l recordLine) label() string {
	const deepest = 8 // A deeper indent would leave no room for the name.
	return strings.Repeat("  ", min(l.depth, deepest)) + grid.Marked(l.name)
}

func (l recordLine) view(selected bool, nameWidth, room int) []string {
	width := room - nameWidth - 4
	marker, nameStyle := "  ", theme.Plain
	if selected {
		marker, nameStyle = theme.Accent.Render("▸ "), theme.Accent
	} else if l.depth == 0 {
		nameStyle = theme.Strong
	}
	text, style := grid.Look(l.value, l.null, width)
	values := []string{style.Render(text)}
	switch {
	case l.open && jsontext.Value(l.value).Kind() == '{':
		values[0] = theme.Faint.Render("− { }")
	case l.open:
		values[0] = theme.Faint.Render("− [ ]")
	case l.nested:
		values[0] = theme.Faint.Render("+ " + theme.Clip(text, width-2))
	case selected && len(l.value) > width:
		whole, _ := grid.Look(l.value, false, mostValueWidth)
		values = theme.Wrap(whole, width, style)
	}
	lead := marker + theme.Fit(nameStyle.Render(theme.Clip(l.label(), nameWidth)), nameWidth+2)
	for i := range values {
		values[i] = lead + values[i]
		lead = strings.Repeat(" ", nameWidth+4)
	}
	return values
}

// Scroll implements Scroller.
func (r *Record) Scroll(lines int) { r.at = clamp(r.at+lines, len(r.lines)) }

// Toggle folds or unfolds the selected line.
func (r *Record) Toggle() tea.Cmd {
	if r.lines != nil {
		r.fold(r.at)
	}
	return nil
}

// Copy copies the selected value. A JSON string goes without its quotes.
func (r *Record) Copy() tea.Cmd {
	if r.lines == nil {
		return nil
	}
	l := r.lines[r.at]
	if text, err := jsontext.AppendUnquote(nil, l.value); l.depth > 0 && err == nil {
		return r.copy(text, false)
	}
	return r.copy(l.value, l.null)
}
