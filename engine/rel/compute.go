package rel

import (
	"fmt"
	"math/big"
	"slices"
	"strings"
)

// Computing is a node that evaluates expressions.
type Computing interface {
	Node
	// Exprs returns the expressions that the node evaluates over each input.
	Exprs() [][]Expr
}

// Field is a named expression.
type Field struct {
	Name string
	Expr Expr
}

// Refs returns a field that passes on each of the given columns.
func (s Schema) Refs(indexes []int) []Field {
	fields := make([]Field, len(indexes))
	for i, index := range indexes {
		fields[i] = Field{Name: s[index].Name, Expr: s.Ref(index)}
	}
	return fields
}

func fieldExprs(fields []Field) []Expr {
	exprs := make([]Expr, len(fields))
	for i, field := range fields {
		exprs[i] = field.Expr
	}
	return exprs
}

func fieldSchema(fields []Field) Schema {
	schema := make(Schema, len(fields))
	for i, field := range fields {
		schema[i] = Column{Name: field.Name, Type: field.Expr.Type()}
	}
	return schema
}

// passOrRead adds to needs what an output column asks of the input: a Ref hands its use on.
func passOrRead(needs []Use, expr Expr, use Use) {
	if ref, ok := expr.(Ref); ok {
		needs[ref.Index] |= use
	} else {
		Reads(needs, expr)
	}
}

// Project gives one column for each field.
type Project struct {
	Unary
	Fields []Field
	// Alike, if set, lets an engine work faster. It lists all computed fields, in sets that have one formula. In that each field
	// reads the input column at its own index, and those have one type. Every other field passes its own column on.
	Alike   [][]int
	columns Schema
}

// NewProject returns the projection of input onto fields.
func NewProject(input Node, fields []Field) *Project {
	return &Project{Unary: Over(input), Fields: fields, columns: fieldSchema(fields)}
}

// Schema implements Node.
func (p *Project) Schema() Schema { return p.columns }

// Exprs implements Computing.
func (p *Project) Exprs() [][]Expr { return [][]Expr{fieldExprs(p.Fields)} }

// OnlyPicks reports whether every field is a Ref, so that nothing is computed.
func (p *Project) OnlyPicks() bool {
	return !slices.ContainsFunc(p.Fields, func(f Field) bool { _, isRef := f.Expr.(Ref); return !isRef })
}

// Needs implements Node.
func (p *Project) Needs(out []Use) [][]Use {
	needs := p.unused()
	for i, field := range p.Fields {
		passOrRead(needs, field.Expr, out[i])
	}
	return [][]Use{needs}
}

// FanOut implements Rearranging.
func (p *Project) FanOut() int {
	if p.OnlyPicks() {
		return 1
	}
	return 0
}

// Over implements Rearranging.
func (p *Project) Over(input Node) Node { return NewProject(input, p.Fields) }

func (p *Project) String() string {
	if p.OnlyPicks() {
		return "pick"
	}
	return "compute"
}

// Filter keeps the rows for which Where is true.
type Filter struct {
	Unary
	Where Expr
}

// Exprs implements Computing.
func (f *Filter) Exprs() [][]Expr { return [][]Expr{{f.Where}} }

// Needs implements Node.
func (f *Filter) Needs(out []Use) [][]Use { return [][]Use{Reads(slices.Clone(out), f.Where)} }

func (*Filter) String() string { return "filter" }

// Sort orders rows. It is stable, and nulls come last in either direction unless a key says otherwise.
type Sort struct {
	Unary
	Keys []SortKey
	// Top, unless it is 0, is the number of leading rows that are read. Any of the others may be left out.
	Top int64
}

// SortKey is one key of an order.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
	Collation              Collation
}

// Collation is an order of text. The zero Collation is that of the code points, which also settles the ties of any other.
type Collation struct {
	// Language is a BCP 47 tag. With und, the order is the one that most languages share.
	Language string
	// Natural makes each run of digits count by its value.
	Natural bool
	// Months stands alone. It orders months such as Jan 2025 by the calendar, and any other text after them.
	Months bool
}

// Exprs implements Computing.
func (s *Sort) Exprs() [][]Expr {
	exprs := make([]Expr, len(s.Keys))
	for i, key := range s.Keys {
		exprs[i] = key.Expr
	}
	return [][]Expr{exprs}
}

// Needs implements Node.
func (s *Sort) Needs(out []Use) [][]Use { return [][]Use{Reads(slices.Clone(out), s.Exprs()[0]...)} }

func (s *Sort) String() string {
	if s.Top > 0 {
		return fmt.Sprintf("sort the top %d", s.Top)
	}
	return "sort"
}

// Op names an aggregate.
type Op string

// The aggregates. First and Last take a Ref and keep nulls. List takes JSON text,
// Concat and CountDistinct take text, and Count takes anything or nothing.
const (
	Count         Op = "count"
	CountDistinct Op = "count_distinct"
	Sum           Op = "sum"
	Mean          Op = "mean"
	Median        Op = "median"
	Percentile    Op = "percentile"
	Min           Op = "min"
	Max           Op = "max"
	Stddev        Op = "stddev"
	First         Op = "first"
	Last          Op = "last"
	Concat        Op = "concat"
	List          Op = "list"
)

// Agg is one aggregated column.
type Agg struct {
	Name      string
	Op        Op
	Arg       Expr
	Separator string   // for Concat
	At        *big.Rat // for Percentile, from 0 to 1
	Distinct  bool     // each value counts once, where it first appears
}

// Type returns the type of the aggregate's result.
func (a Agg) Type() Type {
	switch a.Op {
	case Count, CountDistinct:
		return Of(Integer)
	case Mean, Median, Percentile, Stddev:
		if a.Arg.Type().Kind != Duration {
			return Of(Float)
		}
	case Concat:
		return Of(Text)
	case List:
		return Of(JSON)
	case Sum:
		if kind := a.Arg.Type().Kind; kind != Float && kind != Duration {
			return Exact(a.Arg.Type().Scale)
		}
	case Min, Max:
		if column, ok := a.Arg.(Value); ok && column.T.Finer { // the cell is kept as it was read
			return column.T
		}
	case First, Last:
	}
	return a.Arg.Type()
}

// Aggregate gives one row for each group, in order of first appearance: its keys,
// then its aggregates. A Ref key groups by the cell as read. With no keys there is always one row.
type Aggregate struct {
	Unary
	Keys []Field
	Aggs []Agg
	// Survey says that the result only tells a step what its input is like, so rows that may be totals do no harm.
	Survey bool
}

// Schema implements Node.
func (a *Aggregate) Schema() Schema {
	schema := fieldSchema(a.Keys)
	for _, agg := range a.Aggs {
		schema = append(schema, Column{Name: agg.Name, Type: agg.Type()})
	}
	return schema
}

// Exprs implements Computing.
func (a *Aggregate) Exprs() [][]Expr {
	exprs := fieldExprs(a.Keys)
	for _, agg := range a.Aggs {
		exprs = append(exprs, agg.Arg)
	}
	return [][]Expr{exprs}
}

// Needs implements Node.
func (a *Aggregate) Needs(out []Use) [][]Use {
	needs := a.unused()
	for i, expr := range a.Exprs()[0] {
		passOrRead(needs, expr, out[i]|UseCell)
	}
	return [][]Use{needs}
}

func (a *Aggregate) String() string {
	return strings.TrimSuffix("group by "+strings.Join(fieldSchema(a.Keys).Names(), ", "), " by ")
}
