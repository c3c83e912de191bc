package live

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/steps"
	"decant/sessions/planner"
	"decant/sessions/recipe"
)

// inlineMain returns the recipe with its main table reading the growing source itself, through the steps of the tables that it reads from.
func inlineMain(r *recipe.Recipe) (*recipe.Recipe, error) {
	main, err := r.Table(recipe.MainTable)
	if err != nil {
		return nil, err
	}
	_, readers := r.Needed(recipe.MainTable)
	for name, ok := main.Source.From(); ok; name, ok = main.Source.From() {
		inner, err := r.Table(name)
		if err != nil {
			return nil, err
		}
		if readers[name] > 1 {
			return nil, diag.Usagef("--every and --once read only the new rows of table %q, so no step can read it too", name).
				Hintf("give that step a source of its own")
		}
		main = main.WithSource(inner.Source).WithSteps(slices.Concat(inner.Steps, main.Steps))
		r = r.WithMain(main)
	}
	return r, nil
}

// windowedStep returns the index of the first step that groups by event time, or -1.
func windowedStep(table recipe.Table) int {
	return slices.IndexFunc(table.Steps, func(s recipe.Step) bool { return !s.Disabled() && steps.HasWindow(s.Name(), s.Fields()) })
}

// mainRecipes returns the recipes whose main steps the growing source's rows may pass.
func mainRecipes(scope *planner.Scope) []*planner.Scope {
	if !slices.ContainsFunc(scope.Recipe.Main().Steps, usesRecipe) {
		return scope.Family()[:1]
	}
	return scope.Family()
}

// addsUp reports whether a row that came twice would count twice. An output that overwrites takes the later result for the earlier.
func addsUp(scope *planner.Scope, overwrites bool) bool {
	groups := func(step recipe.Step) bool {
		return !step.Disabled() && (step.Name() == "group" || step.Name() == "pivot")
	}
	return windowedStep(scope.Recipe.Main()) >= 0 || !overwrites && slices.ContainsFunc(mainRecipes(scope), func(member *planner.Scope) bool {
		return slices.ContainsFunc(member.Recipe.Main().Steps, groups)
	})
}

// refuseWhole refuses a step on the growing source that would go wrong on a part of its rows.
func refuseWhole(scope *planner.Scope) error {
	for _, member := range mainRecipes(scope) {
		for _, step := range member.Recipe.Main().Steps {
			kind, err := step.Kind()
			if err == nil && !step.Disabled() && kind.Whole != nil && kind.Whole(step.Fields()) {
				return member.Locate(step.Entry(), step.Name(), diag.Usagef("this step needs all rows at once, but --every and --once read only the new ones").
					Hintf("run it on the output afterwards"))
			}
		}
	}
	return nil
}

func usesRecipe(step recipe.Step) bool { return step.Name() == steps.Use && !step.Disabled() }

// refuseBefore returns an error if a step before a windowed group needs rows that come at different times.
func refuseBefore(step recipe.Step, in, out rel.Node) error {
	if !spansRows(in, out, func(rel.Node) bool { return false }) {
		return nil
	}
	return diag.Usagef("%s needs all rows at once, but those of the group's windows come in parts", step.Name()).
		Hintf("before a group with a window, --every and --once take only steps that work row by row")
}

// refuseAfter returns an error if a step after a windowed group needs windows that close at different times.
func refuseAfter(step recipe.Step, in, out rel.Node) error {
	if !spansRows(in, out, staysInWindow) && !steps.HasWindow(step.Name(), step.Fields()) {
		return nil
	}
	return diag.Usagef("%s needs the rows of several windows, but each is written when it closes", step.Name()).
		Hintf("keep %s among its by, or run it on the output afterwards", steps.WindowStart)
}

// spansRows reports whether the plan from in to out has an operator, other than an allowed one, whose result for some rows depends on the rest.
func spansRows(in, out rel.Node, allowed func(rel.Node) bool) bool {
	if out == in || !reads(out, in) {
		return false
	}
	spans := false
	switch node := out.(type) {
	case *rel.Aggregate, *rel.Complete, *rel.Window, *rel.Pivot, *rel.Sort, *rel.Limit, *rel.Sample, *rel.Query, *rel.Transpose:
		spans = true
	case *rel.Join:
		spans = node.Kind == rel.RightJoin || node.Kind == rel.FullJoin || node.Once
	case *rel.Union:
		spans = slices.ContainsFunc(node.Parts, func(part rel.Node) bool { return !reads(part, in) })
	}
	return spans && !allowed(out) || slices.ContainsFunc(out.Inputs(), func(input rel.Node) bool { return spansRows(in, input, allowed) })
}

func reads(node, in rel.Node) bool {
	return node == in || slices.ContainsFunc(node.Inputs(), func(input rel.Node) bool { return reads(input, in) })
}

// staysInWindow reports whether an operator only orders rows, or works on each window by itself.
func staysInWindow(node rel.Node) bool {
	var keys rel.Schema
	switch node := node.(type) {
	case *rel.Sort:
		return true
	case *rel.Aggregate:
		keys = node.Schema()[:len(node.Keys)]
	case *rel.Window:
		keys = node.Input.Schema().Pick(node.Partition)
	case *rel.Pivot:
		keys = node.Input.Schema().Pick(node.By)
	}
	return keys.Index(steps.WindowStart) >= 0 || keys.Index(steps.WindowEnd) >= 0
}
