package cells

import (
	"time"

	"decant/engine"
	"decant/engine/rel"
)

// ReadValues reads a column whose type is no text, and returns the row of the first invalid value, or the number of rows.
// A timestamp is what the clocks of zone show, or with instants its time in UTC.
// Empty text has no value, like null: it is how files that quote every cell write one.
func ReadValues(into []Value, column engine.Vector, t rel.Type, zone *time.Location, instants bool) int {
	reader, short := NewReader(t, zone), ReadsShort(t)
	for row, cell := range column.Cells {
		if short {
			if units, ok := Short(column.Data, cell, t.Scale); ok {
				into[row] = Int(units)
				continue
			}
		}
		value, ok := reader.value(Trim(cell.In(column.Data)), instants)
		if !ok {
			return row
		}
		into[row] = value
	}
	return len(column.Cells)
}

// Refine makes the values of a Finer column order by their nanoseconds too. They are then good for nothing else.
func Refine(values []Value, column engine.Vector) {
	var read DateTime
	for row, value := range values {
		if !value.IsNull() && read.Parse(Trim(column.Bytes(row))) {
			values[row] = Value{High: value.Int64(), Low: uint64(read.beyond)}
		}
	}
}

func (r *Reader) value(text []byte, instant bool) (_ Value, ok bool) {
	switch kind := r.typ.Kind; {
	case len(text) == 0:
		return NoValue(), true
	case kind.IsNumber():
		var number Number
		if !r.Number(text, &number) {
			return Value{}, false
		}
		return number.value(r.typ), true
	case kind.IsTime():
		var read DateTime
		ok = r.Time(text, &read)
		if kind == rel.Date {
			return Int(r.Wall(&read).Unix() / daySeconds), ok
		}
		if instant {
			return Int(r.Instant(&read).UnixMicro()), ok
		}
		return Int(r.Wall(&read).UnixMicro()), ok
	case kind == rel.Duration:
		span, ok := r.Duration(text)
		return Int(span.Microseconds()), ok
	}
	holds, ok := r.Bool(text)
	if holds {
		return Int(1), ok
	}
	return Int(0), ok
}

func (n *Number) value(t rel.Type) Value {
	switch {
	case t.Kind == rel.Float:
		return Float(n.Float())
	case n.Digits+t.Scale <= rel.NarrowDigits:
		return Int(n.Narrow(t.Scale))
	}
	low, high := n.Wide(t.Scale)
	return Value{Low: low, High: int64(high)}
}

// WriteValues returns the cells of computed values, in the memory of into.
func WriteValues(into engine.Vector, values []Value, t rel.Type, zone *time.Location) engine.Vector {
	data, written := into.Data[:0], engine.Resize(into.Cells, len(values))
	for row, value := range values {
		written[row] = 0
		if !value.IsNull() {
			start := len(data)
			data = value.Append(data, t, zone)
			written[row] = engine.NewCell(start, len(data)-start, engine.Bare|engine.Simple)
		}
	}
	return engine.Vector{Data: data, Cells: written}
}
