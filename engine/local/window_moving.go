package local

import (
	"decant/engine"
	"decant/engine/cells"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// This file holds the window ops that compute on a group's last few values.

// changes keeps each group's last values in a ring.
type changes struct {
	offset   int
	relative bool
	of       rel.Type
	account  *records.Account
	rings    records.Array[valueRing]
}

type valueRing struct {
	values []cells.Value
	oldest int
}

func (c *changes) advance(in windowRows, out *result) error {
	const valueBytes = 32 // with the room that a growing slice keeps
	c.rings.Extend(in.count, valueRing{})
	out.values = engine.Resize(out.values, len(in.groups))
	clear(out.values) // those below a fault are not set
	for row, group := range in.groups {
		r := c.rings.At(group)
		if len(r.values) < c.offset {
			r.values = append(r.values, cells.NoValue())
			c.account.Use(valueBytes)
		}
		change, fits := c.between(r.values[r.oldest], in.arg.Values[row])
		if !fits {
			return overflowError{row: row, of: c.of}
		}
		out.values[row], r.values[r.oldest] = change, in.arg.Values[row]
		r.oldest = (r.oldest + 1) % c.offset
	}
	return nil
}

func (c *changes) between(before, now cells.Value) (change cells.Value, fits bool) {
	if before.IsNull() || now.IsNull() {
		return cells.NoValue(), true
	}
	negated := before.Negated()
	if c.of.Kind == rel.Float {
		negated = cells.Float(-before.Float64(c.of))
	}
	change, fits = plus(now, negated, c.of.Kind)
	if c.relative && fits {
		change = cells.Ratio(change, before, c.of.Kind)
	}
	return change, fits
}

// moving cuts each group into blocks of as many rows as a frame has, so a frame is the end of one block and the start of the next.
// That takes constant time for a row. And since nothing is ever subtracted, a float that has left the frame leaves no rounding behind.
type moving struct {
	op      rel.WindowOp
	rows    int // 0 for all so far
	of      rel.Type
	account *records.Account
	frames  records.Array[frame]
}

// tally is the sum or the extreme of some values that are not null.
type tally struct {
	value cells.Value
	count int64
}

type frame struct {
	// block holds this block's rows up to filled. From there on, each element tallies the block before from that row to its end.
	block  []tally
	filled int
	start  tally // of this block's rows
}

func (m *moving) advance(in windowRows, out *result) error {
	m.frames.Extend(in.count, frame{})
	out.values = engine.Resize(out.values, len(in.groups))
	clear(out.values) // those below a fault are not set
	for row, group := range in.groups {
		var own tally
		if value := in.arg.Values[row]; !value.IsNull() {
			own = tally{value: value, count: 1}
		}
		all, fits := m.push(m.frames.At(group), own)
		switch {
		case !fits:
			return overflowError{row: row, of: m.of}
		case all.count == 0:
			out.values[row] = cells.NoValue()
		case m.op == rel.MovingMean:
			out.values[row] = mean(all.value, all.count, m.of)
		default:
			out.values[row] = all.value
		}
	}
	return nil
}

// push moves a frame on by one row, and returns its tally.
func (m *moving) push(f *frame, own tally) (all tally, fits bool) {
	const tallyBytes = 48 // with the room that a growing slice keeps
	if m.rows > 0 && f.filled == m.rows {
		for i := m.rows - 2; i > 0; i-- {
			f.block[i], fits = m.combine(f.block[i], f.block[i+1])
			if !fits {
				return all, false
			}
		}
		f.filled, f.start = 0, tally{}
	}
	f.start, fits = m.combine(f.start, own)
	if m.rows == 0 || !fits {
		return f.start, fits
	}
	if f.filled == len(f.block) {
		f.block = append(f.block, own)
		m.account.Use(tallyBytes)
	}
	f.block[f.filled] = own
	f.filled++
	if f.filled == len(f.block) {
		return f.start, true
	}
	return m.combine(f.block[f.filled], f.start)
}

func (m *moving) combine(a, b tally) (both tally, fits bool) {
	both = tally{value: a.value, count: a.count + b.count}
	switch {
	case b.count == 0:
	case a.count == 0:
		both.value = b.value
	case m.op == rel.MovingSum || m.op == rel.MovingMean:
		both.value, fits = plus(a.value, b.value, m.of.Kind)
		return both, fits
	case a.value.Less(b.value) == (m.op == rel.MovingMax):
		both.value = b.value
	}
	return both, true
}
