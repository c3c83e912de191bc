package tui

import (
	"context"
	"errors"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sources"
	"decant/tui/theme"
)

// readAllHint ends a message about rows that have not been read.
const readAllHint = "A reads all"

// awaitedQuery returns the query that has kept the preview waiting, or nil.
func (m *model) awaitedQuery() *sources.Query {
	if !m.preview.working || !theme.Slow(m.preview.started) {
		return nil
	}
	return m.editor.session.Queries().Latest()
}

// stop ends a running search, or else the queries that the preview waits for. It clears the marks too.
func (m *model) stop() tea.Cmd {
	if !m.search.running() && m.awaitedQuery() != nil {
		m.preview.stop(len(m.editor.table().Steps) + 1)
		m.editor.session.Queries().Stop()
	}
	m.grid.ClearMarks()
	return m.search.clear()
}

// lacksRows reports whether the selected stage has no exact rows, and will get none unless the user asks.
func (m *model) lacksRows() bool { return m.preview.lacks(m.editor.shown().stage) }

// readAll reads all rows that the selected stage needs, however large its tables are.
func (m *model) readAll() tea.Cmd {
	e := m.editor
	if rows := m.preview.result(e.stage); rows != nil && rows.Exact {
		return m.ui.tell("this is made from all rows already")
	}
	r, table, session := e.recipe(), e.selected().head(), e.session
	status := func() string {
		query := session.Queries().Latest()
		if query == nil {
			return "working on all rows…"
		}
		return reading(query)
	}
	return m.ui.runTask(status, func(ctx context.Context) error { return session.ReadAll(ctx, r, table) }, func(err error, _ bool) tea.Cmd {
		switch {
		case errors.Is(err, context.Canceled):
			return m.ui.tell(sessions.ErrStopped.Error())
		case err != nil:
			return m.ui.complain(err)
		}
		return e.show()
	})
}

// reading tells how far a query has come, and what it is.
func reading(query *sources.Query) string {
	return "reading… " + progress(query.Rows.Load(), query.Estimate, "about ") + "\n" + query.SQL
}

// partOf says that some rows come from only a part of a table. own is their number if they are the table's own.
func partOf(table *sources.HugeTable, own int64) string {
	switch {
	case own > 0 && table.Estimate > 0:
		return "only the first " + diag.Number(own) + " of about " + diag.Count(table.Estimate, "row")
	case own > 0:
		return "only the first " + diag.Count(own, "row") + " of a huge table"
	case table.Estimate > 0:
		return "from a part of " + theme.Clip(table.Name, 12) + " (about " + diag.Count(table.Estimate, "row") + ")"
	}
	return "from a part of " + theme.Clip(table.Name, 24)
}
