package tui

import (
	"context"
	"time"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/sessions/result"
	"decant/tui/dialogs"
	"decant/tui/grid"
)

// search is the text last searched for in the grid, and the work on it.
type search struct {
	ui      *ui
	grid    *grid.Grid
	preview *preview

	text      string
	direction int
	started   time.Time

	// These are zero unless it is running.
	cancel  context.CancelFunc
	rows    *result.Result
	stalled bool // The first rows hold no match, so it waits for the rest.
}

func (s *search) running() bool { return s.cancel != nil }

func (s *search) ask() tea.Cmd {
	title := "Search all rows and columns"
	if rows := s.grid.Result; rows != nil && !rows.Exact && !s.preview.working {
		title = "Search the first rows"
	}
	return s.ui.open(dialogs.NewPrompt(title, "text; small letters also match capitals", func(text string) tea.Cmd {
		s.text = text
		return s.findNext(1)
	}))
}

// findNext moves the cursor to the next match, or with a negative direction to the one before.
func (s *search) findNext(direction int) tea.Cmd {
	if s.text == "" {
		return s.ask()
	}
	s.clear()
	if !s.grid.HasColumns() {
		return nil
	}
	ctx, cancel := context.WithCancel(s.ui.ctx)
	rows := s.grid.Result
	matches := result.Containing(s.text)
	from := result.Address{Row: s.grid.Row, Column: s.grid.Column}
	s.direction = direction
	s.started = time.Now()
	s.cancel = cancel
	s.rows = rows
	s.grid.Matches = matches
	return background(func() continuation {
		match, found, err := rows.Find(ctx, matches, from, direction < 0)
		return func() tea.Cmd {
			if ctx.Err() != nil { // It was stopped, or a newer search has begun.
				return nil
			}
			s.stalled = err == nil && !found && !rows.Exact && s.preview.working
			if s.stalled {
				return nil
			}
			s.stop()
			switch {
			case err != nil:
				return s.ui.complain(err)
			case !found && !rows.Exact:
				return s.ui.complain(diag.Errorf("no cell in the first rows holds %s", diag.Quote(s.text)).Hintf(readAllHint))
			case !found:
				return s.ui.complain(diag.Errorf("no cell holds %s", diag.Quote(s.text)))
			}
			return s.goTo(match, from)
		}
	})
}

func (s *search) goTo(match, from result.Address) tea.Cmd {
	s.grid.GoTo(match.Row, match.Column)
	before := match.Row < from.Row || match.Row == from.Row && match.Column < from.Column
	var in, of string
	if !s.grid.Result.Exact {
		in, of = " in the first rows", " of the first rows"
	}
	switch {
	case match == from:
		return s.ui.tell("this is the only match" + in)
	case before != (s.direction < 0):
		return s.ui.tell("went round the end" + of)
	}
	return nil
}

// resume moves a search on to the exact result when that replaces the first rows. Any other change of rows ends it.
func (s *search) resume() tea.Cmd {
	if !s.running() {
		return nil
	}
	replaced := s.rows != s.grid.Result
	if replaced && !s.rows.Exact || s.stalled && !s.preview.working {
		return s.findNext(s.direction)
	}
	if replaced {
		s.stop()
	}
	return nil
}

func (s *search) stop() {
	if s.running() {
		s.cancel()
		s.cancel, s.rows = nil, nil
		s.stalled = false
	}
}

// clear stops a search, and takes the marks off its matches.
func (s *search) clear() tea.Cmd {
	s.stop()
	s.grid.Matches = nil
	return nil
}
