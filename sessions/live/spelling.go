package live

import (
	"context"
	"maps"
	"slices"

	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/sessions/live/journal"
	"decant/sources"
)

// withEarlierSpellings reads a window's numbers and dates as those before it were read, since a few cells such as 1.200 do not tell.
func (f *follower) withEarlierSpellings(input *sources.Input) *sources.Input {
	informed := *input
	informed.Plan = func(ctx context.Context, sampler infer.Sampler) (rel.Node, error) {
		node, err := input.Plan(ctx, remembering{sampler, f.journal.Spellings})
		if typed, ok := node.(*rel.Typed); ok && err == nil {
			f.learnSpellings(typed)
		}
		return node, err
	}
	return &informed
}

func (f *follower) learnSpellings(source *rel.Typed) {
	if f.journal.Spellings == nil {
		f.journal.Spellings = map[string]journal.Spelling{}
	}
	for i, column := range source.Columns {
		if shown := spellingOf(column.Type); shown != "" && (source.Found[i] || source.Pinned[i]) {
			f.journal.Spellings[column.Name] = shown
		}
	}
}

// spellingOf returns what a column's cells have shown of how they are written, or nothing.
func spellingOf(t rel.Type) journal.Spelling {
	switch {
	case t.Spelling == rel.DayFirst:
		return journal.DayFirst
	case t.Spelling == rel.MonthFirst:
		return journal.MonthFirst
	case !t.Kind.IsNumber():
		return ""
	case t.Spelling == rel.DecimalComma:
		return journal.Comma
	case t.Spelling == rel.PointOrComma || t.Spelling == rel.Unclear:
		return journal.OpenMark
	case t.Spelling == rel.Grouped || t.Scale > 0:
		return journal.Point
	}
	return ""
}

// remembering is a sampler that knows the spellings of earlier windows.
type remembering struct {
	infer.Sampler
	spellings map[string]journal.Spelling
}

var (
	marksOf  = map[journal.Spelling]rel.Marks{journal.Point: rel.PointMark, journal.Comma: rel.CommaMark, journal.OpenMark: rel.OpenMark}
	ordersOf = map[journal.Spelling]rel.Spelling{journal.DayFirst: rel.DayFirst, journal.MonthFirst: rel.MonthFirst}
)

// Recall implements infer.Recaller. What the recipe states comes first.
func (r remembering) Recall(column string, hint *cells.Hint) {
	earlier := r.spellings[column]
	marks, isMark := marksOf[earlier]
	order, isOrder := ordersOf[earlier]
	switch {
	case hint.Known || hint.Pin.Spelling != rel.Plain:
	case isOrder && (hint.Pin.Kind == rel.Unknown || hint.Pin.Kind.IsTime()):
		hint.Pin = rel.Type{Kind: max(rel.Date, hint.Pin.Kind), Spelling: order}
	case hint.Marks == rel.PointMark || hint.Marks == rel.CommaMark:
	case isMark:
		hint.Marks = marks
	case hint.Marks == rel.EitherMark && slices.Contains(slices.Collect(maps.Values(r.spellings)), journal.Comma):
		hint.Marks = rel.OpenMark // as beside a column with decimal commas in one window
	}
}
