package sessions

import (
	"context"
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/rel"
)

// Statistics describe one column of a result.
type Statistics struct {
	// Whole says that they cover all rows. Otherwise they cover the first Rows.
	Whole bool
	Rows  int64
	// Empty counts the cells with no text but spaces, Spaced those with spaces around
	// their text, and Misfits those that are no value of the column's type.
	Nulls, Empty, Spaced, Invalid int64
	// Min and Most are cells as read. They are empty if the column has no value.
	Min, Max string
	// Mean is for numbers. Bins is for numbers and dates: it counts the values in equal steps from Least to Most.
	Mean float64
	Bins []int64
	// Top holds the commonest cells, commonest first. Numbers, dates and JSON have it only in a profile.
	Top []Frequency
	// Varied says that the column has more than MostCounted different texts. Then, too, only a profile has Top.
	Varied bool
	// Distinct counts the different cells, null aside. Only a profile has it.
	Distinct int64
	Profiled bool
}

// Frequency is a cell, and how often its column holds it.
type Frequency struct {
	Text  string
	Null  bool
	Count int64
}

// TopValues is the most cells that Figures.Top holds.
const TopValues = 50

// MostCounted is the most different texts that are counted for a header, which takes memory for each.
const MostCounted = 100_000

// Statistics returns what has been worked out about a column so far.
func (r *Result) Statistics(column int) (_ Statistics, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	figures, known := r.figures[column]
	return figures, known
}

// Request says which figures to work out.
type Request struct {
	Columns []int
	// FirstPage stops after the first page, which takes no time to speak of.
	FirstPage bool
	// Profile asks for the top values and the distinct count of any type of column.
	Profile bool
}

// Measure works out figures, which Figures has from then on.
func (r *Result) Measure(ctx context.Context, survey Request) error {
	ctx, end, err := r.session.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	rows := r.Len()
	if survey.FirstPage {
		rows = min(rows, PageRows)
	}
	plan := r.rows.plan(0, rows)
	tallies, err := r.tally(ctx, rel.NewProject(plan, r.Columns.Refs(survey.Columns)))
	if err != nil {
		return err
	}
	for i, column := range survey.Columns {
		figures := tallies[i].figures()
		figures.Rows, figures.Whole, figures.Profiled = rows, r.Exact && rows == r.Len(), survey.Profile
		if survey.Profile || Counted(r.Columns[column].Type) && !figures.Varied {
			if err := r.countValues(ctx, plan, column, &figures); err != nil {
				return err
			}
		}
		r.mu.Lock()
		if old := r.figures[column]; old.Rows <= rows && (!old.Profiled || survey.Profile || old.Rows < rows) {
			r.figures[column] = figures
		}
		r.mu.Unlock()
	}
	return nil
}

// countValues finds a column's commonest cells, and for a profile the number of different ones.
// The engine does it, since it spills to disk when there are many.
func (r *Result) countValues(ctx context.Context, plan rel.Node, column int, f *Statistics) error {
	cell := rel.Cell{Index: column}
	counts := &rel.Aggregate{Unary: rel.Over(plan), Keys: []rel.Field{{Name: "cell", Expr: cell}}, Aggs: []rel.Agg{{Name: "rows", Op: rel.Count}}}
	sorted := &rel.Sort{Unary: rel.Over(counts), Keys: []rel.SortKey{{Expr: rel.Value{Index: 1, T: rel.Of(rel.Integer)}, Descending: true}}}
	err := r.eachCount(ctx, &rel.Limit{Unary: rel.Over(sorted), Count: TopValues}, func(cells *engine.Vector, row int, count int64) {
		f.Top = append(f.Top, Frequency{Text: string(cells.Bytes(row)), Null: cells.Cells[row].IsNull(), Count: count})
	})
	if err != nil || !f.Profiled {
		return err
	} else if len(f.Top) < TopValues {
		if f.Distinct = int64(len(f.Top)); slices.ContainsFunc(f.Top, func(v Frequency) bool { return v.Null }) {
			f.Distinct--
		}
		return nil
	}
	distinct := &rel.Aggregate{Unary: rel.Over(plan), Aggs: []rel.Agg{{Name: "distinct", Op: rel.CountDistinct, Arg: cell}}}
	return r.eachCount(ctx, distinct, func(_ *engine.Vector, _ int, count int64) { f.Distinct = count })
}

// eachCount visits each row of a plan whose last column is a count, with its first column.
func (r *Result) eachCount(ctx context.Context, plan rel.Node, visit func(first *engine.Vector, row int, count int64)) error {
	rows, err := r.open(ctx, plan)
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
