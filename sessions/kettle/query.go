package kettle

import (
	"fmt"
	"strings"
)

// This file holds what the translators that need a sql step share.

// query adds a sql step, which gives every value in its plain format.
func (s *step) query(sql string) {
	s.add("sql", "query", sql)
	for i := range s.columns {
		s.columns[i].raw = false
	}
}

func refs(columns []column, prefix string) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = prefix + c.ref()
	}
	return list
}

// clause returns some words and a list, or nothing if the list is empty.
func clause(words string, list []string) string {
	if len(list) == 0 {
		return ""
	}
	return words + " " + strings.Join(list, ", ")
}

// recompute replaces a column by a query, for an expression with a lambda, which no formula can hold.
func (s *step) recompute(c column, expression string) {
	s.query(fmt.Sprintf("select * replace (%s as %s) from input", expression, c.ref()))
}
