package tui

import (
	"context"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/sessions/kettle"
)

// Transformation is a Kettle or Hop file, and what it has been imported as.
type Transformation struct {
	Path string
	*kettle.Imported
}

func (m *model) importFile(path string) tea.Cmd {
	return m.await(saying("importing…"), func(context.Context) outcome {
		imported, err := kettle.Import(path, nil)
		return func(m *model) tea.Cmd {
			if err != nil {
				return m.complain(err)
			}
			return m.openImported(Transformation{path, imported})
		}
	})
}

// openImported opens a transformation's recipe, after asking which if it has several ends.
func (m *model) openImported(t Transformation) tea.Cmd {
	var entries []entry
	for _, end := range t.Ends {
		entries = append(entries, entry{name: end.Step, choose: func(m *model) tea.Cmd {
			m.name, m.remarks = strings.TrimSuffix(filepath.Base(t.Path), filepath.Ext(t.Path)), t.Notes
			if len(t.Notes) > 0 {
				m.tell("v lists the import's notes; the first: " + t.Notes[0])
			}
			return m.open(opened{recipe: end.Recipe, foreign: true})
		}})
	}
	if len(entries) == 1 {
		return entries[0].choose(m)
	}
	return m.push(newPicker("The transformation has several ends. Open the rows of which step?", entries))
}
