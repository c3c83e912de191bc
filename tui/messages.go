package tui

import (
	"decant/engine/diag"
	"decant/sessions"
	"decant/tui/dialogs"
	"decant/tui/theme"
)

const mostMessageLines = 3

// tourLines returns, in an example, the keys to press next.
func (m *model) tourLines() []string {
	e := m.editor
	if !e.isOpen() || len(e.outer) > 0 {
		return nil
	}
	next := e.file.demo.Next(e.recipe())
	if next == "" {
		return nil
	}
	return theme.Wrap("Next: "+next, m.ui.width-2, theme.Accent)
}

// messages returns the lines for the most pressing thing to tell: a notice, a fault, or the selected step's notes.
func (m *model) messages() []string {
	width := m.ui.width - 2
	if notice := m.ui.notice; notice.text != "" {
		lines := theme.Wrap(notice.text, width, notice.style)
		return lines[:min(len(lines), max(m.ui.height/4, 6))]
	}
	top := m.ui.dialogs.Top()
	if !m.editor.isOpen() || top != nil && top.Placement() == dialogs.FullScreen {
		return nil
	}
	if inspected := m.inspector.top(); inspected != nil {
		if inspected.remark == "" {
			return nil
		}
		return theme.Wrap(inspected.remark, width, theme.Caution)
	}
	var lines []string
	if failed, broken := m.preview.failure(); broken {
		lines = append(m.report().faultLines(failed, width), m.legend(failed, width)...)
	} else if query := m.awaitedQuery(); query != nil && m.preview.result(m.editor.shown().stage) == nil {
		lines = theme.Wrap("asking the server: "+query.SQL, width, theme.Faint)
		return lines[:min(len(lines), mostMessageLines)]
	} else if top == nil || m.editor.draft != nil || m.file.view != nil { // Any other dialog has more use for the room.
		return m.report().pressingNotes(width, mostMessageLines)
	}
	if len(lines) > mostMessageLines && top == nil {
		return append(lines[:mostMessageLines-1], theme.Faint.Render("  … L shows all of it"))
	}
	return lines[:min(len(lines), mostMessageLines)]
}

// legend returns a line with the open form's labels for the fields that its step's fault names, if it names any.
func (m *model) legend(failed sessions.Outcome, width int) []string {
	f, inForm := m.ui.dialogs.Top().(*dialogs.Form)
	fault := diag.From(failed.Err)
	if !inForm || failed.Stage != m.editor.shown().stage || !fault.Usage || fault.Subject != "" || fault.NeedsAllRows {
		return nil
	}
	legend := f.Inputs.Legend(fault.Reason + " " + fault.Hint)
	if legend == "" {
		return nil
	}
	return []string{theme.Faint.Render(theme.Clip("  here "+legend, width))}
}
