package sessions

import (
	"context"
	"errors"
	"fmt"

	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/internal/paths"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sessions/workspace"
	"decant/sources"
)

// ErrUnseen is the refusal to save over a file that holds something other than what the caller last saw there.
var ErrUnseen = errors.New("the file holds something else")

// Save writes a recipe to a path, with what was detected pinned so that a replay reads as the workbench did.
// A recipe with a broken step or source is saved too, with what can be pinned.
// It refuses with ErrUnseen to replace a file whose workspace.Stamp is not seen. Either way it returns the stamp that the file has now.
func (s *Session) Save(ctx context.Context, r *recipe.Recipe, path, seen string) (stamp string, err error) {
	ctx, end, err := s.planner.Begin(ctx)
	if err != nil {
		return "", err
	}
	defer end()
	if err := s.checkSaving(r, path); err != nil {
		return "", err
	}
	return saveUnlessUnseen(ctx, s.pinned(ctx, r).MovedTo(path), seen)
}

// Span is some steps of a table: those from one index up to, but without, another.
type Span struct {
	Table    string
	From, To int
}

// Lift is Save for some of a recipe's steps, which become a recipe of their own. It returns the step that uses that one.
func (s *Session) Lift(ctx context.Context, r *recipe.Recipe, span Span, path, seen string) (use recipe.Step, stamp string, err error) {
	ctx, end, err := s.planner.Begin(ctx)
	if err != nil {
		return use, "", err
	}
	defer end()
	if err := s.checkSaving(r, path); err != nil {
		return use, "", err
	}
	table, _ := s.pinned(ctx, r).Lookup(span.Table)
	shared, use, err := r.Lift(table.Steps[span.From:span.To], path)
	if err != nil {
		return use, "", err
	}
	stamp, err = saveUnlessUnseen(ctx, shared, seen)
	if err != nil {
		return use, stamp, err
	}
	// The planner reads each recipe once, and may hold the one that was at this path before.
	if known := s.used(r.WithTable(table.WithSteps([]recipe.Step{use})), path); known == nil || !known.Same(shared) {
		s.Refresh()
	}
	return use, stamp, nil
}

// used returns the recipe at a path as the planner knows it, if r names it at any depth, and otherwise nil.
func (s *Session) used(r *recipe.Recipe, path string) *recipe.Recipe {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return nil
	}
	for _, member := range scope.Family() {
		if member.IsIncluded() && paths.SameFile(member.Recipe.Path, path) {
			return member.Recipe
		}
	}
	return nil
}

func (s *Session) checkSaving(r *recipe.Recipe, path string) error {
	if !recipe.IsPath(path) {
		return diag.Usagef("a recipe's name ends in .yaml")
	}
	if err := r.Check(); err != nil {
		return fmt.Errorf("the recipe could not be opened again, so it was not saved: %w", err)
	}
	if s.used(r, path) != nil {
		return diag.Usagef("this recipe uses %s already", path).Hintf("choose another name")
	}
	return nil
}

// saveUnlessUnseen looks at the file last of all, since planning may have taken minutes.
func saveUnlessUnseen(ctx context.Context, r *recipe.Recipe, seen string) (stamp string, err error) {
	stamp = workspace.Stamp(r.Path)
	if stamp != "" && stamp != seen {
		return stamp, ErrUnseen
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	err = r.Save()
	return workspace.Stamp(r.Path), err
}

// addUses adds what one more table asks of its nodes.
func addUses(all map[rel.Node][]rel.Use, table rel.Node) {
	for node, uses := range rel.Uses(table, rel.UseCell) {
		for i, known := range all[node] {
			uses[i] |= known
		}
		all[node] = uses
	}
}

// pinned returns the recipe with what was found out about its sources stated in their fields.
func (s *Session) pinned(ctx context.Context, r *recipe.Recipe) *recipe.Recipe {
	scope, err := s.planner.Scope(r)
	if err != nil {
		return r
	}
	builder := scope.ThriftyBuilder()
	uses := map[rel.Node][]rel.Use{}
	for _, table := range r.Tables() {
		last, err := builder.Table(ctx, table) // the steps before a broken one still tell what to pin
		if last.Node != nil {
			addUses(uses, last.Node)
		} else if table.Name == recipe.MainTable && sources.WithheldBy(err) == nil {
			return r
		}
	}
	return r.MapSources(func(source recipe.Source) recipe.Source {
		input := scope.Opened(source) // one in a disabled step is not opened for this
		if input == nil {
			return source
		}
		stage, err := builder.Source(ctx, source)
		if sources.WithheldBy(err) != nil { // this plan has no uses, so its guessed types are not pinned
			stage, err = scope.Builder(stages.Head).Source(ctx, source)
		}
		if err != nil {
			return source
		}
		for _, found := range input.Detected {
			source = source.WithText(found.Key, found.Value)
		}
		source.Fields = infer.PinColumns(source.Fields, stage.Node)
		if typed, ok := stage.Node.(*rel.Typed); ok {
			source.Fields = infer.Pin(source.Fields, typed, uses[typed])
		}
		return source
	})
}
