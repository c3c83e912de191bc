package local

import (
	"bytes"
	"errors"
	"math"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// aggregator keeps the state of one aggregate for each group.
type aggregator interface {
	// grow makes room for some groups in all.
	grow(groups int)
	// fold takes the argument of some rows, given their groups.
	fold(groups []int32, arg records.Part) error
	// result adds a group's aggregate. It is called once for each, in order.
	result(group int32, out *result) error
}

// newAggregator returns nil for the first cell, which the table of groups holds.
func (r run) newAggregator(agg rel.Agg, arg operand, account *records.Account) aggregator {
	t := arg.as.Type
	switch agg.Op {
	case rel.Count, rel.CountDistinct:
		return &counts{}
	case rel.Sum:
		return &sums{of: t}
	case rel.Mean:
		return &means{sums: sums{of: t}}
	case rel.Stddev:
		return &deviations{of: t}
	case rel.Min, rel.Max:
		if t.Finer {
			return &extremeCells{values: extremes{highest: agg.Op == rel.Max}, chosenCells: chosenCells{account: account}}
		}
		if !arg.isText() {
			return &extremes{highest: agg.Op == rel.Max}
		}
		return &chosenCells{op: agg.Op, account: account}
	case rel.Last:
		return &chosenCells{op: agg.Op, account: account}
	case rel.Median:
		return &medians{sortedValues{collection: r.newCollection(records.Layout{}), of: t}}
	case rel.Percentile:
		return &percentiles{sortedValues: sortedValues{collection: r.newCollection(records.Layout{}), of: t}, at: agg.At}
	case rel.Concat:
		return r.newJoinedTexts(agg.Separator, false)
	case rel.List:
		return r.newJoinedTexts(",", true)
	case rel.First:
	}
	return nil
}

// counts counts rows, or those of them whose argument is not null.
type counts struct{ rows records.Array[int64] }

func (c *counts) grow(groups int) { c.rows.Extend(groups, 0) }

func (c *counts) fold(groups []int32, arg records.Part) error {
	c.rows.Fetch(groups)
	for row, group := range groups {
		if !arg.IsNull(row) {
			*c.rows.At(group)++
		}
	}
	return nil
}

func (c *counts) result(group int32, out *result) error {
	out.addValue(cells.Int(*c.rows.At(group)))
	return nil
}

// sums adds values up in the order in which they come.
type sums struct {
	of     rel.Type
	totals records.Array[cells.Value]
}

// overflowError says that a total has grown out of its type's range at some row of a batch.
type overflowError struct {
	row int
	of  rel.Type
}

func (e overflowError) Error() string {
	if e.of.Kind.IsExact() {
		return "the sum has more than " + diag.Count(rel.WideDigits, "digit")
	}
	return "the sum is out of range"
}

// locate gives an error about a column its step, and its place if it is an overflowError in a batch.
func (r run) locate(err error, b *engine.Batch, column string) error {
	if overflow, ok := errors.AsType[overflowError](err); ok {
		err = r.Log.Place(b.Position(overflow.row)).Errorf("column %q: %w", column, err)
	}
	return diag.InStep(err, r.Log.Step())
}

func (s *sums) grow(groups int) { s.totals.Extend(groups, cells.NoValue()) }

func (s *sums) fold(groups []int32, arg records.Part) error { return s.add(groups, arg.Values, nil) }

// add is fold. Unless running is nil, it gets each row's total so far.
func (s *sums) add(groups []int32, values, running []cells.Value) error {
	isExact := s.of.Kind.IsExact()
	s.totals.Fetch(groups)
	for row, group := range groups {
		total, value, fits := s.totals.At(group), values[row], true
		switch {
		case value.IsNull():
		case total.IsNull():
			*total = value
		case isExact: // the commonest case is worth saving a call
			*total, fits = total.Add(value)
		default:
			*total, fits = plus(*total, value, s.of.Kind)
		}
		if !fits {
			return overflowError{row: row, of: s.of}
		}
		if running != nil {
			running[row] = *total
		}
	}
	return nil
}

// plus returns the sum of two values of a kind, and whether it is within range.
func plus(a, b cells.Value, kind rel.Kind) (sum cells.Value, fits bool) {
	if kind == rel.Float {
		total := a.Float64(rel.Of(kind)) + b.Float64(rel.Of(kind))
		return cells.Float(total), !math.IsInf(total, 0)
	}
	sum, fits = a.Add(b)
	return sum, fits && (kind.IsExact() || sum.IsInt64())
}

func (s *sums) result(group int32, out *result) error {
	out.addValue(*s.totals.At(group))
	return nil
}

type means struct {
	sums   sums
	counts counts
}

func (m *means) grow(groups int) {
	m.sums.grow(groups)
	m.counts.grow(groups)
}

func (m *means) fold(groups []int32, arg records.Part) error {
	return errors.Join(m.counts.fold(groups, arg), m.sums.fold(groups, arg))
}

func (m *means) result(group int32, out *result) error {
	out.addValue(mean(*m.sums.totals.At(group), *m.counts.rows.At(group), m.sums.of))
	return nil
}

// mean divides exact numbers as two whole ones. The result is then rounded only once, so the mean of 0.1, 0.2 and 0.3 is 0.2.
func mean(total cells.Value, count int64, of rel.Type) cells.Value {
	switch {
	case count == 0:
		return cells.NoValue()
	case of.Kind == rel.Duration:
		return cells.Int(int64(math.RoundToEven(float64(total.Int64()) / float64(count))))
	}
	return cells.Float(total.Float64(rel.Of(of.Kind)) / (float64(count) * math.Pow10(of.Scale)))
}

// deviations follows Welford's method.
type deviations struct {
	of     rel.Type
	states records.Array[moments]
}

type moments struct{ count, mean, squares float64 }

func (d *deviations) grow(groups int) { d.states.Extend(groups, moments{}) }

func (d *deviations) fold(groups []int32, arg records.Part) error {
	d.states.Fetch(groups)
	for row, group := range groups {
		if value := arg.Values[row]; !value.IsNull() {
			m, x := d.states.At(group), value.Float64(d.of)
			before := x - m.mean
			m.count++
			m.mean += before / m.count
			m.squares += float64((x - m.mean) * before) // the conversion keeps a processor from fusing the two roundings
		}
	}
	return nil
}

func (d *deviations) result(group int32, out *result) error {
	m := d.states.At(group)
	switch {
	case m.count < 2:
		out.addValue(cells.NoValue())
	case math.IsInf(m.squares, 0) || math.IsNaN(m.squares):
		return errors.New("the standard deviation is out of range")
	default:
		out.addValue(cells.Float(math.Sqrt(m.squares / (m.count - 1))))
	}
	return nil
}

// extremes keeps the lowest value, or the highest.
type extremes struct {
	highest bool
	best    records.Array[cells.Value]
}

func (e *extremes) grow(groups int) { e.best.Extend(groups, cells.NoValue()) }

func (e *extremes) fold(groups []int32, arg records.Part) error {
	for row, group := range groups {
		e.offer(group, arg.Values[row])
	}
	return nil
}

// offer reports whether a value is its group's new extreme.
func (e *extremes) offer(group int32, value cells.Value) bool {
	best := e.best.At(group)
	if value.IsNull() || !best.IsNull() && (value == *best || best.Less(value) != e.highest) {
		return false
	}
	*best = value
	return true
}

func (e *extremes) result(group int32, out *result) error {
	out.addValue(*e.best.At(group))
	return nil
}

// extremeCells keeps the cell of the lowest or highest value, for cells that have more digits than a computed one would.
type extremeCells struct {
	chosenCells
	values extremes
}

func (e *extremeCells) grow(groups int) {
	e.chosenCells.grow(groups)
	e.values.grow(groups)
}

func (e *extremeCells) fold(groups []int32, arg records.Part) error {
	for row, group := range groups {
		if e.values.offer(group, arg.Values[row]) {
			e.held.At(group).set(arg.Text, row, e.account)
		}
	}
	return nil
}

// chosenCells keeps the last cell, or the lowest or highest text.
type chosenCells struct {
	op      rel.Op
	account *records.Account
	held    records.Array[heldCell]
}

func (c *chosenCells) grow(groups int) { c.held.Extend(groups, heldCell{}) }

func (c *chosenCells) fold(groups []int32, arg records.Part) error {
	better := -1
	if c.op == rel.Max {
		better = 1
	}
	for row, group := range groups {
		held := c.held.At(group)
		if c.op == rel.Last || !arg.IsNull(row) && (held.cell.IsNull() || bytes.Compare(arg.Text.Bytes(row), held.text) == better) {
			held.set(arg.Text, row, c.account)
		}
	}
	return nil
}

func (c *chosenCells) result(group int32, out *result) error {
	held := c.held.At(group)
	out.addCell(held.cell, held.text)
	return nil
}
