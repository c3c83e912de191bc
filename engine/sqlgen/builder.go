package sqlgen

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Target is where a query is going to run. Only Dialect is required.
type Target struct {
	Dialect Dialect
	// IsLeaf reports whether the rows of input, which parent reads, come from outside the query. By default none do.
	IsLeaf func(parent, input rel.Node) bool

	// Operator writes a node that is no leaf and is neither a projection nor a filter.
	Operator func(node rel.Node) *Relation
	// Parse writes the value of a cell, for the columns to which Operator gave no Value.
	Parse func(cell string, column rel.Column) string
}

// Builder adds CTEs to a query. It keeps the first error and goes on, so its methods return none.
type Builder struct {
	Query
	// Step is the step whose operators are being written. Comments and errors name it.
	Step diag.Step

	target    Target
	names     int
	variables map[int][]string // by the ID of their rel.Let
	err       error
}

// NewBuilder returns the builder of an empty query.
func NewBuilder(target Target, step diag.Step) *Builder {
	return &Builder{target: target, Step: step, variables: map[int][]string{}}
}

// Compile turns root and the operators below it, down to the target's leaves, into a query.
// step is the label of the step that root is part of.
func Compile(root rel.Node, step diag.Step, target Target) (*Query, error) {
	b := NewBuilder(target, step)
	b.Result = b.compile(root)
	return &b.Query, b.err
}

// Err returns the first error that was passed to Fail.
func (b *Builder) Err() error { return b.err }

// Fail records an error of the current step.
func (b *Builder) Fail(err error) {
	b.err = cmp.Or(b.err, diag.InStep(err, b.Step))
}

// NewName returns an identifier that the query does not use yet.
func (b *Builder) NewName(prefix string) string {
	b.names++
	return prefix + strconv.Itoa(b.names)
}

// With adds a CTE.
func (b *Builder) With(from string, items ...string) *CTE {
	c := &CTE{Name: b.NewName("t"), Items: items, from: from}
	if !b.Step.IsZero() && !slices.Contains(b.Steps, b.Step) {
		b.Steps = append(b.Steps, b.Step)
		// The label holds a file's name. A line break in that would end the comment, and a backslash could prolong it.
		label := strings.ReplaceAll(b.Step.String(), `\`, "/")
		c.comment = "-- " + strings.Map(func(r rune) rune { return max(r, ' ') }, label) + "\n  "
	}
	b.ctes = append(b.ctes, c)
	return c
}

// Add appends an expression to a CTE's select list and returns its name.
func (b *Builder) Add(c *CTE, sql string) string {
	name := b.NewName("c")
	c.Items = append(c.Items, sql+" AS "+name)
	return name
}

// Over adds a CTE that selects all columns of in, followed by a clause such as WHERE. It returns the CTE and its relation.
func (b *Builder) Over(in *Relation, clause string) (*CTE, *Relation) {
	c := b.With(in.Name+clause, "*")
	out := *in
	out.Name = c.Name
	return c, &out
}

// Input returns the rows of node, which parent reads, as a leaf or by writing its operators.
func (b *Builder) Input(parent, node rel.Node) *Relation {
	if b.target.IsLeaf == nil || !b.target.IsLeaf(parent, node) {
		out := b.compile(node)
		out.Names = node.Schema().Names()
		return out
	}
	leaf := &Leaf{Node: node, Name: "in" + strconv.Itoa(len(b.Leaves)+1), Step: b.Step}
	b.Leaves = append(b.Leaves, leaf)
	out := &Relation{Name: leaf.Name}
	for i := range node.Schema() {
		out.Columns = append(out.Columns, &Column{
			Leaf: leaf, Index: i,
			Cell:   sync.OnceValue(func() string { leaf.Cells = append(leaf.Cells, i); return leaf.CellName(i) }),
			Value:  sync.OnceValue(func() string { leaf.Values = append(leaf.Values, i); return leaf.ValueName(i) }),
			Quoted: sync.OnceValue(func() string { leaf.Quoted = append(leaf.Quoted, i); return leaf.QuotedName(i) }),
		})
	}
	return out
}

// Computed returns the column whose value has the given name.
func (b *Builder) Computed(name string, t rel.Type) *Column {
	return &Column{
		Value: func() string { return name },
		Cell:  func() string { return b.format(name, t) },
	}
}

// chosen returns the column for e over in, whose readings are added to c.
func (b *Builder) chosen(e rel.Chosen, c *CTE, in *Relation) *Column {
	cell := b.Add(c, b.Expr(e.Cell, in))
	column := &Column{Cell: func() string { return cell }}
	if b.target.Parse == nil {
		column.Value = sync.OnceValue(func() string { return b.Add(c, b.Expr(e.Value, in)) })
	}
	return column
}
