package cells

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"time"

	"decant/engine/rel"
)

// Value is a cell of any kind but text, as a whole number of 128 bits that orders as the cells do. An exact number is
// in units of its type's last digit, a date in days, a timestamp or duration in microseconds, and a boolean 0 or 1.
type Value struct {
	Low  uint64
	High int64
}

// noValue is the High of a null. No number of rel.WideDigits reaches it.
const noValue = math.MinInt64

// NoValue returns the value of a null or blank cell.
func NoValue() Value { return Value{High: noValue} }

// IsNull reports whether v is NoValue.
func (v Value) IsNull() bool { return v.High == noValue }

// Int returns the value of a whole number.
func Int(n int64) Value { return Value{Low: uint64(n), High: n >> 63} }

// Int64 returns a value that fits 64 bits.
func (v Value) Int64() int64 { return int64(v.Low) }

// IsInt64 reports whether the value fits 64 bits.
func (v Value) IsInt64() bool { return v.High == int64(v.Low)>>63 }

// Float returns the value of a float. Zero has no sign.
func Float(f float64) Value { return Int(orderBits(int64(math.Float64bits(f + 0)))) }

// orderBits makes the bits of negative floats rise with them. It is its own inverse.
func orderBits(n int64) int64 { return n ^ int64(uint64(n>>63)>>1) }

// Float64 returns the float nearest to a value of a type of numbers.
func (v Value) Float64(t rel.Type) float64 {
	const exactUnits, exactScale = 1 << 53, 22
	switch {
	case t.Kind == rel.Float:
		return math.Float64frombits(uint64(orderBits(v.Int64())))
	case v.IsInt64() && uint64(v.Int64()+exactUnits) <= 2*exactUnits && t.Scale <= exactScale:
		return float64(v.Int64()) / math.Pow10(t.Scale)
	}
	nearest, _ := strconv.ParseFloat(string(v.AppendExact(nil, t.Scale)), 64) // it is a number within range
	return nearest
}

// Less reports whether v comes before w.
func (v Value) Less(w Value) bool { return v.High < w.High || v.High == w.High && v.Low < w.Low }

// Add returns the sum of two values that are no floats, and whether it has at most rel.WideDigits.
func (v Value) Add(w Value) (sum Value, fits bool) {
	low, carry := bits.Add64(v.Low, w.Low, 0)
	sum = Value{Low: low, High: v.High + w.High + int64(carry)}
	return sum, uint64(sum.High+1<<60) < 1<<61 || sum.isWide()
}

// Negated returns the opposite of a value that is no float.
func (v Value) Negated() Value {
	low, borrow := bits.Sub64(0, v.Low, 0)
	return Value{Low: low, High: -v.High - int64(borrow)}
}

// Big returns a value that is no float as a whole number.
func (v Value) Big() *big.Int {
	if v.IsInt64() {
		return big.NewInt(v.Int64())
	}
	wide := new(big.Int).Lsh(big.NewInt(v.High), 64)
	return wide.Add(wide, new(big.Int).SetUint64(v.Low))
}

// Ratio divides a number or duration by another of its type. It is null if either is, or if the quotient has no finite value.
// Exact numbers are divided as whole ones, so 0.3 / 0.1 is 3.
func Ratio(part, whole Value, kind rel.Kind) Value {
	if part.IsNull() || whole.IsNull() {
		return NoValue()
	}
	quotient := part.Float64(rel.Of(kind)) / whole.Float64(rel.Of(kind))
	if math.IsInf(quotient, 0) || math.IsNaN(quotient) {
		return NoValue()
	}
	return Float(quotient)
}

// isWide reports whether a sum lies between -10^38 and 10^38. One of two such numbers that wraps around does not.
func (v Value) isWide() bool {
	limit := Value{Low: 0x098a224000000000, High: 0x4b3b4ca85a86c47a}
	return v.Less(limit) && Value{Low: -limit.Low, High: ^limit.High}.Less(v)
}

// AppendExact appends a number that is counted in units of 10^-scale, in its shortest form.
func (v Value) AppendExact(out []byte, scale int) []byte {
	if scale == 0 && v.IsInt64() {
		return strconv.AppendInt(out, v.Int64(), 10)
	}
	var room [48]byte
	digits := strconv.AppendInt(room[:0], v.Int64(), 10)
	if !v.IsInt64() {
		digits = append(room[:0], v.Big().String()...)
	}
	switch digits[0] {
	case '0':
		return append(out, '0')
	case '-':
		return AppendShortest(out, true, digits[1:], scale)
	}
	return AppendShortest(out, false, digits, scale)
}

const daySeconds = 24 * 60 * 60

// DayMicroseconds is what turns the Value of a date into that of its midnight.
const DayMicroseconds int64 = daySeconds * 1e6

// Append appends a value as a computed cell of its type is spelt. An instant is shown on the clocks of zone.
func (v Value) Append(out []byte, t rel.Type, zone *time.Location) []byte {
	switch {
	case t.Kind.IsExact():
		return v.AppendExact(out, t.Scale)
	case t.Kind == rel.Float:
		return AppendFloat(out, v.Float64(t))
	case t.Kind == rel.Date:
		return AppendDate(out, dayOf(v))
	case t.Zoned:
		return AppendInstant(out, time.UnixMicro(v.Int64()), zone)
	case t.Kind == rel.Timestamp:
		return AppendTimestamp(out, time.UnixMicro(v.Int64()).UTC())
	case t.Kind == rel.Duration:
		return appendMicroseconds(out, v.Int64(), t.Spelling)
	}
	return strconv.AppendBool(out, v.Low != 0)
}

// AppendFloat writes the fewest digits that tell a float apart, with an exponent where formulas write one.
func AppendFloat(out []byte, f float64) []byte {
	if size := math.Abs(f); size == 0 || 1e-4 <= size && size < 1e16 {
		return strconv.AppendFloat(out, f, 'f', -1, 64)
	}
	return strconv.AppendFloat(out, f, 'e', -1, 64)
}

// FloorDiv divides by a positive number and rounds down, so that a time before 1970 falls into the span that holds it.
func FloorDiv(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}
