package reference

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
)

// formula is an expression's SQL, its type, and what it gives for a row.
type formula struct {
	sql  string
	kind kind
	eval func(r row) (cell, error)
}

func (f formula) MarshalText() ([]byte, error) { return []byte(f.sql), nil }

func (f formula) over(t table) ([]cell, error) {
	cells := make([]cell, len(t.rows))
	for i, r := range t.rows {
		var err error
		cells[i], err = f.eval(r)
		if err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func truth(holds bool) cell { return cellOf(strconv.FormatBool(holds)) }

func columnOf(t table, name string) formula {
	i := t.index(name)
	return formula{`"` + strings.ReplaceAll(name, `"`, `""`) + `"`, t.kind(name), func(r row) (cell, error) { return r[i], nil }}
}

func constant(k kind, spelling string) formula {
	sql := "'" + spelling + "'"
	if k == number {
		sql = "(" + spelling + ")"
	}
	return formula{sql, k, func(row) (cell, error) { return cellOf(spelling), nil }}
}

// onCells makes a formula over its arguments' cells as they were read. The format has a %s for each.
func onCells(format string, k kind, args []formula, f func(cells []cell) (cell, error)) formula {
	sql := fmt.Sprintf(format, mapped(args, func(arg formula) any { return arg.sql })...)
	return formula{sql, k, func(r row) (cell, error) {
		cells := make([]cell, len(args))
		for i, arg := range args {
			var err error
			cells[i], err = arg.eval(r)
			if err != nil {
				return null, err
			}
		}
		return f(cells)
	}}
}

// onValues makes a formula over its arguments' values, which is null if any of them is.
func onValues(format string, k kind, args []formula, f func(values []value) (cell, error)) formula {
	return onCells(format, k, args, func(cells []cell) (cell, error) {
		values := make([]value, len(args))
		for i, arg := range args {
			var err error
			values[i], err = arg.kind.read(cells[i])
			if err != nil {
				return null, err
			}
		}
		if slices.ContainsFunc(values, func(v value) bool { return v.null }) {
			return null, nil
		}
		return f(values)
	})
}

func arithmetic(op string, a, b formula) formula {
	f := map[string]func(z, x, y *big.Rat) *big.Rat{"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul}[op]
	return onValues("(%s "+op+" %s)", number, []formula{a, b}, func(v []value) (cell, error) {
		return exact(f(new(big.Rat), v[0].magnitude, v[1].magnitude))
	})
}

func quotient(a, b formula) formula {
	return onValues("(%s / %s)", float, []formula{a, b}, func(v []value) (cell, error) {
		if v[1].magnitude.Sign() == 0 {
			return null, nil
		}
		return floatCell(nearestFloat(new(big.Rat).Quo(v[0].magnitude, v[1].magnitude))), nil
	})
}

func abs(a formula) formula {
	return onValues("abs(%s)", number, []formula{a}, func(v []value) (cell, error) { return exact(new(big.Rat).Abs(v[0].magnitude)) })
}

func round(a formula, digits int) formula {
	return onValues("round(%s, "+strconv.Itoa(digits)+")", number, []formula{a}, func(v []value) (cell, error) {
		// FloatString rounds halves away from zero.
		rounded, _ := new(big.Rat).SetString(v[0].magnitude.FloatString(digits))
		return exact(rounded)
	})
}

func datePart(part string, a formula) formula {
	return onValues(part+"(%s)", number, []formula{a}, func(v []value) (cell, error) {
		t := v[0].time()
		return count(map[string]int{"year": t.Year(), "month": int(t.Month()), "day": t.Day(), "hour": t.Hour()}[part]), nil
	})
}

func comparison(op string, a, b formula) formula {
	return onValues("(%s "+op+" %s)", boolean, []formula{a, b}, func(v []value) (cell, error) {
		order := v[0].compare(v[1])
		return truth(map[string]bool{"=": order == 0, "<>": order != 0, "<": order < 0, "<=": order <= 0, ">": order > 0, ">=": order >= 0}[op]), nil
	})
}

func isNull(a formula) formula {
	return onCells("(%s is null)", boolean, []formula{a}, func(c []cell) (cell, error) { return truth(c[0].null), nil })
}

func not(a formula) formula {
	return onValues("(not %s)", boolean, []formula{a}, func(v []value) (cell, error) { return truth(v[0].text == "false"), nil })
}

// connective is SQL's "and" or "or", in which null is unknown.
func connective(op string, a, b formula) formula {
	return onCells("(%s "+op+" %s)", boolean, []formula{a, b}, func(c []cell) (cell, error) {
		for _, decides := range []cell{truth(op == "or"), null} {
			if slices.Contains(c, decides) {
				return decides, nil
			}
		}
		return c[0], nil
	})
}

// choice is if or case, by its format.
func choice(format string, condition, a, b formula) formula {
	return onCells(format, a.kind, []formula{condition, a, b}, func(c []cell) (cell, error) {
		if c[0] == truth(true) {
			return a.kind.chosen(c[1]), nil
		}
		return a.kind.chosen(c[2]), nil
	})
}

// chosen is the cell as it was read, or null if it has no value.
func (k kind) chosen(c cell) cell {
	if v, _ := k.read(c); v.null {
		return null
	}
	return c
}

// chooser is coalesce, nullif, greatest or least.
func chooser(name string, a, b formula) formula {
	return onCells(name+"(%s, %s)", a.kind, []formula{a, b}, func(c []cell) (cell, error) {
		v, err := a.kind.readAll(c)
		if err != nil {
			return null, err
		}
		both := !v[0].null && !v[1].null
		switch {
		case name == "nullif" && both && v[0].compare(v[1]) == 0:
			return null, nil
		case name == "nullif":
			return a.kind.chosen(c[0]), nil
		case v[0].null, both && name == "greatest" && v[1].compare(v[0]) > 0, both && name == "least" && v[1].compare(v[0]) < 0:
			return a.kind.chosen(c[1]), nil
		}
		return c[0], nil
	})
}

// textFunction is a function of one cell as it was read.
type textFunction struct {
	format string
	kind   kind
	f      func(string) string
}

var textFunctions = []textFunction{
	{"upper(%s)", text, strings.ToUpper},
	{"lower(%s)", text, strings.ToLower},
	{"trim(%s)", text, func(s string) string { return strings.Trim(s, " ") }},
	{"left(%s, 2)", text, func(s string) string { r := []rune(s); return string(r[:min(2, len(r))]) }},
	{"replace(%s, '0', 'o')", text, func(s string) string { return strings.ReplaceAll(s, "0", "o") }},
	{"(%s || '号')", text, func(s string) string { return s + "号" }},
	{"length(%s)", number, func(s string) string { return strconv.Itoa(len([]rune(s))) }},
	{"contains(%s, '0')", boolean, func(s string) string { return strconv.FormatBool(strings.Contains(s, "0")) }},
}

func (t textFunction) of(a formula) formula {
	return onCells(t.format, t.kind, []formula{a}, func(c []cell) (cell, error) {
		if c[0].null {
			return null, nil
		}
		return cellOf(t.f(c[0].text)), nil
	})
}

func concat(a, b formula) formula {
	return onCells("concat(%s, %s)", text, []formula{a, b}, func(c []cell) (cell, error) { return cellOf(c[0].text + c[1].text), nil })
}
