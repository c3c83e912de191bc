package kettle

import (
	"fmt"

	"decant/engine/formula"
)

// column is a field as Kettle sees it.
type column struct {
	name string
	format
	raw         bool // Its cells are as they were read, so one value may be written in several ways.
	ignoresCase bool // A sort has made it compare without regard to case.
	sortRank    int  // It counts from 1 among the keys that the rows are sorted by, and is 0 for other columns.
	nan         bool // Null stands for Kettle's NaN.
	scaffold    bool // It is there only because a recipe's rows need a column.
}

// ref returns how a formula names the column.
func (c column) ref() string { return formula.Name(c.name) }

// missing returns the condition that the column is null to Kettle, as empty text is.
func (c column) missing() string {
	if c.kind.mayBeText() {
		return "concat(" + c.ref() + ") = ''"
	}
	return c.ref() + " is null"
}

// emptyAsNull returns the formula for a column's cells with null for empty text, which Kettle mostly takes as the same.
func emptyAsNull(c column) string {
	switch c.kind {
	case text:
		return "nullif(" + c.ref() + ", '')"
	case unknown:
		return fmt.Sprintf("if(concat(%s) = '', null, %[1]s)", c.ref())
	}
	return c.ref()
}

func names(columns []column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return list
}

// asKey returns the formula whose text is the same for two cells just when Kettle takes them as equal.
func asKey(c column) string {
	switch {
	case c.ignoresCase:
		return "lower(" + c.ref() + ")"
	case c.kind.isNumber() && c.raw:
		return c.ref() + " + 0"
	case c.kind == date:
		return "cast(" + c.ref() + " as timestamp)"
	}
	return c.ref()
}

// matchCase makes columns compare with regard to case, as the keys of Kettle's hash tables do however the rows were sorted.
func matchCase(columns []column) {
	for i := range columns {
		columns[i].ignoresCase = false
	}
}
