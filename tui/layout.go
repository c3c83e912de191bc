package tui

import (
	"decant/tui/dialogs"
)

const (
	minWidth, minHeight = 40, 12
	// A dialog leaves the grid usualGridLines, and a tall one leastGridLines or a fifth of the screen.
	usualGridLines, leastGridLines = 6, 4
)

// arrangement is where things stand on the screen. From the top: the title bar, any tabs, the body, a dialog, the status line and the footer.
// The body is the grid, with the step list or a dialog to its left.
type arrangement struct {
	messages []string

	bodyTop, bodyLines int
	leftWidth          int

	dialog                    dialogs.Dialog // The one that is drawn, or nil.
	dialogWidth, dialogHeight int            // The most that it may take.
	beside                    bool
	// belowLines is the room that a dialog takes below the body, with the rule above it.
	belowLines int
}

// gridLeft returns where the grid starts: after a border, or with nothing to its left after the cell for an arrow.
func (l *arrangement) gridLeft() int {
	if l.leftWidth == 0 {
		return 1
	}
	return l.leftWidth + 3
}

func (u *ui) tooSmall() bool { return u.width < minWidth || u.height < minHeight }

// arrange shares the screen out, and has each part scroll within its share.
func (m *model) arrange() {
	m.layout = arrangement{}
	if m.ui.tooSmall() {
		return
	}
	const barsBelow = 2 // The status line and the footer.
	l := &m.layout
	m.tabBar.layout(m.editor.tabs(), m.editor.name, m.ui.width)
	l.bodyTop = 1 + len(m.tabBar.view(m.ui.width))
	l.messages = append(m.messages(), m.tourLines()...)
	l.dialog = m.ui.dialogs.Shown()
	mostForList := min(max(m.ui.width/3, 20), 48)
	if inspected := m.inspector.top(); inspected != nil && !m.stepList.hidden {
		l.leftWidth = min(inspected.listWidth(), mostForList)
	} else if m.editor.isOpen() {
		l.leftWidth = m.stepList.fit(m.report(), mostForList)
	}
	room := m.ui.height - l.bodyTop - barsBelow - len(l.messages)
	switch {
	case l.dialog == nil:
	case l.dialog.Placement() == dialogs.Beside:
		l.placeBeside(min(m.ui.width/2, 60), room)
	case l.dialog.Placement() == dialogs.WideBeside:
		l.placeBeside(m.ui.width*11/20, room)
	default:
		l.placeBelow(m.ui.width, m.ui.height, room, m.editor.isOpen())
	}
	l.bodyLines = room - l.belowLines
	if !m.editor.isOpen() || l.bodyLines == 0 {
		return
	}
	if !l.beside && l.leftWidth > 0 {
		m.stepList.layout(m.report(), l.leftWidth, l.bodyLines)
	}
	m.grid.Layout(m.ui.width-l.gridLeft()-1, l.bodyLines)
}

func (l *arrangement) placeBeside(width, room int) {
	l.beside = true
	l.leftWidth = width
	l.dialogWidth, l.dialogHeight = l.leftWidth-1, room-1
	l.dialog.Layout(l.dialogWidth, l.dialogHeight)
}

// placeBelow gives the dialog the lines that it needs of some room. It gets all of them if too few would be left for a grid.
func (l *arrangement) placeBelow(width, height, room int, hasGrid bool) {
	l.dialogWidth, l.dialogHeight = width-2, room-1
	switch placement := l.dialog.Placement(); {
	case !hasGrid || placement == dialogs.FullScreen:
	case placement == dialogs.Tall:
		l.dialogHeight = max(l.dialogHeight-max(leastGridLines, height/5), 2)
	default:
		l.dialogHeight = max(min(l.dialogHeight-usualGridLines, height/2), 2)
	}
	l.dialog.Layout(l.dialogWidth, l.dialogHeight)
	l.belowLines = 1 + min(len(l.panel().Lines), l.dialogHeight)
	if !hasGrid || room-l.belowLines < leastGridLines {
		l.belowLines = room
	}
}

func (l *arrangement) panel() dialogs.Panel { return l.dialog.View(l.dialogWidth, l.dialogHeight) }
