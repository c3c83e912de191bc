package steps

import (
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
)

// Proposal returns the fields that a new step's form starts with. They take all the marked columns.
func (k *Kind) Proposal(view View) *spec.Value {
	fields := spec.Mapping()
	if len(view.Marked) > 0 && !slices.Contains(view.Marked, view.Column) {
		view.Column, view.Cell = view.Marked[0], ""
		if len(view.Rows) > 0 {
			view.Cell = view.Rows[0][view.Column]
		}
	}
	if k.Propose != nil {
		fields = k.Propose(view)
	}
	if len(view.Marked) == 0 {
		return fields
	}
	if propose := markedProposals[k.Name]; propose != nil {
		return propose(view, fields)
	}
	return withColumnList(k.Fields(), fields, view.names(view.Marked))
}

// withColumnList sets the list of columns that was proposed, or else the step's first such list, if it has one.
func withColumnList(declared *spec.Field, fields *spec.Value, names []string) *spec.Value {
	lists := slices.DeleteFunc(slices.Clone(declared.Fields), func(f spec.Field) bool {
		return f.Shape != spec.ListShape || f.Item.Shape != spec.ColumnShape
	})
	if len(lists) == 0 {
		return fields
	}
	proposed := slices.IndexFunc(lists, func(f spec.Field) bool { return fields.Get(f.Name) != nil })
	return fields.With(lists[max(proposed, 0)].Name, spec.Of(names))
}

// markedProposals holds the steps in which the marked columns are more than one list. Each is given the step's usual proposal.
var markedProposals = map[string]func(View, *spec.Value) *spec.Value{
	"sort":    func(v View, _ *spec.Value) *spec.Value { return spec.Mapping("by", v.names(v.Marked)) },
	"join":    func(v View, _ *spec.Value) *spec.Value { return spec.Mapping("keys", v.names(v.Marked)) },
	"unpivot": func(v View, _ *spec.Value) *spec.Value { return spec.Mapping("columns", v.names(v.Marked)) },
	"filter":  filterMarked,
	"rename":  renameMarked,
	"derive":  deriveMarked,
	"group":   groupMarked,
	"pivot":   pivotMarked,
	"running": runningMarked,
}

func filterMarked(v View, usual *spec.Value) *spec.Value {
	if len(v.Marked) == 1 {
		return usual
	}
	var tests []string
	for _, column := range v.Columns.Pick(v.Marked) {
		tests = append(tests, formula.Name(column.Name)+" is not null")
	}
	return spec.Mapping("where", strings.Join(tests, " and "))
}

func renameMarked(v View, _ *spec.Value) *spec.Value {
	var pairs []any
	for _, name := range v.names(v.Marked) {
		pairs = append(pairs, name, name)
	}
	return spec.Mapping("columns", spec.Mapping(pairs...))
}

// groupMarked sums the numbers by the other columns. A sum keeps the name of its column.
func groupMarked(v View, usual *spec.Value) *spec.Value {
	keys, measures := v.measures()
	if measures == nil {
		return usual.With("by", spec.Of(v.names(keys)))
	}
	var sums []*spec.Value
	for _, name := range v.names(measures) {
		sums = append(sums, spec.Mapping("name", name, "op", "sum", "column", name))
	}
	if keys == nil {
		return spec.Mapping("aggregates", sums)
	}
	return spec.Mapping("by", v.names(keys), "aggregates", sums)
}

// pivotMarked sums the numbers, with a column for each value of the last other column.
func pivotMarked(v View, usual *spec.Value) *spec.Value {
	keys, measures := v.measures()
	if keys == nil || measures == nil {
		return usual
	}
	names := v.names(keys)
	last := len(names) - 1
	return spec.Mapping("by", names[:last], "key", names[last], "value", v.names(measures), "op", "sum")
}

func runningMarked(v View, _ *spec.Value) *spec.Value {
	if keys, measures := v.measures(); measures == nil {
		return spec.Mapping("name", freeName(v.Columns, "row"), "op", "row_number", "by", v.names(keys))
	}
	return proposeRunning("total_"+v.Columns[v.measure().Column].Name, "total")(v)
}

// deriveMarked changes several columns by one formula.
func deriveMarked(v View, usual *spec.Value) *spec.Value {
	if len(v.Marked) == 1 {
		return usual
	}
	return spec.Mapping("formula", "cell", "columns", v.names(v.Marked))
}
