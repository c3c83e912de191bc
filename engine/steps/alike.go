package steps

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// aliasing is an Env in which a step finds the columns whose names it has in another case, or with other spaces.
type aliasing struct {
	Env
	seen   []rel.Schema // of the input, and of the sources that the step opened
	missed []string
	notes  []string
}

// build builds a step, and again for each name that it misses and that a column is like.
func (a *aliasing) build(step Step, in rel.Node) (rel.Node, error) {
	out, err := step.Build(a, a.withAliases(in))
	for name := subjectOf(err); a.mayFind(name); name = subjectOf(err) {
		a.missed, a.notes = append(a.missed, name), nil
		out, err = step.Build(a, a.withAliases(in))
	}
	if err != nil || a.notes == nil {
		return out, err
	}
	return withNotes(pick(out, out.Schema().All()), a.notes), nil // picking leaves the aliases behind
}

func (a *aliasing) mayFind(name string) bool {
	return name != "" && !slices.Contains(a.missed, name) &&
		slices.ContainsFunc(a.seen, func(columns rel.Schema) bool { return columns.Alike(name) >= 0 })
}

// Open implements Env.
func (a *aliasing) Open(source spec.Source) (rel.Node, error) {
	other, err := a.Env.Open(source)
	if err != nil {
		return other, err
	}
	return a.withAliases(other), nil
}

func (a *aliasing) withAliases(in rel.Node) rel.Node {
	a.seen = append(a.seen, in.Schema())
	if a.missed == nil {
		return in
	}
	columns := slices.Clone(in.Schema())
	for _, name := range a.missed {
		if at := columns.Alike(name); at >= 0 && columns[at].Alias == "" {
			columns[at].Alias = name
			a.notes = append(a.notes, diag.TakenFor(name, columns[at].Name))
		}
	}
	return withSchema(in, columns)
}
