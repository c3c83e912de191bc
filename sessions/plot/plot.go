// Package plot works out the numbers of a chart from all rows of a table, in memory that does not grow with them.
//
// A chart puts each row into a slot: a bar, a bin, a period of one series, or a point. The same rule finds a slot's rows again.
package plot

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/sessions/profile"
)

// Request says what to draw.
type Request struct {
	Columns []string
	// Mean averages the numbers that would be added up.
	Mean bool
	// AsBars takes every column for a category, but for the last of several if that holds numbers.
	AsBars bool
	// Period is the length of a line's periods. If it is zero or gives too many, one is chosen.
	Period Period
}

// Chart is the numbers to draw. Exactly one of its figures is set, unless no row can be drawn.
type Chart struct {
	Title string
	// Rows counts the table's rows, and Notes tells of every one that the figure does not show as itself.
	Rows  int64
	Notes []string
	// Measure is the type of the amounts. Adds says that they come from a column, and are no counts of rows.
	Measure rel.Type
	Adds    bool

	Bars      *Bars
	Histogram *Histogram
	Lines     *Lines
	Scatter   *Scatter

	source *source
	place  placer
}

// Make chooses a chart by the types of the columns, and reads the table for it.
func Make(ctx context.Context, table profile.Table, request Request) (*Chart, error) {
	s, err := newSource(ctx, table, request)
	if err != nil {
		return nil, err
	}
	c := &Chart{source: s, Measure: rel.Of(rel.Integer)}
	var fill func(context.Context, Request) error
	switch categories, times, numbers := len(s.categories), len(s.times), len(s.numbers); {
	case times == 1 && (numbers <= 1 || categories == 0 && numbers <= MostSeries):
		fill = c.makeLines
	case times == 0 && numbers == 2:
		fill = c.makeScatter
	case times == 0 && numbers == 1 && categories == 0:
		fill = c.makeHistogram
	case times == 0 && numbers <= 1:
		fill = c.makeBars
	default:
		return nil, fmt.Errorf("no chart has %s, %s and %s: mark at most one date, and one or two numbers",
			diag.Count(times, "date"), diag.Count(numbers, "number"), diag.Count(categories, "other column"))
	}
	if err := c.survey(ctx); err != nil {
		return nil, err
	}
	s.addKeys()
	return c, fill(ctx, request)
}

// newSource gives each column its role.
func newSource(ctx context.Context, table profile.Table, request Request) (*source, error) {
	schema, names := table.Plan.Schema(), table.Plan.Schema().Names()
	var indexes []int
	for _, name := range request.Columns {
		index := slices.Index(names, name)
		if index < 0 {
			return nil, fmt.Errorf("this step has no column %q", name)
		}
		indexes = append(indexes, index)
	}
	if len(indexes) == 0 {
		return nil, errors.New("there is no column to draw")
	}
	table.Plan = rel.NewProject(table.Plan, schema.Refs(indexes))
	s := &source{Table: table}
	for i, column := range table.Plan.Schema() {
		f, kind := &field{Column: column, index: i}, column.Type.Kind
		isNumber := kind.IsNumber() || kind == rel.Duration
		isMeasure := isNumber && i > 0 && i == len(indexes)-1
		switch {
		case request.AsBars && !isMeasure, !isNumber && !kind.IsTime():
			s.categories = append(s.categories, f)
		case column.Type.Spelling == rel.Unclear:
			return nil, cells.Unclear(column)
		case isNumber:
			s.numbers = append(s.numbers, f)
		default:
			s.times = append(s.times, f)
		}
	}
	if request.AsBars || len(s.times) > 0 || len(s.numbers) > 1 && len(s.categories) != 1 {
		return s, nil
	}
	return s, s.findMonths(ctx)
}

// measure names what the chart's amounts are, and checks that they can be worked out.
func (c *Chart) measure(mean bool) (string, error) {
	s := c.source
	if len(s.numbers) == 0 {
		return "rows", nil
	}
	c.Measure, c.Adds = s.numbers[0].Type, true
	for _, number := range s.numbers {
		if (number.Type.Kind == rel.Duration) != (c.Measure.Kind == rel.Duration) {
			return "", errors.New("times and numbers cannot share an axis: mark only one kind")
		}
		if number.Type.Unit != c.Measure.Unit || number.Type.Kind != c.Measure.Kind {
			c.Measure = rel.Of(rel.Float)
		}
		if _, err := formula.AddendOf(s.Plan.Schema(), number.index); err != nil && !mean {
			return "", err
		}
	}
	if mean {
		return "mean of " + names(s.numbers), nil
	}
	return "sum of " + names(s.numbers), nil
}

func names(fields []*field) string {
	var all []string
	for _, f := range fields {
		all = append(all, f.Name)
	}
	return strings.Join(all, ", ")
}

// RowsOf reads the table again, and returns the test of whether the row with some number, counted from 0, is in one of the slots.
func (c *Chart) RowsOf(ctx context.Context, slots []int) (func(number int) bool, error) {
	wanted := make(map[int]bool, len(slots))
	for _, slot := range slots {
		wanted[slot] = true
	}
	bits, number := make([]byte, c.Rows/8+1), 0
	err := c.source.scan(ctx, c.place, func(b *block) {
		for _, slot := range b.slots {
			if wanted[slot] {
				bits[number/8] |= 1 << (number % 8)
			}
			number++
		}
	})
	return func(number int) bool { return bits[number/8]&(1<<(number%8)) != 0 }, err
}
