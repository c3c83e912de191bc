package local

import (
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/collation"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// operand is a column as an operator reads it.
type operand struct {
	index int
	// as has the type that the cells are read by. For text, or with none, they stay as they are.
	as      rel.Column
	instant bool
	// refined makes times order by their nanoseconds, for an operator that only compares them.
	refined                bool
	descending, nullsFirst bool
	// collator, if there is one, puts its keys in the place of the text.
	collator *collation.Collator
	// codes, if there are any, read the cells in the place of their type.
	codes *cells.Codes
}

// textOperands reads some columns as text.
func textOperands(columns ...int) []operand {
	operands := make([]operand, len(columns))
	for i, index := range columns {
		operands[i].index = index
	}
	return operands
}

// operandOf takes an expression that optimise.Plan has left to a sort, group or window. For nil, it reads nothing.
func operandOf(e rel.Expr, schema rel.Schema) operand {
	switch e := e.(type) {
	case rel.Ref:
		return operand{index: e.Index}
	case rel.Cell:
		return operand{index: e.Index}
	case rel.Value:
		return operand{index: e.Index, as: rel.Column{Name: schema[e.Index].Name, Type: e.T}, instant: e.Instant}
	}
	return operand{index: -1}
}

func orderOf(keys []rel.SortKey, schema rel.Schema) []operand {
	var order []operand
	for _, key := range keys {
		o := operandOf(key.Expr, schema).compared()
		o.descending, o.nullsFirst = key.Descending, key.NullsFirst
		if key.Collation != (rel.Collation{}) {
			collated := o
			collated.collator = collation.New(key.Collation)
			order = append(order, collated)
		}
		order = append(order, o)
	}
	return order
}

func (o operand) compared() operand {
	o.refined = o.as.Type.Finer
	return o
}

func (o operand) isText() bool { return o.as.Type.Kind == rel.Unknown || o.as.Type.Kind.IsText() }

// reading is some operands of one batch. It keeps its memory for the next.
type reading struct {
	records.Keys
	parts    []records.Part
	values   [][]cells.Value
	collated []engine.Vector
}

// read reads operands. It returns the number of rows above the first invalid value, and the error for that.
func (r run) read(operands []operand, b *engine.Batch, into *reading) (rows int, err error) {
	into.parts, into.values = engine.Resize(into.parts, len(operands)), engine.Resize(into.values, len(operands))
	rows = b.Rows
	for i, o := range operands {
		part := &into.parts[i]
		if i > 0 && o == operands[i-1] {
			*part = into.parts[i-1]
			continue
		}
		*part = records.Part{Descending: o.descending, NullsFirst: o.nullsFirst}
		if o.index >= 0 {
			part.Text = b.Columns[o.index]
		}
		if o.collator != nil {
			into.collated = engine.Resize(into.collated, len(operands))
			into.collated[i] = o.collator.Keys(into.collated[i], part.Text)
			part.Text = into.collated[i]
		}
		if o.isText() {
			continue
		}
		into.values[i] = engine.Resize(into.values[i], b.Rows)
		part.Values = into.values[i]
		var invalid int
		if o.codes != nil {
			invalid = o.codes.ReadValues(part.Values, part.Text)
		} else {
			invalid = cells.ReadValues(part.Values, part.Text, o.as.Type, r.Zone, o.instant)
		}
		if o.refined {
			cells.Refine(part.Values[:invalid], part.Text)
		}
		if invalid < rows {
			rows = invalid
			err = diag.InStep(cells.InvalidValue(r.Log.Place(b.Position(rows)), o.as, part.Text.Bytes(rows)), r.Log.Step())
		}
	}
	return rows, err
}

// readKeys is read, and encodes the operands as one key.
func (r run) readKeys(operands []operand, b *engine.Batch, into *reading) (rows int, err error) {
	rows, err = r.read(operands, b, into)
	into.Encode(into.parts, rows)
	return rows, err
}

// hashKeys is readKeys, for keys that are to be looked up.
func (r run) hashKeys(operands []operand, b *engine.Batch, into *reading) (rows int, err error) {
	rows, err = r.readKeys(operands, b, into)
	into.Hash()
	return rows, err
}

// result is a column that an operator works out: values, or else cells.
type result struct {
	values []cells.Value
	cells  engine.Vector
}

func (c *result) reset() {
	c.values, c.cells.Data, c.cells.Cells = c.values[:0], c.cells.Data[:0], c.cells.Cells[:0]
}

func (c *result) addValue(v cells.Value) { c.values = append(c.values, v) }

// addCell adds a cell of other data, whose bytes are text.
func (c *result) addCell(cell engine.Cell, text []byte) {
	c.cells.Cells = append(c.cells.Cells, cell.MovedTo(len(c.cells.Data)))
	c.cells.Data = append(c.cells.Data, text...)
}

// vector returns the column's cells, given the type of its values.
func (c *result) vector(t rel.Type, zone *time.Location) engine.Vector {
	if len(c.values) > 0 {
		c.cells = cells.WriteValues(c.cells, c.values, t, zone)
	}
	return c.cells
}

// heldCell is a copy of a cell, which outlives its batch. The zero heldCell is null.
type heldCell struct {
	cell engine.Cell
	text []byte
}

func (h *heldCell) set(column engine.Vector, row int, account *records.Account) {
	room := cap(h.text)
	h.cell, h.text = column.Cells[row], append(h.text[:0], column.Bytes(row)...)
	if cap(h.text) > room {
		account.Use(cap(h.text) - room)
	}
}
