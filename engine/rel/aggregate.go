package rel

import (
	"math/big"
	"strings"
)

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
