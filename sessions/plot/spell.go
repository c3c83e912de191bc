package plot

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"decant/engine/cells"
	"decant/engine/rel"
)

// Spell writes a value of a type of numbers or durations, with its unit.
func Spell(value float64, t rel.Type) string {
	switch size := math.Abs(value); {
	case t.Kind == rel.Duration:
		return string(cells.AppendDuration(nil, time.Duration(math.Round(value*1e6))*time.Microsecond, t.Computed().Spelling))
	case size >= 1e15 || size != 0 && size < 1e-9:
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return spellDigits(strconv.FormatFloat(value+0, 'f', -1, 64), t, t.Scale)
}

// spellRounded is Spell in the digits that are worth reading, behind a mark if the value has more.
func spellRounded(value float64, t rel.Type) string {
	const leastDigits, fraction = 4, 2
	digits := max(leastDigits, int(math.Log10(math.Abs(value)+1))+1+max(t.Scale, fraction))
	short := rounded(value, min(digits, rel.FloatDigits))
	if t.Kind == rel.Duration {
		short = math.Round(value*1000) / 1000
	}
	if short != rounded(value, rel.FloatDigits) {
		return "≈" + Spell(short, t)
	}
	return Spell(short, t)
}

func rounded(value float64, digits int) float64 {
	short, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64) // FormatFloat only writes what parses.
	return short
}

// spellDigits writes a plain number with its thousands parted, its type's unit, and at least some digits after the point.
func spellDigits(plain string, t rel.Type, scale int) string {
	const mostPadding = 4 // A column of quotients has a scale that nobody chose.
	plain, negative := strings.CutPrefix(plain, "-")
	whole, fraction, _ := strings.Cut(plain, ".")
	if t.Unit == "%" {
		fraction += "00"
		whole, fraction, scale = whole+fraction[:2], strings.TrimRight(fraction[2:], "0"), scale-2
	}
	if scale <= mostPadding {
		fraction += strings.Repeat("0", max(scale-len(fraction), 0))
	}
	digits, _ := new(big.Int).SetString(whole, 10) // It is made of digits.
	text := humanize.BigComma(digits)
	if fraction != "" {
		text += "." + fraction
	}
	switch first, _ := utf8.DecodeRuneInString(t.Unit); {
	case t.Unit == "" || t.Unit == "%":
		text += t.Unit
	case unicode.Is(unicode.Sc, first):
		text = t.Unit + text
	default:
		text += " " + t.Unit
	}
	if negative {
		return "-" + text
	}
	return text
}
