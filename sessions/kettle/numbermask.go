package kettle

import (
	"cmp"
	"fmt"
	"strings"

	"decant/engine/formula"
	"decant/internal/lazy"
)

// hasPlainMarks reports whether the format's numbers have the decimal and grouping marks that a recipe expects.
func (f format) hasPlainMarks() bool {
	return cmp.Or(f.decimal, ".") == "." && cmp.Or(f.group, ",") == "," || f.kind == integer && f.group == ""
}

// withPlainMarks returns the formula that rewrites the text of a number with a decimal point and no grouping.
func (f format) withPlainMarks(value string) string {
	if f.group != "" && f.group != f.decimal {
		value = fmt.Sprintf("replace(%s, %s, '')", value, formula.Text(f.group))
	}
	return fmt.Sprintf("replace(%s, %s, '.')", value, formula.Text(cmp.Or(f.decimal, ".")))
}

// numberMask is a Java mask of digits alone, perhaps with the usual part for negative numbers.
var numberMask = lazy.Regexp(`^ *([#,]*)([0,]*)(?:\.(0*)(#*))?(?:; *-[#0,.]+)?$`)

// numberText returns the formula that writes a number by a mask. Like Java, it rounds halves to even.
func (s *step) numberText(value string, f format) string {
	parts := numberMask().FindStringSubmatch(f.mask)
	if parts == nil {
		s.refuse("the number mask %q cannot be carried over", f.mask)
		return value
	}
	if f.mask == "" || f.mask[0] == ' ' {
		s.note("numbers get no padding that their mask does not spell out in zeros: 7, where Kettle may write 7.0 or ' 007'")
	}
	whole := strings.Count(parts[2], "0") // digits that are always written before the point
	least := len(parts[3])                // digits that are always written after it
	optional := len(parts[4])             // further decimals, which are written unless they are trailing zeros
	decimals := least + optional
	grouped := strings.Contains(parts[1]+parts[2], ",")
	layout := ""
	if grouped {
		layout = ","
	}
	switch {
	case f.mask == "", f.kind == integer && least == 0 && !grouped:
		value = "cast(" + value + " + 0 as text)"
		optional = 0
	case f.kind == integer && least == 0:
		value = fmt.Sprintf("format('{:,}', cast(%s as bigint))", value)
		optional = 0
	default:
		if f.kind == bigNumber {
			s.note("a BigNumber is written to 15 significant digits")
		}
		value = fmt.Sprintf("format('{:%s.%df}', cast(%s as double))", layout, decimals, value)
	}
	if optional > 0 {
		value = fmt.Sprintf(`rtrim(regexp_replace(%s, '0{0,%d}$', ''), '.')`, value, optional)
	}
	switch {
	case whole == 0 && least > 0:
		value = fmt.Sprintf(`regexp_replace(%s, '^(-?)0\.', '\1.')`, value)
	case whole > 1 && grouped:
		s.refuse("the number mask %q cannot be carried over", f.mask)
	case whole > 1:
		padded := fmt.Sprintf(`regexp_replace(%s, '^-?', '\0%s')`, value, strings.Repeat("0", whole))
		value = fmt.Sprintf(`regexp_replace(%s, '^(-?)0*(\d{%d,})', '\1\2')`, padded, whole)
	}
	if decimal, group := cmp.Or(f.decimal, "."), cmp.Or(f.group, ","); decimal != "." || grouped && group != "," {
		value = fmt.Sprintf("translate(%s, '.,', %s)", value, formula.Text(decimal+group))
	}
	return value
}
