package sessions

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
	"decant/sessions/result"
	"decant/sessions/stages"
)

// Comparison is how the rows that an output would be given differ from those that it holds now.
type Comparison struct {
	Keys []string
	// Each has the keys first. In Changed, a cell that differs holds its old text, an arrow and its new text.
	Changed, Added, Removed *result.Result
	// Notes tells of the columns that came or went, and the like.
	Notes []diag.Note

	changedCells []int64 // sorted; each counts the cells of Changed before it, row by row
}

// IsChanged reports whether a cell of Changed differs.
func (c *Comparison) IsChanged(row int64, column int) bool {
	_, found := slices.BinarySearch(c.changedCells, row*int64(len(c.Changed.Columns))+int64(column))
	return found
}

// KeysError says that a comparison needs other keys than those that it was given or found.
type KeysError struct{ error }

// CompareWithOutput compares the rows of an output's table with what the output holds, which it reads afresh.
// With no keys, it takes the output's own, or else the likeliest. The output stays open until the next Release.
func (s *Session) CompareWithOutput(ctx context.Context, r *recipe.Recipe, output recipe.Output, keys []string) (*Comparison, error) {
	defer s.stopIfCancelled(ctx)
	ctx, scope, end, err := s.planner.BeginScope(ctx, r)
	if err != nil {
		return nil, err
	}
	defer end()
	b, table := scope.Builder(stages.Exact), recipe.Table{Source: recipe.SourceFrom(output.From)}
	now, err := s.lastRows(ctx, b, table)
	if err != nil {
		return nil, err
	}
	held, err := output.ReadBack(now.Columns.Names(), scope.Params)
	if err == nil {
		held, err = scope.Afresh(ctx, held)
	}
	if err != nil {
		return nil, err
	}
	was, err := s.lastRows(ctx, b, recipe.Table{Source: held})
	if err != nil {
		return nil, err
	}
	if keys == nil {
		keys, err = keysOfOutput(output, scope.Params, now.Columns)
	}
	if len(keys) == 0 && err == nil {
		keys, err = likeliestKeys(ctx, now, was)
	}
	if err != nil {
		return nil, err
	}
	step := recipe.NewStep(steps.Compare, spec.Mapping("with", held.Fields, "keys", spec.Of(keys).MapTexts(spec.Plain), "show", steps.ShowRows))
	all, err := s.lastRows(ctx, b, table.WithSteps([]recipe.Step{step}))
	if err != nil && ctx.Err() == nil { // Both sides have been read, so the fault is the keys'.
		err = KeysError{err}
	}
	if err != nil {
		return nil, err
	}
	c := &Comparison{Keys: keys, Notes: diag.Added(all.Notes, slices.Concat(now.Notes, was.Notes))}
	return c, c.split(ctx, all)
}

func keysOfOutput(output recipe.Output, params spec.Params, columns rel.Schema) ([]string, error) {
	var stated struct{ Keys spec.Columns }
	if err := spec.Decode(output.Fields.Only("keys"), &stated, params); err != nil {
		return nil, err
	}
	keys, err := stated.Keys.In(columns)
	return columns.Pick(keys).Names(), err
}

func likeliestKeys(ctx context.Context, now, was *result.Result) ([]string, error) {
	const sampleCells = 200_000
	var views [2]steps.View
	for i, side := range []*result.Result{now, was} {
		rows, err := side.FirstTexts(ctx, sampleCells)
		if err != nil {
			return nil, err
		}
		views[i] = steps.View{Columns: side.Columns, Rows: rows}
	}
	if !steps.ShareColumns(now.Columns, was.Columns) {
		return nil, diag.Errorf("the output holds none of the result's columns").Hintf("it has %s", diag.List(was.Columns.Names()))
	}
	proposed := steps.ProposeUniqueKeys(views[0], views[1])
	if proposed == nil {
		return nil, KeysError{errors.New("no few columns tell the rows apart")}
	}
	return proposed[0].Together, nil
}

// split parts the whole rows that a compare step gave by their change.
func (c *Comparison) split(ctx context.Context, all *result.Result) (err error) {
	columns := all.Columns[1 : len(all.Columns)-1]
	c.Added, err = all.Like(ctx, rowsOfChange(ctx, all, rel.Added, nil), columns)
	if err != nil {
		return err
	}
	c.Removed, err = all.Like(ctx, rowsOfChange(ctx, all, rel.Removed, nil), columns)
	if err != nil {
		return err
	}
	texts := slices.Clone(columns)
	for i := len(c.Keys); i < len(texts); i++ {
		texts[i].Type = rel.Of(rel.Text)
	}
	var cellsBefore int64
	c.Changed, err = all.Like(ctx, rowsOfChange(ctx, all, rel.Changed, func(made *engine.Builder, row []engine.Cell, old []byte) {
		was := OldCells(old)
		for i, column := range columns {
			if text, differs := was[column.Name]; differs {
				var is *string
				if !row[i].IsNull() {
					is = new(string(row[i].In(made.Data)))
				}
				row[i] = made.AddString(textOrMark(text)+" → "+textOrMark(is), engine.Bare)
				c.changedCells = append(c.changedCells, cellsBefore+int64(i))
			}
		}
		cellsBefore += int64(len(columns))
	}), texts)
	return err
}

// rowsOfChange returns the rows of one change, without the step's own columns. edit, if set, is given each with its old cells.
func rowsOfChange(
	ctx context.Context, all *result.Result, change rel.RowChange, edit func(made *engine.Builder, row []engine.Cell, old []byte),
) engine.Stream {
	last := len(all.Columns) - 1
	made, row := engine.NewBuilder(last-1), make([]engine.Cell, last-1)
	return engine.InOrder(all.Rows(ctx, 0, all.Len()), func(b *engine.Batch, emit engine.Emit) error {
		made.Reset()
		for n := range b.Rows {
			if string(b.Columns[0].Bytes(n)) != string(change) {
				continue
			}
			for i, column := range b.Columns[1:last] {
				row[i] = made.Adopt(column.Cells[n], column.Data)
			}
			if edit != nil {
				edit(made, row, b.Columns[last].Bytes(n))
			}
			made.AddRow(row, b.Position(n))
		}
		if made.Rows() == 0 {
			return nil
		}
		return emit(made.Batch())
	}).AfterClose(made.Release)
}

// OldCells reads the last cell of a whole row that a compare step gave. Null is nil, and a row that has not changed gives none.
func OldCells(object []byte) (byColumn map[string]*string) {
	if json.Unmarshal(object, &byColumn) != nil {
		return nil
	}
	return byColumn
}

func textOrMark(text *string) string {
	switch {
	case text == nil:
		return "∅"
	case *text == "":
		return `""`
	}
	return *text
}
