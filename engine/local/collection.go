package local

import (
	"math"
	"math/big"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// collection serves the aggregates that need all of a group's cells. It sorts those that are not null
// by their group and then by any value, so one group may have more than fits in memory.
type collection struct {
	*records.Sorter
	counts counts

	own    packing
	ids    []cells.Value
	rows   []int32
	sorted *records.Cursor
}

func (r run) newCollection(layout records.Layout) *collection {
	return &collection{Sorter: records.NewSorter(r.ctx, layout, r.engine.budget)}
}

func (c *collection) grow(groups int) { c.counts.grow(groups) }

func (c *collection) fold(groups []int32, arg records.Part) error {
	c.ids, c.rows = engine.Resize(c.ids, len(groups)), c.rows[:0]
	for row, group := range groups {
		c.ids[row] = cells.Int(int64(group))
		if !arg.IsNull(row) {
			c.rows = append(c.rows, int32(row))
			*c.counts.rows.At(group)++
		}
	}
	if len(c.rows) == 0 {
		return nil
	}
	parts := []records.Part{{Values: c.ids}}
	if arg.Values != nil {
		parts = append(parts, arg)
	}
	c.own.Encode(parts, len(groups))
	return c.Add(c.own.Pack(c.Layout, &engine.Batch{Columns: []engine.Vector{arg.Text}}, &c.own.Keys, c.rows), len(c.rows))
}

// next skips some cells, and returns the key of the one after them, and its text if the layout keeps that.
func (c *collection) next(skip int64) (key, text []byte, err error) {
	if c.sorted == nil {
		sorted, err := c.Cursor()
		if err != nil {
			return nil, nil, err
		}
		c.sorted = &sorted
	}
	return c.sorted.Next(int(skip))
}

// sortedValues reads the values of a collection, group after group.
type sortedValues struct {
	*collection
	of rel.Type
	// unread counts the values of the group before that lie above those which were read.
	unread int64
}

func (s *sortedValues) value(skip int64) (cells.Value, error) {
	key, _, err := s.next(skip)
	if err != nil {
		return cells.Value{}, err
	}
	_, key = records.CutValue(key) // the group
	value, _ := records.CutValue(key)
	return value, nil
}

// around returns the value that has some below it among the next group's count. With between, high is the one after it.
func (s *sortedValues) around(count, below int64, between bool) (low, high cells.Value, err error) {
	low, err = s.value(s.unread + below)
	s.unread = count - below - 1
	if err != nil || !between {
		return low, low, err
	}
	s.unread--
	high, err = s.value(0)
	return low, high, err
}

type medians struct{ sortedValues }

func (m *medians) result(group int32, out *result) error {
	count := *m.counts.rows.At(group)
	if count == 0 {
		out.addValue(cells.NoValue())
		return nil
	}
	low, high, err := m.around(count, (count-1)/2, count%2 == 0)
	switch total, fits := low.Add(high); {
	case m.of.Kind == rel.Duration:
		out.addValue(mean(total, 2, m.of))
	case low == high: // halving would round the smallest floats
		out.addValue(cells.Float(low.Float64(m.of)))
	case m.of.Kind.IsExact() && fits:
		out.addValue(cells.Float(total.Float64(m.of) / 2))
	default:
		out.addValue(cells.Float(low.Float64(m.of)/2 + high.Float64(m.of)/2))
	}
	return err
}

// percentiles interpolates between the two nearest values, as SQL's percentile_cont does. It rounds only the result.
type percentiles struct {
	sortedValues
	at *big.Rat
	// The percentile lies rest/at.Denom() of the way from the value that has below before it to the next.
	below, rest big.Int
}

func (p *percentiles) result(group int32, out *result) error {
	count := *p.counts.rows.At(group)
	if count == 0 {
		out.addValue(cells.NoValue())
		return nil
	}
	p.below.Mul(p.below.SetInt64(count-1), p.at.Num())
	p.below.QuoRem(&p.below, p.at.Denom(), &p.rest)
	low, high, err := p.around(count, p.below.Int64(), p.rest.Sign() > 0)
	if err != nil {
		return err
	}
	result := low.Float64(p.of)
	if low != high {
		from, between := p.exactly(low), p.exactly(high)
		between.Sub(between, from).Mul(between, new(big.Rat).SetFrac(&p.rest, p.at.Denom()))
		result, _ = between.Add(between, from).Float64()
	}
	if p.of.Kind == rel.Duration {
		out.addValue(cells.Int(int64(math.RoundToEven(result))))
	} else {
		out.addValue(cells.Float(result))
	}
	return nil
}

func (p *percentiles) exactly(v cells.Value) *big.Rat {
	if p.of.Kind == rel.Float {
		return new(big.Rat).SetFloat64(v.Float64(p.of))
	}
	return new(big.Rat).SetFrac(v.Big(), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(p.of.Scale)), nil))
}
