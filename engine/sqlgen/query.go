// Package sqlgen writes a run of operators as one SQL query, a CTE for each.
//
// A column has two readings in SQL: its cell, the text as read, and its value.
// Each is produced only when something asks for it. SQL relations have no order,
// so order travels as keys that the outermost SELECT sorts by. Users' names never
// become identifiers, which keeps qty and QTY apart.
package sqlgen

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Dialect is what differs between SQL engines.
type Dialect interface {
	// Text returns a string constant.
	Text(text string) string
	// TypeName returns the SQL type of values of t.
	TypeName(t rel.Type) string
	// Call writes a function or operator, given its arguments' SQL.
	Call(call rel.Call, args []string) (string, error)
	// Convert writes a change of type, given its argument's SQL.
	Convert(convert rel.Convert, arg string) string
	// Spell writes a value of type t as text in its shortest form.
	Spell(value string, t rel.Type) string
	// Aggregate writes agg over arg. ordinal rises in the rows' order; inOrder says that they also arrive so.
	Aggregate(agg rel.Agg, arg, ordinal string, inOrder bool) string
	// Window writes a window's column over arg, given what stands inside OVER before any frame.
	Window(column rel.WindowColumn, arg, over string) string
	// Ordinal returns one value that rises in the order of several keys.
	Ordinal(keys []OrderKey) string
}

// Target is where a query is going to run.
type Target struct {
	Dialect Dialect
	// IsLeaf reports whether the rows of input, which parent reads, come from outside the query.
	IsLeaf func(parent, input rel.Node) bool
	// Tally, if set, returns a condition that always holds and that counts, for a join, the rows where mark is not null.
	Tally func(join *rel.Join, counter Counter, mark string) string
}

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
	// Leaves holds the leaves whose own SQL columns are still there. The first gave the rows their places.
	Leaves []*Leaf
	// InOrder says that rows flow in their order as long as the first leaf is read by one thread.
	InOrder bool
}

// Column gives the SQL for a column's readings.
type Column struct {
	// Value is nil where the query itself is to parse the cell.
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
	// Sequential says that the query relies on one thread reading this leaf in order.
	Sequential bool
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

	target Target
	// spark is set if the query is a whole plan, with its sources and the operators that Go runs locally.
	spark *spark
	ctes  []*cte
	names int
	step  diag.Step
	err   error
}

type cte struct {
	name, comment string
	items         []string // may grow until the query is written
	from          string
}

// Compile turns root and the operators below it, down to the target's leaves, into a query.
// step is the label of the step that root is part of.
func Compile(root rel.Node, step diag.Step, target Target) (*Query, error) {
	q := &Query{target: target, step: step}
	q.Result = q.compile(root)
	return q, q.err
}

// SQL writes the query with the given select list. from returns what a leaf is read from.
// Every Cell and Value that the list needs has been asked for by now.
func (q *Query) SQL(items []string, sorted bool, from func(*Leaf) string) string {
	var ctes []string
	for _, leaf := range q.Leaves {
		ctes = append(ctes, fmt.Sprintf("%s AS (SELECT * FROM %s)", leaf.Name, from(leaf)))
	}
	for _, c := range q.ctes {
		ctes = append(ctes, fmt.Sprintf("%s%s AS (SELECT %s FROM %s)", c.comment, c.name, strings.Join(c.items, ", "), c.from))
	}
	sql := "WITH\n  " + strings.Join(ctes, ",\n  ") + "\nSELECT " + strings.Join(items, ", ") + " FROM " + q.Result.Name
	if sorted && len(q.Result.Order) > 0 {
		sql += " ORDER BY " + orderBy(q.Result.Order)
	}
	return sql
}

func orderBy(keys []OrderKey) string {
	terms := make([]string, len(keys))
	for i, key := range keys {
		terms[i] = key.SQL + " " + key.Direction()
	}
	return strings.Join(terms, ", ")
}

// Direction returns the words that follow the key in ORDER BY.
func (k OrderKey) Direction() string {
	if k.Descending {
		return "DESC NULLS LAST"
	}
	return "ASC NULLS LAST"
}

func (q *Query) fail(err error) {
	q.err = cmp.Or(q.err, diag.InStep(err, q.step))
}

func (q *Query) name(prefix string) string {
	q.names++
	return prefix + strconv.Itoa(q.names)
}

// with adds a CTE.
func (q *Query) with(from string, items ...string) *cte {
	c := &cte{name: q.name("t"), items: items, from: from}
	if !q.step.IsZero() && !slices.Contains(q.Steps, q.step) {
		q.Steps = append(q.Steps, q.step)
		// A label holds a file's name, so only its tamest characters go into a comment.
		c.comment = "-- " + strings.Map(func(r rune) rune { return max(r, ' ') }, strings.ReplaceAll(q.step.String(), `\`, "/")) + "\n  "
	}
	q.ctes = append(q.ctes, c)
	return c
}

// add appends an expression to a CTE's select list and returns its name.
func (q *Query) add(c *cte, sql string) string {
	name := q.name("c")
	c.items = append(c.items, sql+" AS "+name)
	return name
}

// over adds a CTE that passes all of in on, and returns it with its relation.
func (q *Query) over(in *Relation, clause string) (*cte, *Relation) {
	c := q.with(in.Name+clause, "*")
	out := *in
	out.Name = c.name
	return c, &out
}

func (q *Query) input(parent, node rel.Node) *Relation {
	if !q.target.IsLeaf(parent, node) {
		out := q.compile(node)
		out.Names = node.Schema().Names()
		return out
	}
	leaf := &Leaf{Node: node, Name: "in" + strconv.Itoa(len(q.Leaves)+1), Step: q.step}
	q.Leaves = append(q.Leaves, leaf)
	out := &Relation{Name: leaf.Name, Order: []OrderKey{{SQL: leaf.Ordinal()}}, Leaves: []*Leaf{leaf}, InOrder: true}
	for i := range node.Schema() {
		out.Columns = append(out.Columns, &Column{
			Leaf: leaf, Index: i,
			Cell:   once(func() string { leaf.Cells = append(leaf.Cells, i); return leaf.CellName(i) }),
			Value:  once(func() string { leaf.Values = append(leaf.Values, i); return leaf.ValueName(i) }),
			Quoted: once(func() string { leaf.Quoted = append(leaf.Quoted, i); return leaf.QuotedName(i) }),
		})
	}
	return out
}

// once returns a function that makes its SQL the first time that it is asked for.
func once(sql func() string) func() string {
	made := ""
	return func() string {
		if made == "" {
			made = sql()
		}
		return made
	}
}

// computed returns the column whose value has the given name.
func (q *Query) computed(name string, t rel.Type) *Column {
	return &Column{
		Value: func() string { return name },
		Cell:  func() string { return q.target.Dialect.Spell(name, t) },
	}
}

// carried returns the column for the cells of from, once they have been passed through an
// aggregate or a window under the given name. through does the same to the values.
func (q *Query) carried(name string, from *Column, through func(value string) string) *Column {
	column := &Column{Cell: func() string { return name }}
	if from.Value != nil {
		column.Value = once(func() string { return through(from.Value()) })
	}
	if from.Quoted != nil {
		column.Quoted = once(func() string { return through(from.Quoted()) })
	}
	return column
}

func (q *Query) ordinal(in *Relation) string {
	switch {
	case len(in.Order) == 0:
		return "0"
	case len(in.Order) == 1 && !in.Order[0].Descending:
		return in.Order[0].SQL
	}
	return q.target.Dialect.Ordinal(in.Order)
}
