package local

import (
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

type medians struct {
	*collection
	of rel.Type
	// unread counts the cells of the group before that lie above its middle.
	unread int64
}

func (m *medians) value(skip int64) (cells.Value, error) {
	key, _, err := m.next(skip)
	if err != nil {
		return cells.Value{}, err
	}
	_, key = records.CutValue(key) // the group
	value, _ := records.CutValue(key)
	return value, nil
}

func (m *medians) result(group int32, out *result) error {
	count := *m.counts.rows.At(group)
	if count == 0 {
		out.addValue(cells.NoValue())
		return nil
	}
	below := (count - 1) / 2
	low, err := m.value(m.unread + below)
	m.unread = below
	high := low
	if err == nil && count%2 == 0 {
		high, err = m.value(0)
	}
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
