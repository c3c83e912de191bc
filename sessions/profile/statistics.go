// Package profile describes the columns of some rows: their statistics, and the values that look alike.
package profile

import (
	"context"
	"math/big"
	"slices"
	"strconv"
	"time"

	"decant/engine"
	"decant/engine/formula"
	"decant/engine/rel"
)

// Statistics describe one column of a result.
type Statistics struct {
	// Whole says that they cover all rows. Otherwise they cover the first Rows.
	Whole bool
	Rows  int64
	// Empty counts the cells with no text but spaces, Spaced those with spaces around
	// their text, and Invalid those that are no value of the column's type.
	Nulls, Empty, Spaced, Invalid int64
	// Min and Max are cells as read. They are empty if the column has no value.
	Min, Max string
	// Mean is for numbers. Bins is for numbers and dates: it parts the values into equal steps from Min to Max.
	Mean float64
	Bins []Bin
	// Sum and Quartiles are for numbers, in a full profile. They leave out the invalid cells.
	Sum       string
	Quartiles []string
	// Top holds the commonest cells, commonest first. Numbers, dates and JSON have it only in a full profile.
	Top []Frequency
	// Varied says that the column has more than MostCounted different texts. Only a full profile has Top then.
	Varied bool
	// Profiled says that this is a full profile. Only that has Distinct, the number of different cells other than null.
	Profiled bool
	Distinct int64
}

// Bin is the values in one step of a column's range.
type Bin struct {
	Count int64
	// Least and Most are its outermost values, in their plain spelling. They are empty if it has none.
	Least, Most string
}

// Counts returns the number of values in each bin.
func Counts(bins []Bin) []int64 {
	counts := make([]int64, len(bins))
	for i, bin := range bins {
		counts[i] = bin.Count
	}
	return counts
}

// Frequency is a cell, and how often its column holds it.
type Frequency struct {
	Text  string
	Null  bool
	Count int64
}

// TopValues is the most cells that Statistics.Top holds.
const TopValues = 50

// MostCounted is the most different texts that are counted for a header, which takes memory for each.
const MostCounted = 100_000

// Table is the rows to describe.
type Table struct {
	Plan rel.Node
	Zone *time.Location
	// Open runs a plan that is built on Plan.
	Open func(ctx context.Context, plan rel.Node) (engine.Stream, error)
}

// Measure returns the statistics of some columns, but for Rows and Whole, which the caller knows.
// With full, it adds the top values and the distinct count of any type of column.
func (t Table) Measure(ctx context.Context, columns []int, full bool) ([]Statistics, error) {
	schema := t.Plan.Schema()
	accumulators, err := t.accumulate(ctx, rel.NewProject(t.Plan, schema.Refs(columns)))
	if err != nil {
		return nil, err
	}
	all := make([]Statistics, len(columns))
	for i, column := range columns {
		all[i] = accumulators[i].statistics()
		all[i].Profiled = full
		if full || Counted(schema[column].Type) && !all[i].Varied {
			if err := t.countValues(ctx, column, &all[i]); err != nil {
				return nil, err
			}
		}
		if full && schema[column].Type.Kind.IsNumber() && all[i].Bins != nil {
			if err := t.addUp(ctx, column, &all[i]); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// addUp finds the sum and the quartiles of a column of numbers, as a group step would if the invalid cells were null.
// It finds none where that step would stop, as it does at a sum of over 38 digits.
func (t Table) addUp(ctx context.Context, column int, s *Statistics) error {
	var numbers rel.Node = rel.NewProject(t.Plan, t.Plan.Schema().Refs([]int{column}))
	if s.Invalid > 0 {
		numbers = rel.NewCast(numbers, []int{0}, rel.Conversion{To: numbers.Schema()[0].Type.Kind, Scale: rel.ShortestScale}, rel.Blank)
	}
	value, err := formula.NumberOf(numbers.Schema(), 0)
	if err != nil {
		return nil
	}
	aggs := []rel.Agg{{Name: "sum", Op: rel.Sum, Arg: value}}
	for quarter := range int64(3) {
		aggs = append(aggs, rel.Agg{Name: "quartile", Op: rel.Percentile, Arg: value, At: big.NewRat(quarter+1, 4)})
	}
	rows, err := t.Open(ctx, &rel.Aggregate{Unary: rel.Over(numbers), Aggs: aggs})
	if err != nil {
		return ctx.Err()
	}
	err = engine.Each(ctx, rows, func(b *engine.Batch) error {
		s.Sum = string(b.Columns[0].Bytes(0))
		for _, quartile := range b.Columns[1:] {
			s.Quartiles = append(s.Quartiles, string(quartile.Bytes(0)))
		}
		return nil
	})
	if err != nil {
		return ctx.Err()
	}
	return nil
}

// countValues finds a column's commonest cells, and for a profile the number of different ones.
// The engine does it, since it spills to disk when there are many.
func (t Table) countValues(ctx context.Context, column int, s *Statistics) error {
	cell := rel.Cell{Index: column}
	counts := &rel.Aggregate{Unary: rel.Over(t.Plan), Keys: []rel.Field{{Name: "cell", Expr: cell}}, Aggs: []rel.Agg{{Name: "rows", Op: rel.Count}}}
	sorted := &rel.Sort{Unary: rel.Over(counts), Keys: []rel.SortKey{{Expr: rel.Value{Index: 1, T: rel.Of(rel.Integer)}, Descending: true}}}
	err := t.eachCount(ctx, &rel.Limit{Unary: rel.Over(sorted), Count: TopValues}, func(cells *engine.Vector, row int, count int64) {
		s.Top = append(s.Top, Frequency{Text: string(cells.Bytes(row)), Null: cells.Cells[row].IsNull(), Count: count})
	})
	if err != nil || !s.Profiled {
		return err
	}
	if len(s.Top) < TopValues {
		s.Distinct = int64(len(s.Top))
		if slices.ContainsFunc(s.Top, func(v Frequency) bool { return v.Null }) {
			s.Distinct--
		}
		return nil
	}
	distinct := &rel.Aggregate{Unary: rel.Over(t.Plan), Aggs: []rel.Agg{{Name: "distinct", Op: rel.CountDistinct, Arg: cell}}}
	return t.eachCount(ctx, distinct, func(_ *engine.Vector, _ int, count int64) { s.Distinct = count })
}

// eachCount visits each row of a plan whose last column is a count, with its first column.
func (t Table) eachCount(ctx context.Context, plan rel.Node, visit func(first *engine.Vector, row int, count int64)) error {
	rows, err := t.Open(ctx, plan)
	if err != nil {
		return err
	}
	return engine.Each(ctx, rows, func(b *engine.Batch) error {
		for row := range b.Rows {
			count, err := strconv.ParseInt(string(b.Columns[len(b.Columns)-1].Bytes(row)), 10, 64)
			if err != nil {
				return err
			}
			visit(&b.Columns[0], row, count)
		}
		return nil
	})
}
