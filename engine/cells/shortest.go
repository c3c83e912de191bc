package cells

import "decant/engine/rel"

// AppendShortest appends digits × 10^-scale in its shortest form without an exponent: 1.5 and not 1.50.
// digits has no leading zero, so it is empty for zero. The scale may be negative.
func AppendShortest(out []byte, negative bool, digits []byte, scale int) []byte {
	if negative {
		out = append(out, '-')
	}
	if len(digits) == 0 {
		return append(out, '0')
	}
	for scale > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
		scale--
	}
	if scale <= 0 {
		return AppendZeros(append(out, digits...), -scale)
	}
	whole := len(digits) - scale
	if whole <= 0 {
		out = AppendZeros(append(out, '0', '.'), -whole)
		return append(out, digits...)
	}
	out = append(out, digits[:whole]...)
	out = append(out, '.')
	return append(out, digits[whole:]...)
}

// AppendZeros appends the digit 0 count times.
func AppendZeros(out []byte, count int) []byte {
	for range count {
		out = append(out, '0')
	}
	return out
}

// AppendShortest appends a number that has no exponent in its shortest form.
func (n *Number) AppendShortest(out []byte) []byte {
	var room [rel.WideDigits]byte
	digits := room[:0]
	for _, c := range n.text {
		if c-'0' <= 9 && (c != '0' || len(digits) > 0) {
			digits = append(digits, c)
		}
	}
	return AppendShortest(out, n.Negative, digits, n.Scale)
}
