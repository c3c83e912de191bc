package steps

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
)

// hintsFor returns the hints under which only the given columns of out, which a step made from in, are typed by their cells.
func hintsFor(in rel.Node, out rel.Schema, positions []int) []cells.Hint {
	// Beside numbers with decimal commas, 1.234 does not tell what it is.
	marks := infer.SourceMarks(in)
	if marks == rel.EitherMark && slices.ContainsFunc(in.Schema(), func(c rel.Column) bool {
		return c.Type.Kind.IsNumber() && (c.Type.Spelling == rel.DecimalComma || c.Type.Doubtful())
	}) {
		marks = rel.OpenMark
	}
	hints := slices.Repeat([]cells.Hint{{Known: true}}, len(out))
	for _, at := range positions {
		hints[at] = cells.Hint{Marks: marks}
	}
	return hints
}

// typeNew types the given columns of out by their cells.
func typeNew(env Env, in, out rel.Node, positions []int) (rel.Node, error) {
	return infer.Types(env, out, hintsFor(in, out.Schema(), positions))
}

// typeAgain types the columns whose cells a step has edited; in and out have them at the same positions.
// What the cells alone would not tell is carried over: JSON, the order of day and month, digits that are text,
// and the decimal mark, unless toPoint says that the edit turns commas into points.
func typeAgain(env Env, in, out rel.Node, positions []int, toPoint bool) (rel.Node, error) {
	before := in.Schema()
	hints, bare := hintsFor(in, out.Schema(), positions), make([]cells.Guesser, len(positions))
	if slices.ContainsFunc(positions, func(at int) bool { return before[at].Type == rel.Of(rel.Text) }) {
		if _, err := guessBare(env, in, positions, bare); err != nil {
			return nil, err
		}
	}
	for i, at := range positions {
		t, looks := before[at].Type, bare[i].Type()
		switch pointed := t.Kind.IsNumber() && !t.Doubtful() && (t.Kind != rel.Integer || t.Spelling == rel.Grouped); {
		case t.Spelling == rel.DecimalComma && !toPoint:
			hints[at].Marks = rel.CommaLikely
		case pointed || toPoint:
			hints[at].Marks = rel.EitherMark
		}
		statedText := t == rel.Of(rel.Text) && looks.Kind != rel.Text && looks.Kind != rel.Unknown && !looks.HasInvalid
		if statedText || t.Kind == rel.JSON || t.Spelling == rel.DayFirst || t.Spelling == rel.MonthFirst {
			hints[at].Pin = rel.Type{Kind: t.Kind, Spelling: t.Spelling}
		}
	}
	return infer.Types(env, out, hints)
}

// guessBare shows each guesser the first cells of its column as plain text, as if no type were stated and none were a JSON string.
// It reports whether any was one.
func guessBare(env Env, in rel.Node, positions []int, guessers []cells.Guesser) (quoted bool, err error) {
	const firstRows = 1000
	var bare []engine.Cell
	_, err = env.Sample(&rel.Limit{Unary: rel.Over(pick(in, positions)), Count: firstRows}, func(b *engine.Batch) error {
		for i, column := range b.Columns {
			bare = bare[:0]
			for _, cell := range column.Cells {
				quoted = quoted || cell.Form() == engine.Quoted
				bare = append(bare, engine.NewCell(cell.Offset(), cell.Size(), engine.Bare))
			}
			guessers[i].Add(engine.Vector{Data: column.Data, Cells: bare})
		}
		return nil
	})
	return quoted, err
}

// editCells returns in with edit applied to the text of some columns, which are then typed again.
func editCells(env Env, in rel.Node, positions []int, edit func(cell rel.Expr) rel.Expr) (rel.Node, error) {
	return typeAgain(env, in, edited(in, positions, edit), positions, false)
}

// edited is editCells without the typing. edit is passed a rel.Cell.
func edited(in rel.Node, positions []int, edit func(cell rel.Expr) rel.Expr) rel.Node {
	fields := in.Schema().Refs(in.Schema().All())
	for _, at := range positions {
		fields[at].Expr = edit(rel.Cell{Index: at})
	}
	return rel.NewProject(in, fields)
}

// callText applies a function that gives text to a value and some constants.
func callText(name string, value rel.Expr, constants ...string) rel.Expr {
	args := []rel.Expr{value}
	for _, constant := range constants {
		args = append(args, rel.TextOf(constant))
	}
	return rel.Apply(name, rel.Text, args...)
}
