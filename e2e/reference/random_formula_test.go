package reference

import "slices"

var exactKinds = []kind{text, number, date, timestamp, boolean}

// having returns the names of the columns of these kinds.
func (t table) having(kinds ...kind) []string {
	return kept(t.names(), func(name string) bool { return slices.Contains(kinds, t.kind(name)) })
}

// sound drops the columns at which computing stops. SQL does not say which parts of a formula are worked out.
func (t table) sound() table {
	names := kept(t.having(exactKinds...), func(name string) bool {
		_, err := t.kind(name).readAll(t.cells(name))
		return err == nil
	})
	return table{columns: t.project(names).columns}
}

var constants = map[kind][]string{
	text:      {"tea", "北京", "007", "x"},
	number:    {"0", "2", "5", "-3", "0.5", "1.1", "1200"},
	date:      {"2025-01-02", "2024-12-31"},
	timestamp: {"2025-01-02 03:04:05", "2025-01-01 12:00:00"},
}

// formulas draws formulas over a table's columns that have the given names.
type formulas struct {
	generator
	in    table
	names []string
}

func (g generator) formulas(in table) formulas { return formulas{g, in, in.sound().names()} }

func (g formulas) any() formula {
	numbers := g.in.having(number)
	switch {
	case len(numbers) > 0 && g.oneIn(6):
		return arithmetic(oneOf(g.generator, "+", "-", "*"), columnOf(g.in, oneOf(g.generator, numbers...)), g.leaf(number))
	case g.oneIn(10):
		return quotient(g.of(number, 1), g.of(number, 1))
	}
	return g.of(g.kind(), 1+g.IntN(2))
}

// kind draws the kind of one of the columns.
func (g formulas) kind() kind {
	if len(g.names) == 0 {
		return number
	}
	return g.in.kind(oneOf(g.generator, g.names...))
}

// column draws a column of a kind, or a constant if there is none.
func (g formulas) column(k kind) formula {
	names := kept(g.names, func(name string) bool { return g.in.kind(name) == k })
	if len(names) == 0 {
		return g.constant(k)
	}
	return columnOf(g.in, oneOf(g.generator, names...))
}

func (g formulas) constant(k kind) formula {
	if k == boolean {
		return isNull(g.column(number))
	}
	return constant(k, oneOf(g.generator, constants[k]...))
}

func (g formulas) leaf(k kind) formula {
	if g.oneIn(2) {
		return g.constant(k)
	}
	return g.column(k)
}

// of draws a formula of a kind. Its first operand holds a column, which gives a quoted constant beside it its type.
func (g formulas) of(k kind, depth int) formula {
	if depth == 0 {
		return g.column(k)
	}
	first := func(k kind) formula { return g.of(k, depth-1) }
	switch {
	case k.isTime() || k != boolean && g.oneIn(3):
		if g.oneIn(3) {
			format := oneOf(g.generator, "if(%s, %s, %s)", "case when %s then %s else %s end")
			return choice(format, g.of(boolean, 1), first(k), g.leaf(k))
		}
		return chooser(oneOf(g.generator, "coalesce", "nullif", "greatest", "least"), first(k), g.leaf(k))
	case k == text && g.oneIn(4):
		return concat(first(k), g.column(g.kind()))
	case k == text || g.oneIn(8):
		functions := kept(textFunctions, func(f textFunction) bool { return f.kind == k })
		// The manual does not say which spelling of a chosen number or time a text function sees.
		return oneOf(g.generator, functions...).of(oneOf(g.generator, first(text), g.column(g.kind()), g.column(g.kind())))
	}
	operand := g.kind()
	if k == number {
		switch {
		case operand.isTime():
			return datePart(oneOf(g.generator, "year", "month", "day", "hour"), first(operand))
		case g.oneIn(4):
			return oneOf(g.generator, abs(first(k)), round(first(k), g.IntN(3)))
		}
		return arithmetic(oneOf(g.generator, "+", "-", "*"), first(k), g.leaf(k))
	}
	switch {
	case g.oneIn(8):
		return oneOf(g.generator, isNull(first(operand)), not(isNull(first(operand))))
	case depth > 1 && g.oneIn(2):
		return connective(oneOf(g.generator, "and", "or", "or"), first(k), oneOf(g.generator, first(k), not(first(k))))
	}
	return comparison(oneOf(g.generator, "=", "<>", "<>", "<", "<=", ">", ">="), first(operand), g.leaf(operand))
}
