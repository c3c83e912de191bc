package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/spec"
	"decant/sessions"
	"decant/sessions/recipe"
	"decant/tui/dialogs"
)

// driftExplains reports whether a step failed for a column that the source may now have under another name.
func (p *preview) driftExplains(o sessions.Outcome) bool {
	name, missing := p.missingColumn(o)
	drift := p.outcome(0).Drift
	return missing && slices.Contains(drift.Gone, name) && len(drift.New) > 0
}

// repairColumns offers the ways to bring the source's columns and those that the recipe expects together.
func (s *sourceEditor) repairColumns() tea.Cmd {
	e := s.editor
	drift := e.preview.outcome(0).Drift
	failed, _ := e.preview.failure()
	if _, missing := e.preview.missingColumn(failed); missing && len(drift.New) == 0 || len(drift.Gone)+len(drift.New) == 0 {
		return s.mapColumns()
	}
	e.formerColumns = nil
	fields := e.table().Source.Fields
	var entries []dialogs.Entry
	add := func(name, about string, fields *spec.Value) {
		source := recipe.Source{Fields: fields}
		entries = append(entries, dialogs.Entry{
			Name: name, About: about,
			Preview: func() tea.Cmd { return e.try(&draft{e.withSource(source), e.stage}) },
			Choose:  func() tea.Cmd { return s.use(source) },
		})
	}
	if len(drift.Renamed) > 1 {
		add("all", "Take the "+diag.Count(len(drift.Renamed), "proposal")+" below", withAliases(fields, drift.Renamed...))
	}
	alias := func(pair spec.Entry[string], about string) {
		add(pair.Value+" → "+pair.Key, about, withAliases(fields, pair))
	}
	for _, pair := range drift.Renamed {
		alias(pair, "Proposed: either name is read as "+pair.Key)
	}
	if len(drift.New) > 0 {
		add("expect", "From now on, expect "+diag.List(drift.New), infer.WithColumns(fields, slices.Concat(drift.Expected, drift.New)))
	}
	if len(drift.Gone) > 0 {
		kept := slices.DeleteFunc(slices.Clone(drift.Expected), func(name string) bool { return slices.Contains(drift.Gone, name) })
		add("forget", "No longer expect "+diag.List(drift.Gone), infer.WithColumns(fields, kept))
	}
	const mostPaired = 16
	for _, gone := range drift.Gone[:min(len(drift.Gone), mostPaired)] {
		for _, added := range drift.New[:min(len(drift.New), mostPaired)] {
			if pair := (spec.Entry[string]{Key: gone, Value: added}); !slices.Contains(drift.Renamed, pair) {
				alias(pair, "Either name is read as "+gone)
			}
		}
	}
	return s.offer("The source's columns have changed", entries)
}

// withAliases returns a source's fields in which each pair's value is one more alias of its key.
func withAliases(fields *spec.Value, pairs ...spec.Entry[string]) *spec.Value {
	aliases := fields.Get(infer.AliasesField)
	for _, pair := range pairs {
		name := spec.Plain(pair.Key)
		aliases = aliases.With(name, spec.List(append(aliases.Get(name).Items(), spec.Scalar(spec.Plain(pair.Value)))...))
	}
	return fields.With(infer.AliasesField, aliases)
}
