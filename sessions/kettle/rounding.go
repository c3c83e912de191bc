package kettle

import (
	"fmt"
	"strings"
)

// The rounding modes that have calculations of their own, numbered as in Kettle.
const (
	halfCeiling = -1
	halfUp      = 4
)

// roundsAway holds, for each of Kettle's rounding modes, when {A} goes away from zero to a multiple of {unit}.
// Those from 0 are BigDecimal's. Its 7 is left out, which fails unless there is nothing to round.
var roundsAway = map[int]string{
	halfCeiling: "2 * ({A} % {unit}) >= {unit} or 2 * ({A} % {unit}) < -{unit}",
	0:           "{A} % {unit} <> 0",
	1:           "false",
	2:           "{A} % {unit} > 0",
	3:           "{A} % {unit} < 0",
	halfUp:      "2 * abs({A} % {unit}) >= {unit}",
	5:           "2 * abs({A} % {unit}) > {unit}",
	6:           "2 * abs({A} % {unit}) > {unit} or 2 * abs({A} % (2 * {unit})) = 3 * {unit}",
}

// rounded returns the formula that rounds {A} to a multiple of {unit}. A remainder is exact, where a quotient would be a float.
func rounded(away string) string {
	return "{A} - {A} % {unit} + if(" + away + ", sign({A}) * {unit}, 0)"
}

// roundedBy is rounded for the mode that a field holds.
func roundedBy(mode string) string {
	away := "case trunc(" + mode + ")"
	for number := range len(roundsAway) {
		away += fmt.Sprintf(" when %d then %s", halfCeiling+number, roundsAway[halfCeiling+number])
	}
	return rounded(away + " else error('the rounding mode is not from -1 to 6') end")
}

// withUnit fills in the {unit} of a formula that rounds a to some decimals. The caller drops the working columns.
func (s *step) withUnit(formula string, a, decimals column) (filled string, working []string) {
	exponent := "-" + asInteger(decimals.ref(), decimals.kind)
	unit := s.derive(s.freeName("_unit"), format{kind: text}, "'1e' || "+exponent)
	working = []string{unit.name}
	if a.kind != integer && !a.raw {
		// It may be a float, of which Kettle rounds the shortest digits. One far below the unit could have
		// more decimals than an exact number holds, and a tenth of the unit rounds the same in every mode.
		digits := fmt.Sprintf("if(abs(%[1]s) < pow(10, %[2]s - 1), sign(%[1]s) || 'e' || (%[2]s - 1), cast(%[1]s + 0 as text))", a.ref(), exponent)
		exact := s.derive(s.freeName("_exact"), format{kind: text}, digits)
		working = append(working, exact.name)
		formula = strings.ReplaceAll(formula, "{A}", exact.ref())
	}
	s.cast(working, number)
	if a.kind == integer {
		formula = "cast(" + formula + " as bigint)"
	}
	return strings.ReplaceAll(formula, "{unit}", unit.ref()), working
}
