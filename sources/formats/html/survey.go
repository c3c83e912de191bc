package html

import (
	"bytes"
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/net/html/atom"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
)

const (
	// surveyBytes is how much of a page is searched for tables, unless the one that is wanted is not among them.
	surveyBytes = 2 << 20
	maxTables   = 100_000
	maxDepth    = 100
	// maxCaptionBytes bounds what is kept of a caption.
	maxCaptionBytes = 4 << 10
)

// outline is what a survey finds out about a table.
type outline struct {
	start    int64
	name, id string
	parent   *outline
	// presentational says that its role is layout, and headed that it has a caption or a header.
	presentational, headed, holdsTables bool
	// rows counts those with text of their own, and wideRows those with several such cells.
	rows, wideRows int

	// These are about the place that the survey has reached.
	filled                      int // the row's cells with text
	inCell, inCaption, cellSeen bool
	caption                     shown
}

// aside returns why a table is read only when it is named, or nothing.
func (o *outline) aside() string {
	const fewestRows = 3
	switch {
	case o.presentational, !o.headed && (o.rows < 2 || o.holdsTables && o.wideRows < fewestRows):
		return "page layout"
	case !o.headed && o.parent != nil && o.parent.headed && o.parent.rows > 1:
		return "inside a cell"
	}
	return ""
}

// survey finds a page's tables, in the order in which they start. It shows them to look after the page's start,
// and again at its end unless they were enough.
func survey(page content.Content, origin engine.Origin, look func(tables []*outline, whole bool) (enough bool)) error {
	var tables []*outline
	var current *outline
	depth, looked := 0, false
	t := newTokens(page, origin, 0)
	for t.next() {
		if t.start > surveyBytes && !looked && (current == nil || !current.inCaption) {
			looked = true
			if err := name(tables, origin); err != nil || look(tables, false) {
				return err
			}
		}
		if t.tag != atom.Table {
			if current != nil {
				current.add(t)
			}
			continue
		}
		if current != nil && (t.closes || !current.inCell) { // outside a cell, a table ends the one before
			current, depth = current.parent, depth-1
		}
		if t.closes {
			continue
		}
		current, depth = newOutline(t, current), depth+1
		tables = append(tables, current)
		if depth > maxDepth || len(tables) > maxTables {
			return origin.Errorf("the page is past the limit of %s tables, or of %d inside each other", diag.Number(maxTables), maxDepth)
		}
	}
	if err := cmp.Or(t.err, name(tables, origin)); err != nil {
		return err
	}
	look(tables, true)
	return nil
}

func newOutline(t *tokens, parent *outline) *outline {
	o := &outline{start: t.start, parent: parent}
	if parent != nil {
		parent.holdsTables = true
	}
	for name, value := range t.attributes {
		switch string(name) {
		case "id":
			o.id = string(value)
		case "role":
			o.presentational = string(value) == "presentation" || string(value) == "none"
		}
	}
	return o
}

// add takes a token that is in the table, and in none inside it.
func (o *outline) add(t *tokens) {
	switch t.tag {
	case atom.Caption:
		o.inCaption, o.inCell, o.headed = !t.closes, false, true
	case atom.Tr, atom.Thead, atom.Tbody, atom.Tfoot:
		o.filled, o.inCell, o.inCaption = 0, false, false
		o.headed = o.headed || t.tag == atom.Thead
	case atom.Td, atom.Th:
		o.inCell, o.inCaption, o.cellSeen = !t.closes, false, false
		o.headed = o.headed || t.tag == atom.Th
	default:
		if o.inCaption && len(o.caption.data) < maxCaptionBytes {
			o.caption.add(t)
		}
		if !o.inCell || o.cellSeen || len(bytes.TrimSpace(t.text)) == 0 {
			return
		}
		o.cellSeen = true
		o.filled++
		switch o.filled {
		case 1:
			o.rows++
		case 2:
			o.wideRows++
		}
	}
}

// name gives each table a name of its own: its caption, its id or its number.
func name(tables []*outline, origin engine.Origin) error {
	taken := map[string]bool{}
	for i, table := range tables {
		table.name = cmp.Or(strings.Join(strings.Fields(string(table.caption.data)), " "), table.id, strconv.Itoa(i+1))
		for taken[table.name] {
			table.name = fmt.Sprintf("%s (%d)", table.name, i+1)
		}
		taken[table.name] = true
		if err := checkText([]byte(table.name), diag.Place{Name: origin.Name}); err != nil {
			return err
		}
	}
	return nil
}
