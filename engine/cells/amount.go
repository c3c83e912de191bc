package cells

import "decant/engine/rel"

// ParseNumber reads a number of any size that has the column's decimal mark.
func (r *Reader) ParseNumber(text []byte, into *Number) bool { return into.Parse(text, r.mark) }

// Quantity is ParseNumber for an output that would drop leading zeros. It refuses a code such as 007.
func (r *Reader) Quantity(text []byte, into *Number) bool {
	return r.ParseNumber(text, into) && !into.Padded
}

// Number reads a number that the column's type holds. An exact type holds it without rounding.
func (r *Reader) Number(text []byte, into *Number) bool {
	return r.ParseNumber(text, into) && (r.typ.Kind == rel.Float || into.Fits(r.typ))
}
