package recipe

import (
	"context"
	"slices"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
	"decant/sources/file"
)

// The keys of the sources that stand for other tables. FromKey also names an output's table.
const (
	FromKey   = "from"
	RecipeKey = "recipe"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: FromKey, Summary: "Another table of this recipe", New: func() sources.Source { return &from{} },
		Locate: func(fields *spec.Value, _ spec.Params) sources.Location {
			return sources.Location{Title: fields.Get(FromKey).Text()}
		},
	})
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: RecipeKey, Summary: "The rows that another recipe's own source and steps give", New: func() sources.Source { return &included{} },
		Locate: func(fields *spec.Value, params spec.Params) sources.Location {
			return sources.Location{Title: file.Stem(params.TextOrWritten(fields.Get(RecipeKey).Text()))}
		},
	})
}

// reference is a source that a planner follows. It has no input of its own.
type reference struct{}

// Open implements sources.Source.
func (reference) Open(context.Context, sources.Env) (*sources.Input, error) {
	return nil, diag.Usagef("this needs a source that is read directly, and not another table or recipe")
}

type from struct {
	reference
	From string `spec:"required" help:"The name of one of the recipe's tables, or main for its own source and steps"`
}

type included struct {
	reference
	steps.Inclusion
}

// From returns the name of the table that the source stands for, if it is one.
func (s Source) From() (name string, ok bool) {
	kind, err := s.Kind()
	return s.Fields.Get(FromKey).Text(), err == nil && kind.Key == FromKey
}

// Includes reports whether the source is another recipe.
func (s Source) Includes() bool {
	kind, err := s.Kind()
	return err == nil && kind.Key == RecipeKey
}

// IsReference reports whether the source is another table or recipe, and so has no input of its own.
func (s Source) IsReference() bool {
	_, isTable := s.From()
	return isTable || s.Includes()
}

// Reads returns the name of each table that a table or one inside its steps reads, as often as it does.
func (t Table) Reads() (names []string) {
	if name, ok := t.Source.From(); ok {
		names = append(names, name)
	}
	for _, step := range t.Steps {
		names = append(names, step.Reads()...)
	}
	return names
}

// Reads is Table.Reads for one step.
func (s Step) Reads() (names []string) {
	if s.Disabled() {
		return nil
	}
	for _, table := range s.Tables() {
		names = append(names, table.Reads()...)
	}
	return names
}

// circleFrom returns a way by which the last table of a path leads back to the first, or nil.
func circleFrom(tables []Table, path []string, seen map[string]bool) []string {
	at := slices.IndexFunc(tables, func(t Table) bool { return t.Name == path[len(path)-1] })
	if at < 0 || seen[tables[at].Name] {
		return nil
	}
	seen[tables[at].Name] = true
	for _, name := range tables[at].Reads() {
		longer := append(slices.Clip(path), name)
		if name == path[0] {
			return longer
		}
		if circle := circleFrom(tables, longer, seen); circle != nil {
			return circle
		}
	}
	return nil
}

// Needed returns the tables that it takes to work out those of some names, each once, and how often each is read.
func (r *Recipe) Needed(names ...string) (needed []Table, readers map[string]int) {
	tables, readers := r.Tables(), map[string]int{}
	for names = slices.Clone(names); len(names) > 0; names = names[1:] {
		readers[names[0]]++
		if at := slices.IndexFunc(tables, func(t Table) bool { return t.Name == names[0] }); at >= 0 && readers[names[0]] == 1 {
			needed, names = append(needed, tables[at]), append(names, tables[at].Reads()...)
		}
	}
	return needed, readers
}

// SourceFrom returns the source that reads one of the recipe's tables.
func SourceFrom(table string) Source { return Source{spec.Mapping(FromKey, table)} }

// Mentions is Reads, with what the disabled steps would read too.
func (t Table) Mentions() (names []string) {
	t.mapTables(func(inner Table) Table {
		if name, ok := inner.Source.From(); ok {
			names = append(names, name)
		}
		return inner
	})
	return names
}
