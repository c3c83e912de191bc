package steps

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
)

// hintsFor returns the hints that have only the given columns of out typed by their cells. A step made out from in.
func hintsFor(in rel.Node, out rel.Schema, columns []int) []cells.Hint {
	// If another column may have decimal commas, the point in 1.234 may be a thousands separator.
	mayHaveComma := func(c rel.Column) bool {
		return c.Type.Kind.IsNumber() && (c.Type.Spelling == rel.DecimalComma || c.Type.Doubtful())
	}
	marks := infer.SourceMarks(in)
	if marks == rel.EitherMark && slices.ContainsFunc(in.Schema(), mayHaveComma) || marks == rel.CommaLikely && storesNumbers(in) {
		marks = rel.OpenMark
	}
	hints := slices.Repeat([]cells.Hint{{Known: true}}, len(out))
	for _, at := range columns {
		hints[at] = cells.Hint{Marks: marks}
	}
	return hints
}

// storesNumbers reports whether a source holds numbers as numbers, which have a point whatever mark its text has.
func storesNumbers(node rel.Node) bool {
	scan, isScan := node.(*engine.Scan)
	return isScan && (scan.Stored || scan.SimpleIsStored) || slices.ContainsFunc(node.Inputs(), storesNumbers)
}

// typeNewColumns types the given columns of out by their cells.
func typeNewColumns(env Env, in, out rel.Node, columns []int) (rel.Node, error) {
	return infer.Types(env, out, hintsFor(in, out.Schema(), columns))
}

// markRule says what an edit may do to a column's decimal mark.
type markRule int

const (
	markMayChange markRule = iota // the mark stays, unless the new cells could only have the other
	markToPoint                   // the edit turns commas into points
	markStays                     // single cells change, which must not give the others new values
)

// retypeEdited types the columns whose cells a step has edited. They have the same indexes in both in and out.
// It carries over what the cells alone would not show: JSON, the order of day and month, digits that are text,
// and the decimal mark as the rule says.
func retypeEdited(env Env, in, out rel.Node, columns []int, rule markRule) (rel.Node, error) {
	before := in.Schema()
	guessers := make([]cells.Guesser, len(columns))
	if slices.ContainsFunc(columns, func(at int) bool { return before[at].Type.IsPlainText() }) {
		if _, err := guessFromText(env, in, columns, guessers); err != nil {
			return nil, err
		}
	}
	hints := hintsFor(in, out.Schema(), columns)
	for i, at := range columns {
		t := before[at].Type
		showsPoint := t.Kind.IsNumber() && !t.Doubtful() && (t.Kind != rel.Integer || t.Spelling == rel.Grouped)
		switch {
		case t.Spelling == rel.DecimalComma && rule == markStays:
			hints[at].Marks = rel.CommaMark
		case showsPoint && rule == markStays:
			hints[at].Marks = rel.PointMark
		case t.Spelling == rel.DecimalComma && rule == markMayChange:
			hints[at].Marks = rel.CommaLikely
		case showsPoint || rule == markToPoint:
			hints[at].Marks = rel.EitherMark
		}
		statedText := t.IsPlainText() && isStatedText(guessers[i].Type())
		if statedText || t.Kind == rel.JSON || t.Spelling == rel.DayFirst || t.Spelling == rel.MonthFirst {
			hints[at].Pin = rel.Type{Kind: t.Kind, Spelling: t.Spelling}
		}
	}
	return infer.Types(env, out, hints)
}

// isStatedText takes what a text column's cells look like. If that is another type, the column is text because the recipe or JSON's quotes say so.
func isStatedText(guess rel.Type) bool {
	return guess.Kind != rel.Text && guess.Kind != rel.Unknown && !guess.HasInvalid && !guess.Amounts
}

// guessFromText passes each guesser the first cells of its column as unquoted text, so that only their characters count.
// It reports whether any of the cells was a JSON string.
func guessFromText(env Env, in rel.Node, columns []int, guessers []cells.Guesser) (quoted bool, err error) {
	const firstRows = 1000
	var bare []engine.Cell
	_, err = env.Sample(&rel.Limit{Unary: rel.Over(pick(in, columns)), Count: firstRows}, func(b *engine.Batch) error {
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
func editCells(env Env, in rel.Node, columns []int, edit func(cell rel.Expr) rel.Expr) (rel.Node, error) {
	return retypeEdited(env, in, edited(in, columns, edit), columns, markMayChange)
}

// edited is editCells without the typing. edit is passed a rel.Cell.
func edited(in rel.Node, columns []int, edit func(cell rel.Expr) rel.Expr) rel.Node {
	fields := in.Schema().Refs(in.Schema().All())
	for _, at := range columns {
		fields[at].Expr = edit(rel.Cell{Index: at})
	}
	return rel.NewProject(in, fields)
}
