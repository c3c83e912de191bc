package tui

import (
	"errors"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/tui/form"
)

// mappingNote marks the rename step that gives a source's columns the names that the other steps know.
const mappingNote = "to the names that the steps use"

// missingColumn returns the column that a step failed for, if the source lacks it too.
func (p *preview) missingColumn(o sessions.Outcome) (string, bool) {
	usage := diag.AsUsage(o.Err)
	source := p.result(0)
	if usage == nil || source == nil || o.Stage == 0 {
		return "", false
	}
	return usage.MissingColumn, usage.MissingColumn != "" && source.Columns.Index(usage.MissingColumn) < 0
}

// offerMapping opens the form if the column went missing with a change of source, and otherwise tells of it.
func (s *sourceEditor) offerMapping(o sessions.Outcome) tea.Cmd {
	e := s.editor
	name, missing := e.preview.missingColumn(o)
	if !missing || o.Doubtful || e.formerColumns == nil {
		return nil
	}
	e.offered = e.recipe()
	if slices.Contains(e.formerColumns, name) {
		return s.mapColumns()
	}
	return s.ui.complain(diag.Errorf("✗ step %d: %w · M maps it to a column of the source", o.Stage, o.Err))
}

type columnMapping struct {
	Missing []struct {
		Needed string      `label:"The steps need" spec:"required" help:"The name that the steps use"`
		From   spec.Column `label:"Take it from" help:"The source's column that takes its place"`
	}
}

// mapColumns asks which of the source's columns stand for those that the steps miss, and renames them first of all.
func (s *sourceEditor) mapColumns() tea.Cmd {
	e := s.editor
	failed, _ := e.preview.failure()
	name, missing := e.preview.missingColumn(failed)
	if !missing {
		return s.ui.complain(errors.New("no step misses a column of the source"))
	}
	// An earlier mapping is taken out of the table, and comes back through the form.
	table, stage := e.table(), e.stage
	earlier := spec.Mapping()
	if first := table.Steps[0]; first.Name() == "rename" && first.Note() == mappingNote {
		earlier = first.Fields().Get("columns")
		table.Steps = table.Steps[1:]
		stage = max(stage-1, 0)
	}
	columns := e.preview.result(0).Columns
	rows := proposeMapping(name, earlier, e.formerColumns, columns.Names(), recipe.Table{Steps: table.Steps}.Field().Fingerprint())
	e.formerColumns = nil
	inputs := form.New(spec.Describe(&columnMapping{}), spec.Mapping("missing", rows))
	inputs.UseColumns(func() rel.Schema { return columns })
	inputs.Propose()
	inputs.Step(1)
	return s.ui.openForm(e.draftForm("Columns are missing: which of the source's stand for them?", inputs, func(values *spec.Value) *draft {
		renames := spec.Mapping()
		for _, row := range values.Get("missing").Items() {
			if from := row.Get("from").Text(); from != "" && from != row.Get("needed").Text() {
				renames = renames.With(from, row.Get("needed"))
			}
		}
		if renames.Len() == 0 {
			return e.draftOf(table, stage)
		}
		rename := recipe.NewStep("rename", spec.Mapping("columns", renames)).WithNote(mappingNote)
		return e.draftOf(table.WithSteps(append([]recipe.Step{rename}, table.Steps...)), stage+1)
	}))
}

// proposeMapping returns the form's rows: the earlier mapping, the column that was missed,
// and the source's former columns that the text of the steps also mentions.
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
	// A name that differs from a column's only in case or spaces has the first claim on it.
	columns := rel.Untyped(free)
	slices.SortStableFunc(needed, func(a, b string) int { return min(columns.Alike(b), 0) - min(columns.Alike(a), 0) })
	for _, name := range needed {
		row := spec.Mapping("needed", spec.Plain(name))
		if at := infer.StandIn(name, free, former, have); at >= 0 {
			row = row.With("from", spec.Scalar(spec.Plain(free[at])))
			free = slices.Delete(free, at, at+1)
		}
		rows = append(rows, row)
	}
	return rows
}
