package tui

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strconv"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions/result"
	"decant/tui/form"
	"decant/tui/grid"
	"decant/tui/theme"
)

// prompt asks for one line.
type prompt struct {
	title  string
	input  *form.Input
	accept func(m *model, text string) tea.Cmd
}

func (m *model) ask(title, hint string, accept func(m *model, text string) tea.Cmd) tea.Cmd {
	p := &prompt{title: title, input: form.NewInput(""), accept: accept}
	p.input.Placeholder = hint
	return m.push(p)
}

func (*prompt) scope() scope { return inPrompt }

func (p *prompt) typed(_ *model, msg tea.Msg) tea.Cmd {
	p.input.Update(msg)
	return nil
}

func (p *prompt) view(_ *model, width, _ int) panel {
	line, cursor := p.input.View(width-2, true)
	return panel{title: p.title, lines: []string{theme.Accent.Render("› ") + line}, cursor: &image.Point{X: 2 + cursor}}
}

func (p *prompt) submit(m *model) tea.Cmd {
	m.pop()
	if p.input.Text() == "" {
		return nil
	}
	return p.accept(m, p.input.Text())
}

func (m *model) askRow() tea.Cmd {
	return m.ask("Go to row", "its number, counted from 1", func(m *model, text string) tea.Cmd {
		row, err := strconv.ParseInt(strings.NewReplacer(",", "", " ", "").Replace(text), 10, 64)
		if err != nil || row < 1 {
			return m.complain(fmt.Errorf("%s is not a row's number", diag.Quote(text)))
		}
		m.grid.GoTo(row-1, m.grid.Column)
		if m.grid.Result != nil && m.grid.Result.Exact && m.grid.Row < row-1 {
			return m.tell("the result has only " + diag.Count(m.grid.Result.Len(), "row"))
		}
		return nil
	})
}

func (m *model) askColumn() tea.Cmd {
	var entries []entry
	for _, column := range m.grid.Result.Columns {
		entries = append(entries, entry{name: column.Name, about: grid.TypeName(column.Type), choose: func(m *model) tea.Cmd {
			m.pop()
			if m.grid.Result != nil { // the exact result may have come since, with other columns
				m.grid.Move(0, max(m.grid.Result.Columns.Index(column.Name), 0)-m.grid.Column)
			}
			return nil
		}})
	}
	return m.push(newPicker("Go to column", entries))
}

// search is the text last searched for, and the work on it.
type search struct {
	text      string
	direction int
	number    int                // outcomes of an older one are dropped
	cancel    context.CancelFunc // nil unless it is running
	started   time.Time
	over      *result.Result
	stalled   bool // the first rows hold no match, so it waits for the rest
}

func (m *model) askSearch() tea.Cmd {
	return m.ask("Search all rows and columns", "text; small letters also match capitals", func(m *model, text string) tea.Cmd {
		m.search.text = text
		return m.findNext(1)
	})
}

// findNext moves the cursor to the next match, or with a negative direction to the one before.
func (m *model) findNext(direction int) tea.Cmd {
	s, rows := &m.search, m.grid.Result
	if s.text == "" {
		return m.askSearch()
	}
	m.stopSearch()
	if !m.hasColumns() {
		return nil
	}
	ctx, cancel := context.WithCancel(m.ctx)
	s.direction, s.cancel, s.started, s.over = direction, cancel, time.Now(), rows
	m.grid.Matches = result.Containing(s.text)
	number, matches, from := s.number, m.grid.Matches, result.Address{Row: m.grid.Row, Column: m.grid.Column}
	return background(func() outcome {
		spot, found, err := rows.Find(ctx, matches, from, direction < 0)
		return func(m *model) tea.Cmd {
			if number != s.number {
				return nil
			}
			s.stalled = err == nil && !found && !rows.Exact && m.preview.working
			if s.stalled {
				return nil
			}
			m.endSearch()
			switch {
			case err != nil:
				return m.complain(err)
			case !found && !rows.Exact:
				return m.complain(errors.New("no cell in the first rows holds " + diag.Quote(s.text)))
			case !found:
				return m.complain(errors.New("no cell holds " + diag.Quote(s.text)))
			case spot == from:
				m.tell("this is the only match")
			case (spot.Row < from.Row || spot.Row == from.Row && spot.Column < from.Column) != (direction < 0):
				m.tell("went round the end")
			}
			m.grid.GoTo(spot.Row, spot.Column)
			return nil
		}
	})
}

// resumeSearch moves a search on to the exact result when that replaces the first rows. Any other change ends it.
func (m *model) resumeSearch() tea.Cmd {
	s := &m.search
	switch {
	case s.over == nil:
	case s.over != m.grid.Result && !s.over.Exact:
		return m.findNext(s.direction)
	case s.over != m.grid.Result, s.stalled && !m.preview.working:
		m.endSearch()
	}
	return nil
}

func (m *model) endSearch() {
	if s := &m.search; s.cancel != nil {
		s.cancel()
		s.number, s.cancel, s.over, s.stalled = s.number+1, nil, nil, false
	}
}

// stopSearch ends a search, and takes the marks off its matches.
func (m *model) stopSearch() tea.Cmd {
	m.endSearch()
	m.grid.Matches = nil
	return nil
}
