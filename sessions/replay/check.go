package replay

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sources"
)

// Columns is the columns that one output would get, and what it says of them.
type Columns struct {
	Output string
	rel.Schema
	Notes []diag.Note
}

// Check plans a recipe against its inputs' columns, and returns those of each output if it would take them. It writes nothing.
func Check(ctx context.Context, p *planner.Planner, r *recipe.Recipe) (all []Columns, err error) {
	err = settle(ctx, p, r, Options{}, looks, func(ctx context.Context, jobs []job) error {
		all = make([]Columns, len(jobs))
		for i, j := range jobs {
			notes, err := j.check(ctx)
			if err != nil {
				all = nil
				return err
			}
			all[i] = Columns{j.writer.Name, j.Node.Schema(), notes}
		}
		return nil
	})
	return all, err
}

// check asks the output whether it would take the columns, and returns the notes that it adds.
func (j job) check(ctx context.Context) ([]diag.Note, error) {
	if j.writer.Check == nil {
		return nil, nil
	}
	pass := j.Pass
	pass.Plan = j.Node
	known := pass.Log.Notes()
	err := j.writer.Check(ctx, j.Node.Schema(), pass)
	if usage := diag.AsUsage(err); usage != nil && (usage.NeedsAllRows || engine.Provisional(j.Node)) {
		return nil, sources.MaybeWrongGuess(err)
	}
	return slices.DeleteFunc(pass.Log.Notes(), func(note diag.Note) bool {
		return slices.ContainsFunc(known, func(old diag.Note) bool { return old.Reason() == note.Reason() })
	}), err
}
