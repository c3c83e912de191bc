package planner

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
	"decant/sessions/stages"
)

// named plans one of the recipe's tables. In the exact mode, one that has several readers is worked out here, once.
func (b *Builder) named(ctx context.Context, name string) (stages.Stage, error) {
	if known, ok := b.tables.Load(name); ok {
		return known.(stages.Stage), nil
	}
	table, err := b.Recipe.Table(name)
	if err == nil && name == recipe.MainTable {
		err = b.Recipe.NeedSource()
	}
	if err != nil {
		return stages.Stage{}, err
	}
	stage, err := b.Table(ctx, table)
	if err == nil && b.readers[name] > 1 && b.Mode == stages.Exact && !b.planner.Backend.MayRefuse() {
		_, err = b.planner.Local.Materialize(ctx, stage.Node, b.Pass(false))
	}
	if err != nil {
		return stages.Stage{Node: stage.Node}, err // its key is that of a sound stage, whose preview must not stand in for this one
	}
	b.tables.Store(name, stage)
	return stage, nil
}

// expect tells the builder which tables are wanted, and reports whether any is then read more than once.
func (b *Builder) expect(names ...string) (shares bool) {
	_, b.readers = b.Recipe.Needed(names...)
	return slices.ContainsFunc(slices.Collect(maps.Values(b.readers)), func(readers int) bool { return readers > 1 })
}

// definitions returns what the tables of some names, and all that those read, come to.
func (b *Builder) definitions(names []string) (texts []string) {
	needed, _ := b.Recipe.Needed(names...)
	for _, table := range needed {
		texts = append(texts, table.Name+b.Fingerprint(table.Field()))
	}
	return texts
}

// include returns the builder for another recipe.
func (b *Builder) include(other steps.Inclusion) (*Builder, error) {
	bound, err := b.Include(other, b.planner.resolver())
	return &Builder{Scope: &Scope{Bound: bound, planner: b.planner}, Mode: b.Mode, Thrifty: b.Thrifty, guessed: b.guessed}, err
}

// includedRows plans the main table of the recipe that a source names.
func (b *Builder) includedRows(ctx context.Context, source recipe.Source) (stages.Stage, error) {
	var other steps.Inclusion
	var inner *Builder
	err := spec.Decode(source.Fields, &other, b.Params)
	if err == nil {
		inner, err = b.include(other)
	}
	if err != nil {
		return stages.Stage{}, b.Locate(source.Fields, "source", err)
	}
	if err := inner.needExact(recipe.MainTable); err != nil {
		return stages.Stage{}, err
	}
	return inner.named(ctx, recipe.MainTable)
}

// needExact is expect for an included recipe. It has the planner start over if a table is shared, since only exact rows are materialised.
func (b *Builder) needExact(names ...string) error {
	if b.expect(names...) && b.Mode == stages.Guess {
		return engine.ErrWrongGuess
	}
	return nil
}

func (e *stepEnv) Use(other steps.Inclusion, in rel.Node) (rel.Node, error) {
	inner, err := e.builder.include(other)
	if err != nil {
		return nil, err
	}
	lent := recipe.Table{Steps: inner.Recipe.Main().Steps}
	if err := inner.needExact(lent.Reads()...); err != nil {
		return nil, err
	}
	// The input may be another node in each attempt to build the step, so its identity is part of the key.
	last, err := inner.steps(e.ctx, stages.Stage{Key: stages.Key(fmt.Sprintf("%s %p", e.input, in)), Node: in, Sources: e.sources}, lent.Steps)
	if err != nil {
		return nil, err
	}
	e.sources = slices.Clone(last.Sources)
	return last.Node, nil
}
