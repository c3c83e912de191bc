package cells

import (
	"bytes"
	"math/big"
	"slices"
	"strconv"
	"time"

	"decant/engine"
	"decant/engine/rel"
)

// Predicate tests rows against an engine.Condition.
type Predicate struct {
	// Typed lists the columns whose values it needs, in the order in which the condition names them.
	Typed []int
	mark  marker
}

// marker sets holds for each of a batch's leading rows. values has those of the columns in Predicate.Typed.
type marker func(b *engine.Batch, values [][]Value, holds []bool)

// NewPredicate returns the predicate for a condition on rows of a schema, or nil if it asks for more than a Predicate does.
func NewPredicate(c engine.Condition, schema rel.Schema) *Predicate {
	p := &Predicate{}
	p.mark = p.compile(c, schema)
	if p.mark == nil {
		return nil
	}
	return p
}

// Mark sets holds for each of a batch's leading rows, given the values of the columns in Typed.
func (p *Predicate) Mark(b *engine.Batch, values [][]Value, holds []bool) { p.mark(b, values, holds) }

func (p *Predicate) compile(c engine.Condition, schema rel.Schema) marker {
	switch {
	case c.Test == engine.AllOf || c.Test == engine.AnyOf:
		parts := make([]marker, len(c.Parts))
		for i, part := range c.Parts {
			parts[i] = p.compile(part, schema)
			if parts[i] == nil {
				return nil
			}
		}
		return joined(parts, c.Test == engine.AnyOf)
	case c.As == rel.Text:
		return markCells(c)
	case c.AnyZone || !c.As.IsNumber() && !c.As.IsTime():
		return nil
	}
	if !slices.Contains(p.Typed, c.Column) {
		p.Typed = append(p.Typed, c.Column)
	}
	return markValues(c, schema[c.Column].Type, slices.Index(p.Typed, c.Column))
}

// joined returns the marker that gives decisive where any part does, and else the opposite.
func joined(parts []marker, decisive bool) marker {
	var spare engine.FreeList[[]bool]
	return func(b *engine.Batch, values [][]Value, holds []bool) {
		own := spare.Get()
		defer spare.Put(own)
		*own = engine.Resize(*own, len(holds))
		parts[0](b, values, holds)
		for _, part := range parts[1:] {
			part(b, values, *own)
			for row, outcome := range *own {
				holds[row] = (outcome == decisive || holds[row] == decisive) == decisive
			}
		}
	}
}

func markCells(c engine.Condition) marker {
	listed := map[string]bool{}
	var constant []byte
	for _, value := range c.Values {
		listed[value], constant = true, []byte(value)
	}
	meets := map[engine.Test]func(text []byte) bool{
		engine.IsNull:     func([]byte) bool { return false },
		engine.IsNotNull:  func([]byte) bool { return true },
		engine.OneOf:      func(text []byte) bool { return listed[string(text)] },
		engine.NoneOf:     func(text []byte) bool { return !listed[string(text)] },
		engine.Less:       func(text []byte) bool { return bytes.Compare(text, constant) < 0 },
		engine.AtMost:     func(text []byte) bool { return bytes.Compare(text, constant) <= 0 },
		engine.Greater:    func(text []byte) bool { return bytes.Compare(text, constant) > 0 },
		engine.AtLeast:    func(text []byte) bool { return bytes.Compare(text, constant) >= 0 },
		engine.StartsWith: func(text []byte) bool { return bytes.HasPrefix(text, constant) },
		engine.Contains:   func(text []byte) bool { return bytes.Contains(text, constant) },
	}[c.Test]
	ifNull := c.Test == engine.IsNull
	return func(b *engine.Batch, _ [][]Value, holds []bool) {
		column := b.Columns[c.Column]
		for row, cell := range column.Cells[:len(holds)] {
			holds[row] = ifNull
			if !cell.IsNull() {
				holds[row] = meets(cell.In(column.Data))
			}
		}
	}
}

func markValues(c engine.Condition, t rel.Type, at int) marker {
	listed := map[Value]bool{}
	var floor, ceiling Value
	for _, text := range c.Values {
		var ok bool
		floor, ceiling, ok = nearest(text, t)
		if !ok {
			return nil
		}
		listed[floor] = listed[floor] || floor == ceiling
	}
	meets := map[engine.Test]func(Value) bool{
		engine.IsNull:    func(Value) bool { return false },
		engine.IsNotNull: func(Value) bool { return true },
		engine.OneOf:     func(v Value) bool { return listed[v] },
		engine.NoneOf:    func(v Value) bool { return !listed[v] },
		engine.Less:      func(v Value) bool { return v.Less(ceiling) },
		engine.AtMost:    func(v Value) bool { return !floor.Less(v) },
		engine.Greater:   floor.Less,
		engine.AtLeast:   func(v Value) bool { return !v.Less(ceiling) },
	}[c.Test]
	if meets == nil {
		return nil
	}
	ifNull := c.Test == engine.IsNull
	return func(_ *engine.Batch, values [][]Value, holds []bool) {
		for row, value := range values[at][:len(holds)] {
			holds[row] = ifNull
			if !value.IsNull() {
				holds[row] = meets(value)
			}
		}
	}
}

// nearest returns the values of a type on either side of a constant, which are the same if it is one itself.
func nearest(constant string, t rel.Type) (floor, ceiling Value, ok bool) {
	if t.Kind == rel.Float {
		reader := NewReader(rel.Of(rel.Float), nil)
		floor, ok = reader.value([]byte(constant), false)
		return floor, floor, ok
	}
	units := new(big.Rat)
	if t.Kind.IsExact() {
		_, ok = units.SetString(constant + "e" + strconv.Itoa(t.Scale))
	} else {
		reader := NewReader(rel.Of(rel.Timestamp), time.UTC)
		floor, ok = reader.value([]byte(constant), false)
		units.SetInt64(floor.Int64())
	}
	if t.Kind == rel.Date {
		units.SetFrac64(floor.Int64(), DayMicroseconds)
	}
	if !ok {
		return floor, floor, false
	}
	whole := new(big.Int).Div(units.Num(), units.Denom())
	floor, ceiling = Int(whole.Int64()), Int(whole.Int64())
	if !units.IsInt() {
		ceiling, _ = floor.Add(Int(1))
	}
	return floor, ceiling, whole.IsInt64()
}
