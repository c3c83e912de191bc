package tui

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/sessions"
	"decant/sessions/workspace"
	"decant/tui/theme"
)

func (m *model) save() tea.Cmd {
	if m.path == "" {
		return m.saveAs()
	}
	return m.saveTo(m.path)
}

func (m *model) saveAs() tea.Cmd {
	proposed := m.path
	if proposed == "" {
		proposed = cmp.Or(m.name, workspace.Title(m.recipe(), m.start.Options.Set)) + ".yaml"
	}
	return m.askPath("Save the recipe", proposed, func(m *model, path string) tea.Cmd {
		if filepath.Ext(path) == "" {
			path += ".yaml"
		}
		return m.saveTo(path)
	})
}

// saveTo saves at once unless the file holds something that this workbench has not seen. Then it asks.
func (m *model) saveTo(path string) tea.Cmd {
	if filepath.Clean(path) == filepath.Clean(m.path) {
		return m.saveOver(path, m.stamp, " has changed on disk since it was opened. Replace it with this recipe?")
	}
	return m.saveOver(path, "", " exists. Replace it?")
}

func (m *model) saveOver(path, seen, question string) tea.Cmd {
	r, session := m.recipe(), m.session
	return m.await(saying("saving, once all rows have shown their types…"), func(ctx context.Context) outcome {
		stamp, err := session.Save(ctx, r, path, seen)
		return func(m *model) tea.Cmd {
			if errors.Is(err, sessions.ErrUnseen) {
				return m.push(&confirm{path + question, func(m *model) tea.Cmd { return m.saveOver(path, stamp, question) }})
			}
			if err != nil {
				return m.complain(err)
			}
			m.history.MarkSaved(r)
			m.path, m.stamp, m.dialogs = path, stamp, nil
			m.keepWork()
			m.tell("saved; replay it with: " + workspace.RunLine(r, m.start.Options.Set, path))
			return noteRecent(path)
		}
	})
}

func (m *model) quit() tea.Cmd {
	leave := func(m *model) tea.Cmd {
		m.autosave.Discard()
		return tea.Quit
	}
	if !m.history.Unsaved() {
		return leave(m)
	}
	return m.push(&confirm{"The recipe has edits that are not saved. Quit all the same?", leave})
}

func (m *model) viewRecipe() tea.Cmd {
	text, err := m.recipe().Text()
	if err != nil {
		return m.complain(err)
	}
	for _, remark := range m.remarks {
		text = append(text, "# "+remark+"\n"...)
	}
	if m.path != "" {
		text = append(text, "\n# "+workspace.RunLine(m.recipe(), m.start.Options.Set, m.path)...)
	}
	return m.showText("The recipe; saving also pins what was detected", string(text))
}

func (m *model) viewPlan() tea.Cmd {
	r, session := m.recipe(), m.session
	return m.await(saying("planning…"), func(ctx context.Context) outcome {
		plan, err := session.Explain(ctx, r)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			return m.showText("The plan", plan)
		}
	})
}

func (m *model) showText(title, text string) tea.Cmd {
	var lines []string
	for line := range strings.Lines(text) {
		words := strings.TrimLeft(line, " ")
		margin := line[:min(len(line)-len(words), m.width/2)]
		for i, part := range theme.Wrap(strings.TrimRight(words, "\n"), m.width-4-len(margin), theme.Plain) {
			lines = append(lines, margin+strings.Repeat("  ", min(i, 1))+part)
		}
	}
	return m.push(&pager{title: title, lines: lines})
}
