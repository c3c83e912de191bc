package local

import (
	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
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

func (r run) newCollection() *collection {
	return &collection{Sorter: records.NewSorter(r.ctx, records.Layout{Columns: []int{0}, Width: 1}, r.engine.budget)}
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

// next skips some cells, and returns the text of the one after them.
func (c *collection) next(skip int64) ([]byte, error) {
	if c.sorted == nil {
		sorted, err := c.Cursor()
		if err != nil {
			return nil, err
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
	text, err := m.next(skip)
	var value [1]cells.Value
	cell := engine.Vector{Data: text, Cells: []engine.Cell{engine.NewCell(0, len(text), engine.Bare)}}
	cells.ReadValues(value[:], cell, m.of, nil, false) // it has been read before
	return value[0], err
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
	case m.of.Kind.IsExact() && fits:
		out.addValue(cells.Float(total.Float64(m.of) / 2))
	default:
		out.addValue(cells.Float(low.Float64(m.of)/2 + high.Float64(m.of)/2))
	}
	return err
}

// joinedTexts joins each group's cells. With brackets, they make a JSON list.
type joinedTexts struct {
	*collection
	separator string
	brackets  bool
}

func (j *joinedTexts) result(group int32, out *result) error {
	count := *j.counts.rows.At(group)
	if count == 0 && !j.brackets {
		out.addCell(0, nil)
		return nil
	}
	data, start := out.cells.Data, len(out.cells.Data)
	if j.brackets {
		data = append(data, '[')
	}
	for i := range count {
		text, err := j.next(0)
		if err != nil {
			return err
		}
		if i > 0 {
			data = append(data, j.separator...)
		}
		data = append(data, text...)
		if len(data)-start >= engine.MaxCellBytes {
			return diag.Errorf("a group's cells come to more than the limit for one, which is %d MB", engine.MaxCellBytes>>20)
		}
	}
	if j.brackets {
		data = append(data, ']')
	}
	out.cells = engine.Vector{Data: data, Cells: append(out.cells.Cells, engine.NewCell(start, len(data)-start, engine.Bare))}
	return nil
}
