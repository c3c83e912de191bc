package result

import (
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/sessions/plot"
	"decant/sessions/profile"
)

// Request says which statistics to work out.
type Request struct {
	Columns []int
	// FirstPage stops after the first page, which takes no time to speak of.
	FirstPage bool
	// Profile asks for the top values and the distinct count of any type of column.
	Profile bool
}

// Statistics returns what has been worked out about a column so far.
func (r *Result) Statistics(column int) (_ profile.Statistics, known bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	statistics, known := r.statistics[column]
	return statistics, known
}

// Measure works out statistics, which Statistics has from then on.
func (r *Result) Measure(ctx context.Context, request Request) error {
	ctx, end, err := r.runner.Begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	rows := r.Len()
	if request.FirstPage {
		rows = min(rows, PageRows)
	}
	measured, err := r.table(rows).Measure(ctx, request.Columns, request.Profile)
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, statistics := range measured {
		statistics.Rows, statistics.Whole = rows, r.Exact && rows == r.Len()
		column := request.Columns[i]
		if old := r.statistics[column]; old.Rows < rows || old.Rows == rows && (request.Profile || !old.Profiled) {
			r.statistics[column] = statistics
		}
	}
	return err
}

// table returns some number of first rows, for plans to be built on.
func (r *Result) table(rows int64) profile.Table {
	return profile.Table{
		// The view's own plan may leave out the types, which the stage gave its columns after they were stored.
		Plan: &rel.Typed{Unary: rel.Over(r.view.plan(0, rows)), Columns: r.Columns}, Zone: r.zone,
		Open: func(ctx context.Context, plan rel.Node) (engine.Stream, error) {
			return r.runner.Open(ctx, plan, r.zone)
		},
	}
}

// Plot works out a chart of all rows.
func (r *Result) Plot(ctx context.Context, request plot.Request) (*plot.Chart, error) {
	ctx, end, err := r.runner.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	return plot.Make(ctx, r.table(r.Len()), request)
}

// Behind returns the rows in some slots of a chart that Plot has given.
func (r *Result) Behind(ctx context.Context, chart *plot.Chart, slots []int) (*Result, error) {
	ctx, end, err := r.runner.Begin(ctx)
	if err != nil {
		return nil, err
	}
	defer end()
	keep, err := chart.RowsOf(ctx, slots)
	if err != nil {
		return nil, err
	}
	return r.Pick(ctx, keep)
}

// LookAlikes finds the values of a column that may be one, the surest and largest groups first.
func (r *Result) LookAlikes(ctx context.Context, column int) ([]profile.Variants, error) {
	return profile.LookAlikes(ctx, r.Rows(ctx, 0, r.Len()), column)
}
