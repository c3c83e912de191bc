package local

import (
	"bytes"
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// completion sorts the rows of a rel.Complete, and then copies them one by one with the missing ones between.
type completion struct {
	run
	node   *rel.Complete
	column []operand // the one that is completed
	spans  spans
	// These are known once all rows have been sorted.
	lowest, highest rowValue
	speller         speller

	// These are about the group at hand.
	group       []byte
	added       []heldCell // a new row, but for the completed column
	first, last rowValue
	open        bool // rows may still be missing at its end

	out   *engine.Builder
	row   []engine.Cell
	spelt []byte
	send  func(engine.Morsel) error
}

// speller writes new values as a column writes its own.
type speller interface {
	Learn(cell []byte)
	Append(out []byte, value cells.Value, like []byte) []byte
}

// rowValue is a row's value, as rel.Spacing counts it, with its cell, which new values are spelt like, and its position for a message.
type rowValue struct {
	known    bool
	value    int64
	text     []byte
	form     engine.Form
	position engine.Position
}

func (r run) complete(node *rel.Complete) (engine.Stream, error) {
	r.limited = false
	in, err := r.input(node.Input)
	if err != nil {
		return engine.Stream{}, err
	}
	c := &completion{
		run: r, node: node, column: []operand{operandOf(node.Column, node.Input.Schema())},
		spans:   spans{Spacing: node.Every, of: node.Column.T, zone: r.Zone},
		speller: cells.NewSpeller(node.Column.T, r.Zone),
	}
	if node.Coded {
		c.column[0].codes = cells.NewCodes(node.Column.T.Kind, node.Every)
		c.speller = c.column[0].codes
	}
	order := append(textOperands(node.Group...), c.column[0].compared())
	if c.column[0].isText() { // The column is empty.
		in, err = r.sorted(in, textOperands(node.Group...))
		return in.Stream, err
	}
	in.Stream = engine.Stages[reading]{Prepare: c.readValues, Step: c.survey}.Over(in.Stream, in.uses)
	in, err = r.withPositions().sorted(in, order)
	if err != nil {
		return engine.Stream{}, err
	}
	return engine.Produce(r.ctx, func(ctx context.Context, send func(engine.Morsel) error) error {
		c.send, c.out, c.row = send, engine.NewBuilder(in.width()), make([]engine.Cell, in.width())
		prepare := func(b *engine.Batch, _ int, s *reading) error { return c.readValues(b, s) }
		if err := engine.Drain(ctx, in.Stream, prepare, c.copyRows); err != nil {
			return err
		}
		if err := c.closeGroup(); err != nil {
			return err
		}
		return send(c.out.Morsel())
	}), nil
}

// readValues reads the completed column, and counts its dates in microseconds.
func (c *completion) readValues(b *engine.Batch, s *reading) error {
	const most = 1e18 // so that the difference of two values fits 64 bits
	if _, err := c.read(c.column, b, s); err != nil {
		return err
	}
	values := s.parts[0].Values
	for row, value := range values {
		switch {
		case value.IsNull():
		case c.node.Column.T.Kind == rel.Date:
			values[row] = cells.Int(value.Int64() * cells.DayMicroseconds)
		case !value.IsInt64() || value.Int64() >= most || value.Int64() <= -most:
			return diag.InStep(c.Log.Place(b.Position(row)).Errorf("column %q: %s has more than the %d digits that complete takes",
				c.column[0].as.Name, diag.Quote(string(s.parts[0].Text.Bytes(row))), rel.NarrowDigits), c.Log.Step())
		}
	}
	return nil
}

func (m *rowValue) set(b *engine.Batch, s *reading, row int) {
	part := &s.parts[0]
	*m = rowValue{true, part.Values[row].Int64(), append(m.text[:0], part.Text.Bytes(row)...), part.Text.Cells[row].Form(), b.Position(row)}
}

// survey notes the range of the values and how they are spelt.
func (c *completion) survey(b *engine.Batch, s *reading) error {
	for row, value := range s.parts[0].Values {
		if value.IsNull() {
			continue
		}
		if !c.lowest.known || value.Int64() < c.lowest.value {
			c.lowest.set(b, s, row)
		}
		if !c.highest.known || value.Int64() > c.highest.value {
			c.highest.set(b, s, row)
		}
		c.speller.Learn(s.parts[0].Text.Bytes(row))
	}
	return nil
}

// copyRows passes on sorted rows, each after those that are missing before it.
func (c *completion) copyRows(b *engine.Batch, s *reading) error {
	var own rowValue
	for row, value := range s.parts[0].Values {
		if err := c.enterGroup(b, row); err != nil {
			return err
		}
		var err error
		if value.IsNull() {
			err = c.closeGroup()
		} else {
			own.set(b, s, row)
			err = c.reach(own)
			c.last, own = own, c.last
		}
		if err != nil {
			return err
		}
		for i, column := range b.Columns {
			c.row[i] = 0
			if column.Cells != nil {
				c.row[i] = c.out.Adopt(column.Cells[row], column.Data)
			}
		}
		if err := c.addRow(b.Position(row)); err != nil {
			return err
		}
	}
	return nil
}

// enterGroup ends the group at hand and starts another, if a row is its first.
func (c *completion) enterGroup(b *engine.Batch, row int) error {
	var group []byte
	for _, column := range c.node.Group {
		group = b.Columns[column].Bytes(row)
	}
	if c.added != nil && bytes.Equal(group, c.group) {
		return nil
	}
	if err := c.closeGroup(); err != nil {
		return err
	}
	if c.added == nil {
		c.added = make([]heldCell, len(c.row))
		for column, text := range c.node.Fills {
			c.added[column] = heldCell{cell: engine.NewCell(0, len(text), engine.Bare), text: []byte(text)}
		}
	}
	for _, column := range c.node.By {
		if from := b.Columns[column]; from.Cells != nil {
			c.added[column] = heldCell{cell: from.Cells[row], text: slices.Clone(from.Bytes(row))}
		}
	}
	c.group, c.first, c.last.known, c.open = append(c.group[:0], group...), c.lowest, false, true
	return nil
}

// reach adds the rows that are missing before a value.
func (c *completion) reach(to rowValue) error {
	switch {
	case c.last.known && c.last.value == to.value:
		return nil
	case c.last.known:
		return c.fill(c.last, to, false, false)
	case c.node.Throughout:
		return c.fill(c.lowest, to, true, false)
	}
	c.first.value = to.value
	return nil
}

// closeGroup adds the rows that are missing after a group's last value.
func (c *completion) closeGroup() error {
	wasOpen := c.open
	c.open = false
	switch {
	case !wasOpen || !c.node.Throughout || !c.highest.known:
		return nil
	case c.last.known:
		return c.fill(c.last, c.highest, false, true)
	}
	return c.fill(c.lowest, c.highest, true, true)
}

// fill adds a row for each span between two values. withFrom and withTo add one for that value's own span too,
// which the group lacks if the value is the lowest or highest of all rows.
func (c *completion) fill(from, to rowValue, withFrom, withTo bool) error {
	gap := c.spans.between(c.first.value, from.value, to.value)
	first, last := int64(1), gap.last-1
	if withFrom {
		first--
	}
	if withTo {
		last++
	}
	if count := last - first + 1; count > c.node.MaxGap {
		return c.refuse(from, to, count)
	}
	for span := first; span <= last; span++ {
		value := gap.at(span)
		if c.spans.skipped(value) {
			continue
		}
		if c.node.Column.T.Kind == rel.Date {
			value /= cells.DayMicroseconds
		}
		for i, held := range c.added {
			c.row[i] = c.out.Add(held.text, held.cell.Form())
		}
		c.spelt = c.speller.Append(c.spelt[:0], cells.Int(value), from.text)
		form := engine.Bare
		if from.form == engine.Quoted {
			form = engine.Quoted
		}
		c.row[c.node.Column.Index] = c.out.Add(c.spelt, form)
		if err := c.addRow(0); err != nil {
			return err
		}
	}
	return nil
}

func (c *completion) refuse(from, to rowValue, rows int64) error {
	err := c.Log.Place(to.position).Errorf("column %q: %s would be added between %s (%s) and %s",
		c.column[0].as.Name, diag.Count(rows, "row"), diag.Quote(string(from.text)), c.Log.Place(from.position), diag.Quote(string(to.text)))
	return diag.InStep(err.Hintf("is one of the two mistyped? If both are right, add max_gap: %d", rows), c.Log.Step())
}

func (c *completion) addRow(position engine.Position) error {
	c.out.AddRow(c.row, position)
	if !c.out.Full() {
		return nil
	}
	full := c.out
	c.out = engine.NewBuilder(len(c.row))
	return c.send(full.Morsel())
}
