package trace

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

// Changes is a step's changed cells, each beside its old self.
type Changes struct {
	Layer
	effects *Effects
	// origins holds each column's place among the step's columns, which are followed by the input's.
	origins []int
}

// Origin returns one of the cells as a cell of the step or, if it is an old one, of the step's input.
func (c Changes) Origin(row int64, column int) (rel.Node, Cells) {
	e, at := c.effects, c.origins[column]
	if width := len(e.step.Schema()); at >= width {
		return e.input, Cell(e.input, int64(e.parents[row]), at-width)
	}
	return e.step, Cell(e.step, row, at)
}

// Changed returns the cells that differ from those of the same name in the row that theirs was made from. Each column
// that has one stands after its old self.
// It returns no rows for a step that merges them.
func (t Tracer) Changed(ctx context.Context, e *Effects) (Changes, error) {
	nothing := Changes{Layer: Layer{Node: e.step, Cells: noCells(e.step)}}
	own := slices.DeleteFunc(slices.Clone(e.parents), func(parent int) bool { return parent == none })
	schema := e.step.Schema()
	var newColumns, oldColumns []int
	for column, old := range e.input.Schema().Indexes(schema) {
		if old >= 0 {
			newColumns, oldColumns = append(newColumns, column), append(oldColumns, old)
		}
	}
	if len(own) == 0 || len(newColumns) == 0 {
		return nothing, nil
	}
	old, err := t.rowsAt(ctx, only(e.input, oldColumns...), own)
	if err != nil {
		return nothing, err
	}
	both := &beside{tracer: t, step: e.step, parents: e.parents, old: store.NewTable(len(oldColumns))}
	err = both.old.Append(ctx, old)
	if err != nil {
		return nothing, err
	}
	wide := &engine.Scan{Source: both, Columns: slices.Concat(schema, e.input.Schema().Pick(oldColumns))}
	changed := make([]bitset.BitSet, len(newColumns))
	err = t.scan(ctx, wide, func(b *engine.Batch, row, number int) {
		for i, column := range newColumns {
			is, was := &b.Columns[column], &b.Columns[len(schema)+i]
			if e.parents[number] != none && (is.Cells[row].IsNull() != was.Cells[row].IsNull() || !bytes.Equal(is.Bytes(row), was.Bytes(row))) {
				changed[i].Set(uint(number))
			}
		}
	})
	var fields []rel.Field
	var cells Cells
	var origins []int
	for column, field := range schema.Refs(schema.All()) {
		var rows *bitset.BitSet
		if i, shared := slices.BinarySearch(newColumns, column); shared && changed[i].Any() {
			rows = &changed[i]
			fields = append(fields, rel.Field{Name: field.Name + " was", Expr: wide.Columns.Ref(len(schema) + i)})
			cells.columns, origins = append(cells.columns, rows), append(origins, len(schema)+oldColumns[i])
		}
		fields, cells.columns = append(fields, field), append(cells.columns, rows)
		origins = append(origins, column)
	}
	return Changes{Layer{Node: rel.NewProject(wide, fields), Cells: cells}, e, origins}, err
}

// rowsAt returns the rows of a node that have some numbers, in the order of those, which may repeat.
func (t Tracer) rowsAt(ctx context.Context, node rel.Node, wanted numbers) (engine.Stream, error) {
	if !slices.IsSorted(wanted) {
		columns, right := node.Schema().All(), withNumber(node)
		left := &engine.Scan{Source: &listed{wanted}, Columns: right.Schema()[len(columns):]}
		joined := &rel.Join{Left: left, Right: right, Kind: rel.InnerJoin, LeftKeys: []int{0}, RightKeys: []int{len(columns)}}
		return t.Open(ctx, only(joined, joined.Schema().All()[1:][:len(columns)]...))
	}
	rows, err := t.Open(ctx, node)
	if err != nil {
		return rows, err
	}
	return engine.Repeat(rows, func(number int) (times int) {
		for ; len(wanted) > 0 && wanted[0] == number; wanted = wanted[1:] {
			times++
		}
		return times
	}), nil
}

// listed is the engine.Source of one column that holds some numbers, counted from 1.
type listed struct{ numbers numbers }

func (*listed) String() string { return "row numbers" }

func (l *listed) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	const batchRows = 32 << 10
	var morsels []engine.Morsel
	for part := range slices.Chunk(l.numbers, batchRows) {
		morsels = append(morsels, func(emit engine.Emit) error {
			b := engine.NewBuilder(1)
			for _, number := range part {
				b.AddRow([]engine.Cell{b.AddString(strconv.Itoa(number+1), engine.Bare)}, 0)
			}
			return b.Morsel()(emit)
		})
	}
	return engine.Morsels(morsels...), nil
}

// beside is the engine.Source of a step's rows, each followed by the cells of the row that it was made from.
type beside struct {
	tracer  Tracer
	step    rel.Node
	parents numbers
	old     *store.Table // a row for each of the step's that has a parent
}

func (*beside) String() string { return "old beside new" }

func (s *beside) Rows(ctx context.Context, _ engine.Pass, uses []rel.Use) (engine.Stream, error) {
	rows, err := s.tracer.Open(ctx, s.step)
	if err != nil {
		return rows, err
	}
	width := len(uses) - len(s.step.Schema())
	number, taken := 0, int64(0)
	return engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		parents := s.parents[number:][:b.Rows]
		number += b.Rows
		old, cells := engine.NewBuilder(width), make([]engine.Cell, width)
		defer old.Release()
		skipAdded := func() {
			clear(cells)
			for old.Rows() < b.Rows && parents[old.Rows()] == none {
				old.AddRow(cells, 0)
			}
		}
		from := taken
		taken += int64(b.Rows) - int64(parents.lacking(upTo(b.Rows)).Count())
		err := engine.Each(ctx, s.old.Range(from, taken), func(part *engine.Batch) error {
			for row := range part.Rows {
				skipAdded()
				for i, column := range part.Columns {
					cells[i] = old.Adopt(column.Cells[row], column.Data)
				}
				old.AddRow(cells, 0)
			}
			return nil
		})
		if err != nil {
			return err
		}
		skipAdded()
		return emit(b.With(old.Batch().Columns...))
	}), nil
}
