package layout

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file tells values that name columns, such as a run of years, from a row of data.

// isSeries reports whether a row's values are years, dates or steps such as 1, 2, 3, unlike those of the next row.
func (f *finder) isSeries(row int) bool {
	columns := f.valueColumns(row)
	if len(columns) == 0 {
		return false
	}
	all := func(row int, want class) bool {
		return !slices.ContainsFunc(columns, func(column int) bool { return f.class(row, column) != want })
	}
	switch own := f.class(row, columns[0]); {
	case own == year && all(row, own):
		return (len(columns) > 1 || columns[0] > 0) && (f.differsBelow(row, columns) || f.areYearsAboveNumbers(row, columns))
	case own == date && len(columns) > 1 && all(row, own):
		return f.differsBelow(row, columns)
	case (own == date || own == other) && all(row, own):
		return columns[len(columns)-1] > 0 && row+1 < len(f.rows) && all(row+1, numeric) && f.differsBelow(row, columns)
	case own == numeric:
		start, step, ok := f.progression(row, columns)
		_, _, again := f.progression(row+1, columns)
		startsAlike := row+1 < len(f.rows) && f.rows[row+1].cell(columns[0]) == f.rows[row].cell(columns[0])
		return ok && !startsAlike && (!again || step == 1 && start <= 1) || f.risesAboveFractions(row, columns)
	}
	return false
}

func (f *finder) valueColumns(row int) []int {
	var columns []int
	for column, class := range f.classesOf(row) {
		if class.isValue() {
			columns = append(columns, column)
		}
	}
	return columns
}

// risesByChance reports whether a series may as well be data, as 10, 20, 30 may. Years and dates name columns, and 1, 2, 3 numbers them.
func (f *finder) risesByChance(row int) bool {
	columns := f.valueColumns(row)
	start, step, _ := f.progression(row, columns)
	return f.class(row, columns[0]) == numeric && (start > 1 || step != 1)
}

// lookBelow is how many rows show what stands below another.
const lookBelow = 40

// differsBelow reports whether the next rows that have text in some columns have another kind there than a row has.
func (f *finder) differsBelow(row int, columns []int) bool {
	own, compared := f.class(row, columns[0]), 0
	for at := row + 1; at < min(row+lookBelow, len(f.rows)) && compared < 3; at++ {
		isFilled := func(column int) bool { return f.class(at, column) != empty }
		differs := func(column int) bool {
			mayBeYear := own == year && len(columns) == 1 && len(f.rows[at].cell(column)) == len("2025")
			return isFilled(column) && f.class(at, column) != own && !mayBeYear
		}
		if slices.ContainsFunc(columns, differs) {
			compared++
		} else if slices.ContainsFunc(columns, isFilled) {
			return false
		}
	}
	return true
}

// areYearsAboveNumbers reports whether a row has several years running, below which some number is no year.
func (f *finder) areYearsAboveNumbers(row int, columns []int) bool {
	for i, column := range columns {
		if number(f.rows[row].cell(column)) != number(f.rows[row].cell(columns[0]))+i {
			return false
		}
	}
	for at := row + 1; at < min(row+lookBelow, len(f.rows)) && len(columns) > 1; at++ {
		if !slices.ContainsFunc(columns, func(column int) bool { return f.class(at, column) != numeric }) {
			return true
		}
	}
	return false
}

// risesAboveFractions reports whether a label is followed by rising whole numbers, below which the next rows have fractions only.
func (f *finder) risesAboveFractions(row int, columns []int) bool {
	if len(columns) < 3 || f.class(row, 0) != word || row+2 >= len(f.rows) {
		return false
	}
	for i, column := range columns {
		hasFraction := func(below Row) bool { return strings.Contains(below.cell(column), ".") }
		if i > 0 && number(f.rows[row].cell(column)) <= number(f.rows[row].cell(columns[i-1])) ||
			!hasFraction(f.rows[row+1]) || !hasFraction(f.rows[row+2]) {
			return false
		}
	}
	return true
}

// progression reports whether at least three of a row's cells rise in equal steps.
func (f *finder) progression(row int, columns []int) (start, step float64, ok bool) {
	if len(columns) < 3 || row >= len(f.rows) {
		return 0, 0, false
	}
	for i, column := range columns {
		value, err := strconv.ParseFloat(f.rows[row].cell(column), 64)
		switch {
		case err != nil, i > 1 && math.Abs(value-start-float64(i)*step) > step/1e6:
			return 0, 0, false
		case i == 0:
			start = value
		case i == 1:
			step = value - start
		}
	}
	return start, step, step > 0
}
