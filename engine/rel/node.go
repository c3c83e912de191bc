package rel

import (
	"fmt"
	"reflect"
	"slices"

	"decant/engine/diag"
)

// Node is an operator in a plan. Nodes are pointers and never change once built,
// so a node's identity stands for its rows. Every relation has an order.
type Node interface {
	Schema() Schema
	Inputs() []Node
	// Needs returns what the node asks of each input's columns, given what is asked of its own.
	Needs(out []Use) [][]Use
	// String names the operator for an explanation of the plan.
	fmt.Stringer
}

// Rearranging is a node with one input that may do no more than move cells, each input row giving the same number of rows.
// Any range of its rows can then be made from a range of its input's.
type Rearranging interface {
	Node
	// FanOut returns the number of rows for each input row, or 0 if this node does more than rearrange.
	FanOut() int
	// Over returns what gives the node's rows from another input with the same columns.
	Over(input Node) Node
}

// Use is what a consumer asks of a column.
type Use uint8

// The uses. A column with none may be left out of a batch.
const (
	UseCell Use = 1 << iota // its cells are read
	useKind
	UseType = UseCell | useKind // its cells are read, and the outcome depends on its type
)

// Typed reports whether the outcome depends on the column's type.
func (u Use) Typed() bool { return u&useKind != 0 }

// Uses returns what is asked of every column of every node, given what is asked of all the root's.
func Uses(root Node, use Use) map[Node][]Use { return UsesOf(root, UseAll(root.Schema(), use)) }

// UsesOf is Uses, given what is asked of each of the root's columns.
func UsesOf(root Node, asked []Use) map[Node][]Use {
	all := map[Node][]Use{}
	var ask func(Node, []Use)
	ask = func(node Node, uses []Use) {
		known, seen := all[node]
		for i := range known {
			uses[i] |= known[i]
		}
		all[node] = uses
		if seen && slices.Equal(known, uses) {
			return
		}
		for i, needs := range node.Needs(uses) {
			ask(node.Inputs()[i], needs)
		}
	}
	ask(root, asked)
	return all
}

// UseAll returns the same use for every column of a schema.
func UseAll(schema Schema, use Use) []Use {
	uses := make([]Use, len(schema))
	for i := range uses {
		uses[i] = use
	}
	return uses
}

// Reads adds to uses what evaluating the expressions asks of their columns.
func Reads(uses []Use, exprs ...Expr) []Use {
	for _, expr := range exprs {
		Walk(expr, func(e Expr) {
			switch e := e.(type) {
			case Ref:
				uses[e.Index] |= UseCell
			case Quoted:
				uses[e.Index] |= UseCell
			case Cell:
				uses[e.Index] |= UseCell
				if e.ByType {
					uses[e.Index] |= UseType
				}
			case Value:
				uses[e.Index] |= UseType
			}
		})
	}
	return uses
}

// Unary is the part that operators with one input share. On its own it passes every column through.
type Unary struct {
	Input Node
}

// Over returns the Unary of an input.
func Over(input Node) Unary { return Unary{Input: input} }

// Schema implements Node.
func (u *Unary) Schema() Schema { return u.Input.Schema() }

// Inputs implements Node.
func (u *Unary) Inputs() []Node { return []Node{u.Input} }

// Needs implements Node.
func (u *Unary) Needs(out []Use) [][]Use { return [][]Use{slices.Clone(out)} }

func (u *Unary) unary() *Unary { return u }

// unused returns a use of nothing for each input column.
func (u *Unary) unused() []Use { return make([]Use, len(u.Input.Schema())) }

// Step marks the end of a recipe's step, so that the notes and errors of the
// nodes below it can name the step. It changes no row.
type Step struct {
	Unary
	Label   diag.Step
	columns Schema
}

// NewStep marks input as the end of a step.
func NewStep(input Node, label diag.Step) *Step {
	return &Step{Unary: Over(input), Label: label, columns: input.Schema()}
}

// Schema implements Node.
func (s *Step) Schema() Schema { return s.columns }

// FanOut implements Rearranging.
func (*Step) FanOut() int { return 1 }

// Over implements Rearranging.
func (*Step) Over(input Node) Node { return input }

func (s *Step) String() string { return s.Label.String() }

// Typed gives its input's columns their types. It changes no row.
type Typed struct {
	Unary
	Columns Schema
	// Guessed marks the types that were found in the first rows only. An engine
	// checks every cell of such a column if the outcome depends on its type.
	Guessed []bool
	// Pinned marks the columns whose kind the recipe states, and Found those whose kind comes from their cells.
	Pinned, Found []bool
	// Presumed lists the columns that are read with a decimal point only for want of any sign of a comma.
	Presumed []int
}

// Checked returns the guessed columns whose type the outcome depends on, given what is asked of each.
func (t *Typed) Checked(uses []Use) (columns []int) {
	for i, guessed := range t.Guessed {
		if guessed && uses[i].Typed() {
			columns = append(columns, i)
		}
	}
	return columns
}

// Schema implements Node.
func (t *Typed) Schema() Schema { return t.Columns }

// FanOut implements Rearranging.
func (*Typed) FanOut() int { return 1 }

// Over implements Rearranging. The other input's guesses are not checked.
func (*Typed) Over(input Node) Node { return input }

func (*Typed) String() string { return "type" }

// WithInputs returns a copy of a node that reads other inputs, which have the same columns as its own.
func WithInputs(node Node, inputs ...Node) Node {
	fresh := reflect.New(reflect.TypeOf(node).Elem())
	fresh.Elem().Set(reflect.ValueOf(node).Elem())
	switch copied := fresh.Interface().(type) {
	case *Join:
		copied.Left, copied.Right = inputs[0], inputs[1]
	case *Compare:
		copied.New, copied.Old = inputs[0], inputs[1]
	case *Union:
		copied.Parts = inputs
	case *Query:
		copied.Tables = slices.Clone(copied.Tables)
		for i, input := range inputs {
			copied.Tables[i].Rows = input
		}
	case interface{ unary() *Unary }:
		copied.unary().Input = inputs[0]
	default:
		panic(fmt.Sprintf("rel: %T has no inputs to replace", node))
	}
	return fresh.Interface().(Node)
}

// Holds reports whether a plan has an operator of type N.
func Holds[N Node](root Node) bool {
	_, is := root.(N)
	return is || slices.ContainsFunc(root.Inputs(), Holds[N])
}

// withCells returns uses in which the cells of every column are read too.
func withCells(uses []Use) []Use {
	uses = slices.Clone(uses)
	for i := range uses {
		uses[i] |= UseCell
	}
	return uses
}
