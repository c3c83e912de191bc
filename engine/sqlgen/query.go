// Package sqlgen writes a run of operators as one SQL query, a CTE for each.
//
// A column has two readings in SQL: its cell, the text as read, and its value.
// Each is produced only when something asks for it. SQL relations have no order,
// so order travels as keys that the outermost SELECT sorts by. Users' names never
// become identifiers, which keeps qty and QTY apart.
package sqlgen

import (
	"fmt"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// OrderKey is one key of a relation's order. Nulls come last.
type OrderKey struct {
	SQL        string
	Descending bool
}

// Relation is a CTE and how to read it.
type Relation struct {
	Name    string
	Columns []*Column
	// Names holds the columns' names, for messages.
	Names []string
	Order []OrderKey
}

// Column gives the SQL for a column's readings.
type Column struct {
	// Value is nil if the value has to be parsed from the cell, by Target.Parse. That of a Zoned column is the instant.
	Cell, Value func() string
	// Quoted, if set, is true for a cell that was a JSON string, false for other JSON, and null for the rest.
	Quoted func() string
	// Leaf is set while the column is still column Index of that leaf, untouched.
	Leaf  *Leaf
	Index int
}

// Leaf is a relation that the query reads from outside. Its SQL columns are its
// Ordinal and the cells and values that were asked for.
type Leaf struct {
	Node                  rel.Node
	Name                  string
	Step                  diag.Step // the one that reads it
	Cells, Values, Quoted []int     // the columns asked for
}

// Ordinal names the column that numbers the leaf's rows.
func (l *Leaf) Ordinal() string { return l.Name + "_row" }

// CellName names the column that holds the cells of column i.
func (l *Leaf) CellName(i int) string { return l.Name + "_cell" + strconv.Itoa(i) }

// ValueName names the column that holds the values of column i.
func (l *Leaf) ValueName(i int) string { return l.Name + "_value" + strconv.Itoa(i) }

// QuotedName names the column that holds Column.Quoted of column i.
func (l *Leaf) QuotedName(i int) string { return l.Name + "_quoted" + strconv.Itoa(i) }

// Query is a compiled run of operators.
type Query struct {
	Leaves []*Leaf
	// Steps holds the labels of the steps that compute something in the query.
	Steps  []diag.Step
	Result *Relation

	ctes []*CTE
}

// CTE is one SELECT of a query's WITH clause.
type CTE struct {
	Name string
	// Items is the select list. It may grow until the query is written.
	Items []string

	comment, from string
}

// SQL writes the query with the given select list. from returns what a leaf is read from.
// The caller has to ask for every Cell and Value that it needs first, since that may add to a CTE.
func (q *Query) SQL(items []string, sorted bool, from func(*Leaf) string) string {
	var ctes []string
	for _, leaf := range q.Leaves {
		ctes = append(ctes, fmt.Sprintf("%s AS (SELECT * FROM %s)", leaf.Name, from(leaf)))
	}
	for _, c := range q.ctes {
		ctes = append(ctes, fmt.Sprintf("%s%s AS (SELECT %s FROM %s)", c.comment, c.Name, strings.Join(c.Items, ", "), c.from))
	}
	sql := "WITH\n  " + strings.Join(ctes, ",\n  ") + "\nSELECT " + strings.Join(items, ", ") + " FROM " + q.Result.Name
	if sorted && len(q.Result.Order) > 0 {
		sql += " ORDER BY " + OrderBy(q.Result.Order)
	}
	return sql
}

// OrderBy writes the terms of an ORDER BY clause.
func OrderBy(keys []OrderKey) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = key.SQL + " ASC NULLS LAST"
		if key.Descending {
			terms[i] = key.SQL + " DESC NULLS LAST"
		}
	}
	return strings.Join(terms, ", ")
}
