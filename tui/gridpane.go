package tui

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions"
	"decant/sessions/result"
	"decant/tui/dialogs"
	"decant/tui/grid"
)

// gridPane has the actions that look at the grid, and reads the pages that it needs.
type gridPane struct {
	ui     *ui
	grid   *grid.Grid
	paging bool // A page is being read.

	// The grid's signs are those of this result and stage.
	signed      *result.Result
	signedStage int

	edits     int  // How many of the editor's it has seen.
	revealing bool // The rows of the last edit have yet to come.
}

func (p *gridPane) loadPage() tea.Cmd {
	from, wanted := p.grid.Wants()
	if !wanted || p.paging {
		return nil
	}
	p.paging = true
	ctx, rows := p.ui.ctx, p.grid.Result
	return background(func() continuation {
		page, err := rows.Page(ctx, from)
		return func() tea.Cmd {
			p.paging = false
			p.grid.Load(rows, page)
			if err != nil {
				return p.ui.complain(err)
			}
			return nil
		}
	})
}

// signChanges puts signs on the columns that a stage added or changed.
func (p *gridPane) signChanges(own sessions.Outcome) {
	if own.Result == p.signed && own.Stage == p.signedStage {
		return
	}
	p.signed, p.signedStage = own.Result, own.Stage
	p.grid.Signs = map[string]string{}
	for _, change := range changeLists(own.Changes) {
		for _, name := range change.names {
			p.grid.Signs[name] = change.sign
		}
	}
}

// follow keeps what an open form writes in view. Once an edit is accepted, the marks have served and the cursor comes to what it wrote.
func (p *gridPane) follow(e *editor) {
	if p.edits != e.edits {
		p.edits, p.revealing = e.edits, true
		p.grid.UseMarks()
	}
	own := e.preview.outcome(e.shown().stage)
	written := slices.Concat(own.Changes.Added, own.Changes.Changed)
	switch {
	case e.draft == nil:
		p.grid.Focus = grid.Focus{}
	case own.Result != nil:
		p.grid.Focus = grid.Focus{Written: written, Read: own.Changes.Read}
	}
	if p.revealing && (own.Result != nil || !e.preview.working) {
		p.revealing = false
		p.grid.Reveal(written)
	}
}

func (p *gridPane) markRow() tea.Cmd {
	p.grid.MarkRow()
	p.grid.Move(1, 0)
	return p.explainMarks()
}

func (p *gridPane) extendMarks(by int) tea.Cmd {
	p.grid.ExtendMarks(int64(by))
	return p.explainMarks()
}

func (p *gridPane) markColumn() tea.Cmd {
	p.grid.MarkColumn()
	return p.explainMarks()
}

func (p *gridPane) markOnward() tea.Cmd {
	p.grid.MarkOnward()
	return p.explainMarks()
}

// explainMarks tells what the marks are for, since the footer has no room for those keys.
func (p *gridPane) explainMarks() tea.Cmd {
	switch {
	case p.grid.MarkedRows() != nil:
		return p.ui.tell("D deletes these rows, = keeps only them, and esc clears the marks")
	case p.grid.MarkedColumns() != nil:
		return p.ui.tell("a adds a step on these columns, - drops them, and esc clears the marks")
	}
	return nil
}

// onColumn guards an action that needs a column under the cursor.
func (p *gridPane) onColumn(run func() tea.Cmd) func() tea.Cmd {
	return func() tea.Cmd {
		if !p.grid.HasColumns() {
			return p.ui.complain(errors.New("there are no columns to look at"))
		}
		return run()
	}
}

// onCell guards an action that needs a cell under the cursor.
func (p *gridPane) onCell(run func() tea.Cmd) func() tea.Cmd {
	return p.onColumn(func() tea.Cmd {
		if p.grid.Result.Len() == 0 {
			return p.ui.complain(errors.New("there are no rows to look at"))
		}
		return run()
	})
}

func (p *gridPane) move(rows int64, columns int) func() tea.Cmd {
	return func() tea.Cmd {
		p.grid.Move(rows, columns)
		return nil
	}
}

func (p *gridPane) goToRow(row int64) func() tea.Cmd {
	return func() tea.Cmd {
		p.grid.GoTo(row, p.grid.Column)
		return nil
	}
}

func (p *gridPane) turnPage(by int) tea.Cmd {
	p.grid.Scroll(int64(by) * p.grid.Height())
	return nil
}

func (p *gridPane) askRow() tea.Cmd {
	return p.ui.open(dialogs.NewPrompt("Go to row", "its number, counted from 1", func(text string) tea.Cmd {
		row, err := strconv.ParseInt(strings.NewReplacer(",", "", " ", "").Replace(text), 10, 64)
		if err != nil || row < 1 {
			return p.ui.complain(diag.Errorf("%s is not a row's number", diag.Quote(text)))
		}
		p.grid.GoTo(row-1, p.grid.Column)
		if rows := p.grid.Result; rows != nil && rows.Exact && p.grid.Row < row-1 {
			return p.ui.tell("the result has only " + diag.Count(rows.Len(), "row"))
		}
		return nil
	}))
}

func (p *gridPane) askColumn() tea.Cmd {
	var entries []dialogs.Entry
	for _, column := range p.grid.Result.Columns {
		entries = append(entries, dialogs.Entry{Name: column.Name, About: grid.TypeName(column.Type), Choose: func() tea.Cmd {
			p.ui.dialogs.Pop()
			// The exact result may have come since, with other columns.
			if rows := p.grid.Result; rows != nil {
				p.grid.Move(0, max(rows.Columns.Index(column.Name), 0)-p.grid.Column)
			}
			return nil
		}})
	}
	return p.ui.open(dialogs.NewPicker("Go to column", entries))
}

func (p *gridPane) freeze() tea.Cmd {
	if frozen := p.grid.Freeze(); frozen > 0 {
		return p.ui.tell("froze " + diag.Count(frozen, "column") + "; f here again undoes it")
	}
	return p.ui.tell("no column is frozen")
}

func (p *gridPane) widen(by int) tea.Cmd {
	const notch = 4
	p.grid.Widen(by * notch)
	return nil
}

func (p *gridPane) showRecord() tea.Cmd { return p.ui.open(dialogs.NewRecord(p.grid, p.copyText)) }

func (p *gridPane) copyCell() tea.Cmd {
	if !p.grid.Loaded(p.grid.Row) {
		return p.ui.complain(errors.New("this row is still being read"))
	}
	return p.copyText(p.grid.Cell(p.grid.Row, p.grid.Column))
}

// mostCopiedBytes is what terminals take in one OSC 52 sequence. They drop or cut a longer one and say nothing.
const mostCopiedBytes = 64 << 10

func (p *gridPane) copyText(text []byte, null bool) tea.Cmd {
	switch {
	case null:
		return p.ui.complain(errors.New("this cell is null, so there is nothing to copy"))
	case len(text) > mostCopiedBytes:
		return p.ui.complain(diag.Errorf("this value has %s", diag.Count(len(text), "byte")).
			Hintf("a terminal's clipboard takes %s", diag.Number(mostCopiedBytes)))
	}
	told := "sent " + diag.Quote(text) + " to the terminal's clipboard"
	if !p.grid.Result.Exact {
		told += "; it comes from the first rows only"
	}
	p.ui.tell(told)
	return tea.SetClipboard(string(text))
}
