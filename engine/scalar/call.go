// Package scalar holds the functions that steps apply to each row. Each is written in Go for the
// local engine, beside the formula that gives the same cells on a cluster. Users' formulas never come here.
package scalar

import (
	"bytes"
	"errors"
	"time"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// Call is a function applied to its arguments. It implements rel.Native.
type Call struct {
	args    []rel.Expr
	formula rel.Expr
	run     func(out *Column, args []Column, zone *time.Location) error
	// Counted asks for a note of how many of the first argument's cells the call changes.
	Counted bool
}

// Counted returns a call that rewrites text with its Counted set.
func Counted(call rel.Expr) rel.Expr {
	counted := *call.(*Call)
	counted.Counted = true
	return &counted
}

// Type implements rel.Expr.
func (c *Call) Type() rel.Type { return c.formula.Type() }

// Args implements rel.Native. Each is a rel.Cell, a rel.Value or another Call.
func (c *Call) Args() []rel.Expr { return c.args }

// Formula implements rel.Native.
func (c *Call) Formula() rel.Expr { return c.formula }

// Run works the call out for one batch. It reuses the memory that it left in out, which no other call may have written to.
func (c *Call) Run(out *Column, args []Column, zone *time.Location) error {
	return c.run(out, args, zone)
}

// Column is an argument or a result for the rows of a batch. Text is in its cells, and any other kind in Values.
type Column struct {
	engine.Vector
	Values []cells.Value
}

// ErrTooLong says that a call makes too much text for one batch. It may succeed on fewer rows.
var ErrTooLong = errors.New("a cell would be longer than 256 MB")

// writeText gives each row the text that add appends to out, or null if it reports none.
func (c *Column) writeText(rows int, add func(out []byte, row int) (_ []byte, ok bool)) error {
	limit := 8 << 20
	if rows == 1 {
		limit = engine.MaxCellBytes
	}
	data, written := c.Data[:0], engine.Resize(c.Cells, rows)
	for row := range written {
		start := len(data)
		longer, ok := add(data, row)
		data = longer
		if len(data) > limit {
			return ErrTooLong
		}
		written[row] = 0
		if ok {
			written[row] = engine.NewCell(start, len(data)-start, engine.Bare)
		}
	}
	c.Vector = engine.Vector{Data: data, Cells: written}
	c.markSimple()
	return nil
}

// writeValues gives each row a value.
func (c *Column) writeValues(rows int, value func(row int) cells.Value) error {
	c.Values = engine.Resize(c.Values, rows)
	for row := range c.Values {
		c.Values[row] = value(row)
	}
	return nil
}

// markSimple marks the cells as engine.Simple if all may be, which saves a text output a look at each.
func (c *Column) markSimple() {
	for _, special := range []byte(",\"\r\n") {
		if bytes.IndexByte(c.Data, special) >= 0 {
			return
		}
	}
	for row, cell := range c.Cells {
		if cell.Size() > 0 {
			c.Cells[row] |= engine.Cell(engine.Simple)
		}
	}
}

// edit returns the call that rewrites each text that is not null. change appends the new text to out.
func edit(text, formula rel.Expr, change func(out, text []byte) []byte) rel.Expr {
	return &Call{args: []rel.Expr{text}, formula: formula, run: func(out *Column, args []Column, _ *time.Location) error {
		in := args[0].Vector
		return out.writeText(len(in.Cells), func(out []byte, row int) ([]byte, bool) {
			if in.Cells[row].IsNull() {
				return out, false
			}
			return change(out, in.Bytes(row)), true
		})
	}}
}

// textFormula applies a function of formulas that gives text to a value and some constants.
func textFormula(name string, value rel.Expr, constants ...string) rel.Expr {
	args := []rel.Expr{value}
	for _, constant := range constants {
		args = append(args, rel.TextOf(constant))
	}
	return rel.Apply(name, rel.Text, args...)
}

func boolean(holds bool) cells.Value {
	if holds {
		return cells.Int(1)
	}
	return cells.Int(0)
}
