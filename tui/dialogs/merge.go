package dialogs

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/profile"
	"decant/tui/grid"
	"decant/tui/theme"
)

// Merge lists groups of look-alike values. In each, the first spelling is the one that stays.
type Merge struct {
	column  string
	groups  []profile.Variants
	ticked  []bool
	accept  func(replacements *spec.Value) tea.Cmd
	at, top int
}

// NewMerge returns the list of a column's groups, with all ticked but those that may be typos.
// accept is given a mapping from each old value to its new one.
func NewMerge(column string, groups []profile.Variants, accept func(replacements *spec.Value) tea.Cmd) *Merge {
	m := &Merge{column: column, groups: groups, accept: accept}
	for _, group := range groups {
		m.ticked = append(m.ticked, !group.Typo)
	}
	return m
}

// Scopes implements Dialog.
func (*Merge) Scopes() []Scope { return []Scope{InMerge} }

// Placement implements Dialog.
func (*Merge) Placement() Placement { return Below }

// Layout implements Dialog.
func (m *Merge) Layout(_, height int) { m.top = theme.Window(m.top, m.at, len(m.groups), height) }

// View implements Dialog.
func (m *Merge) View(width, height int) Panel {
	var lines []string
	for i := m.top; i < min(m.top+height, len(m.groups)); i++ {
		marker, style := "  ", theme.Plain
		if i == m.at {
			marker, style = "▸ ", theme.Accent
		}
		box := "[ ] "
		if m.ticked[i] {
			box = "[x] "
		}
		var spellings []string
		for _, spelling := range m.groups[i].Spellings {
			spellings = append(spellings, `"`+grid.Marked(spelling.Text)+`" ×`+diag.Number(spelling.Rows))
		}
		kept := marker + box + theme.Clip(spellings[0], width/2)
		lines = append(lines, style.Render(kept)+theme.Clip(" ← "+strings.Join(spellings[1:], ", "), width-theme.Width(kept)))
	}
	return Panel{Title: fmt.Sprintf("Merge look-alikes in %s: cluster %d of %d", m.column, m.at+1, len(m.groups)), Lines: lines}
}

// Scroll implements Scroller.
func (m *Merge) Scroll(lines int) { m.at = clamp(m.at+lines, len(m.groups)) }

// Toggle ticks or clears the selected group.
func (m *Merge) Toggle() tea.Cmd {
	m.ticked[m.at] = !m.ticked[m.at]
	return nil
}

// NextSpelling makes the selected group's next spelling the one that stays.
func (m *Merge) NextSpelling() tea.Cmd {
	group := &m.groups[m.at]
	group.Spellings = slices.Concat(group.Spellings[1:], group.Spellings[:1])
	return nil
}

// Submit merges the ticked groups.
func (m *Merge) Submit() tea.Cmd {
	// A value may be in two groups, one of spellings and one of typos. The later group wins,
	// and the values that the earlier one merges into that value follow it.
	var olds []string
	into := map[string]string{}
	for i, group := range m.groups {
		if !m.ticked[i] {
			continue
		}
		for _, spelling := range group.Spellings {
			if _, listed := into[spelling.Text]; !listed {
				olds = append(olds, spelling.Text)
			}
			into[spelling.Text] = group.Spellings[0].Text
		}
	}
	replacements := spec.Mapping()
	for _, old := range olds {
		if kept := into[into[old]]; kept != old {
			replacements = replacements.With(spec.Plain(old), spec.Scalar(spec.Plain(kept)))
		}
	}
	return m.accept(replacements)
}
