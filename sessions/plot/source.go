package plot

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sessions/profile"
)

// source is the table of the chosen columns, with those columns by their roles.
type source struct {
	profile.Table
	categories, times, numbers []*field
}

// field is a chosen column.
type field struct {
	rel.Column
	index int
	// key is the column that tells a category's values apart: its own, unless a value can be spelt in several ways.
	key int
	// months, if set, reads text such as 2025-01 as dates.
	months *cells.Codes

	// The survey finds the rest, for times and numbers.
	values, invalid int64
	low, high       float64
	// grain is, for a time, the longest period that every value starts.
	grain Period
}

// addKeys has the categories compared as a group step compares them, so that 2025/3/4 and 2025-03-04 share a bar.
func (s *source) addKeys() {
	keyed := &rel.Keyed{Unary: rel.Over(s.Plan), Rule: rel.Grouping}
	for _, f := range s.categories {
		f.key = f.index
		if !cells.GroupsAsRead(f.Type) {
			f.key = keyed.ColumnOf(len(keyed.Keys))
			keyed.Keys = append(keyed.Keys, rel.Key{Column: f.index, As: f.Type})
		}
	}
	if keyed.Keys != nil {
		s.Plan = keyed
	}
}

// block is a batch with its times and numbers read, and its rows placed.
type block struct {
	*engine.Batch
	// values and floats are by column and row. A blank or invalid cell is null in one, and NaN in the other.
	values  [][]cells.Value
	floats  [][]float64
	invalid []int64
	slots   []int
	key     []byte
}

// placer returns a row's slot, or noSlot. It runs on all cores.
type placer func(b *block, row int) int

const noSlot = -1

// scan reads all rows, and passes visit each block in order. place may be nil.
func (s *source) scan(ctx context.Context, place placer, visit func(*block)) error {
	rows, err := s.Open(ctx, s.Plan)
	if err != nil {
		return err
	}
	scaled := slices.Concat(s.times, s.numbers)
	return engine.Drain(ctx, rows, func(batch *engine.Batch, _ int, b *block) error {
		if width := len(batch.Columns); b.values == nil {
			b.values, b.floats, b.invalid = make([][]cells.Value, width), make([][]float64, width), make([]int64, width)
		}
		b.Batch, b.slots = batch, b.slots[:0]
		for _, f := range scaled {
			s.read(f, b)
		}
		for row := 0; place != nil && row < b.Rows; row++ {
			b.slots = append(b.slots, place(b, row))
		}
		return nil
	}, func(_ *engine.Batch, b *block) error {
		visit(b)
		return nil
	})
}

// read fills in a block's values of one column.
func (s *source) read(f *field, b *block) {
	column := b.Columns[f.index]
	values, floats := engine.Resize(b.values[f.index], b.Rows), engine.Resize(b.floats[f.index], b.Rows)
	b.invalid[f.index] = 0
	for row := 0; row < b.Rows; row++ {
		rest := engine.Vector{Data: column.Data, Cells: column.Cells[row:b.Rows]}
		if f.months != nil {
			row += f.months.ReadValues(values[row:], rest)
		} else {
			row += cells.ReadValues(values[row:], rest, f.Type, s.Zone, false)
		}
		if row < b.Rows {
			values[row] = cells.NoValue()
			b.invalid[f.index]++
		}
	}
	for row, value := range values {
		floats[row] = position(value, f.Type)
	}
	b.values[f.index], b.floats[f.index] = values, floats
}

// position returns where a value lies on its axis. Times and durations count in seconds.
func position(value cells.Value, t rel.Type) float64 {
	switch {
	case value.IsNull():
		return math.NaN()
	case t.Kind == rel.Date:
		return float64(value.Int64() * daySeconds)
	case t.Kind == rel.Timestamp:
		return float64(unixSeconds(value.Int64()))
	case t.Kind == rel.Duration:
		return float64(value.Int64()) / 1e6
	}
	return value.Float64(t)
}

// findMonths takes for the time the first text column whose leading rows all hold months, as a group by month gives them.
func (s *source) findMonths(ctx context.Context) error {
	const sampleRows = 1000
	rows, err := s.Open(ctx, &rel.Limit{Unary: rel.Over(s.Plan), Count: sampleRows})
	if err != nil {
		return err
	}
	months := cells.NewCodes(rel.Integer, rel.Spacing{Months: 1})
	candidates := slices.DeleteFunc(slices.Clone(s.categories), func(f *field) bool { return !f.Type.IsPlainText() })
	filled := map[*field]bool{}
	err = engine.Each(ctx, rows, func(b *engine.Batch) error {
		values := make([]cells.Value, b.Rows)
		candidates = slices.DeleteFunc(candidates, func(f *field) bool {
			read := months.ReadValues(values, b.Columns[f.index])
			filled[f] = filled[f] || slices.ContainsFunc(values[:read], func(v cells.Value) bool { return !v.IsNull() })
			// Codes such as 4711-02 are no months.
			return read < b.Rows || slices.ContainsFunc(values, func(v cells.Value) bool { return !v.IsNull() && !isLikelyDay(v.Int64()) })
		})
		return nil
	})
	if at := slices.IndexFunc(candidates, func(f *field) bool { return filled[f] }); at >= 0 {
		f := candidates[at]
		f.months, f.Type = months, rel.Of(rel.Date)
		s.times = []*field{f}
		s.categories = slices.DeleteFunc(s.categories, func(other *field) bool { return other == f })
	}
	return err
}

// farthest is the largest number that an axis has room for, with its ends rounded outward and any number of rows added up.
const farthest = 1e280

// survey counts the rows, finds the range of each time and number, and tells of the cells that have no place on an axis.
func (c *Chart) survey(ctx context.Context) error {
	s := c.source
	scaled := slices.Concat(s.times, s.numbers)
	for _, f := range scaled {
		f.low, f.high = math.Inf(1), math.Inf(-1)
	}
	for _, f := range s.times {
		f.grain = Year
	}
	err := s.scan(ctx, nil, func(b *block) {
		c.Rows += int64(b.Rows)
		for _, f := range scaled {
			f.invalid += b.invalid[f.index]
			for _, at := range b.floats[f.index] {
				if !math.IsNaN(at) {
					f.values++
					f.low, f.high, f.grain = min(f.low, at), max(f.high, at), f.grain.startedBy(int64(at))
				}
			}
		}
	})
	if err != nil {
		return err
	}
	var leftOut []string
	for _, f := range scaled {
		if f.values > 0 && max(-f.low, f.high) > farthest {
			return fmt.Errorf("column %q has a number that is too large to draw", f.Name)
		}
		if blanks := c.Rows - f.values - f.invalid; blanks > 0 {
			leftOut = append(leftOut, diag.Count(blanks, "row")+" with no "+f.Name)
		}
		if f.invalid > 0 {
			leftOut = append(leftOut, diag.Count(f.invalid, "row")+" with an invalid "+f.Name)
		}
	}
	if leftOut != nil {
		c.Notes = append(c.Notes, "left out: "+strings.Join(leftOut, ", "))
	}
	return nil
}
