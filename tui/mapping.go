package tui

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/agnivade/levenshtein"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/tui/form"
)

// mappingNote marks the rename step that gives a source's columns the names that the other steps know.
const mappingNote = "to the names that the steps use"

// missingColumn returns the column that a step failed for, if the source lacks it too.
func (m *model) missingColumn(o sessions.Outcome) (string, bool) {
	usage, source := diag.AsUsage(o.Err), m.preview.result(0)
	if usage == nil || source == nil || o.Stage == 0 {
		return "", false
	}
	return usage.MissingColumn, usage.MissingColumn != "" && source.Columns.Index(usage.MissingColumn) < 0
}

// offerMapping opens the form if the column went missing with a change of source, and otherwise tells of it.
func (m *model) offerMapping(o sessions.Outcome) tea.Cmd {
	name, missing := m.missingColumn(o)
	if !missing || o.Doubtful || m.former == nil {
		return nil
	}
	m.helped = m.recipe()
	if slices.Contains(m.former, name) {
		return m.mapColumns()
	}
	return m.complain(fmt.Errorf("✗ step %d: %w · M maps it to a column of the source", o.Stage, o.Err))
}

type columnMapping struct {
	Missing []struct {
		Needed string      `spec:"required" help:"The name that the steps use"`
		From   spec.Column `help:"The source's column that takes its place"`
	}
}

// mapColumns asks which of the source's columns stand for those that the steps miss, and renames them first of all.
func (m *model) mapColumns() tea.Cmd {
	failed, _ := m.preview.failure()
	name, missing := m.missingColumn(failed)
	if !missing {
		return m.complain(errors.New("no step misses a column of the source"))
	}
	base, columns, stage := m.recipe(), m.preview.result(0).Columns, m.stage
	rest, earlier := base.Main().Steps, spec.Mapping()
	if rest[0].Name() == "rename" && rest[0].Note() == mappingNote {
		rest, earlier, stage = rest[1:], rest[0].Fields().Get("columns"), max(stage-1, 0)
	}
	rows := proposeMapping(name, earlier, m.former, columns.Names(), recipe.Table{Steps: rest}.Field().Fingerprint())
	m.former = nil
	f := form.New(spec.Describe(&columnMapping{}), spec.Mapping("missing", rows))
	f.Complete = form.Columns(columns)
	f.Step(1)
	return m.pushForm(draftForm("Columns are missing: which of the source's stand for them?", f, func(values *spec.Value) *draft {
		renames := spec.Mapping()
		for _, row := range values.Get("missing").Items() {
			if from, needed := row.Get("from").Text(), row.Get("needed").Text(); from != "" && from != needed {
				renames = renames.With(from, row.Get("needed"))
			}
		}
		if renames.Len() == 0 {
			return &draft{withSteps(base, rest), stage}
		}
		rename := recipe.NewStep("rename", spec.Mapping("columns", renames)).WithNote(mappingNote)
		return &draft{withSteps(base, append([]recipe.Step{rename}, rest...)), stage + 1}
	}))
}

// proposeMapping returns the form's rows: the earlier mapping, the column that was missed, and the source's
// former columns that the steps also mention. Each gets the nearest name that is free, or else the one in its old place.
func proposeMapping(missed string, earlier *spec.Value, former, have []string, steps string) (rows []*spec.Value) {
	free := slices.DeleteFunc(slices.Clone(have), func(name string) bool {
		return slices.Contains(former, name) || earlier.Get(spec.Plain(name)) != nil
	})
	var needed []string
	for from, to := range earlier.Pairs() {
		if slices.Contains(have, from) {
			rows = append(rows, spec.Mapping("needed", to, "from", from))
		} else {
			needed = append(needed, to.Text())
		}
	}
	for _, name := range append([]string{missed}, former...) {
		mapped := earlier.Get(name) != nil || earlier.Find(name) != nil || slices.Contains(needed, name)
		if !mapped && !slices.Contains(have, name) && (name == missed || strings.Contains(steps, name)) {
			needed = append(needed, name)
		}
	}
	for _, name := range needed {
		row, distance := spec.Mapping("needed", spec.Plain(name)), func(other string) int {
			return levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other))
		}
		at := -1
		if len(free) > 0 {
			nearest := slices.MinFunc(free, func(a, b string) int { return distance(a) - distance(b) })
			if old := slices.Index(former, name); 2*distance(nearest) <= max(len([]rune(name)), len([]rune(nearest))) {
				at = slices.Index(free, nearest)
			} else if old >= 0 && old < len(have) {
				at = slices.Index(free, have[old])
			}
		}
		if at >= 0 {
			row, free = row.With("from", spec.Scalar(spec.Plain(free[at]))), slices.Delete(free, at, at+1)
		}
		rows = append(rows, row)
	}
	return rows
}
