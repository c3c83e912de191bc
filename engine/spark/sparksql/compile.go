// Package sparksql writes a whole plan as one query in Spark's SQL, or refuses it.
//
// No Go code runs on a cluster. So besides a dialect for package sqlgen, this has SQL for all that the local
// engine does in Go: reading sources, parsing cells, the operators that move cells, and writing outputs.
// The result has to be the same bytes, which the tests in e2e/spark check.
package sparksql

import (
	"slices"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/engine/web"
)

// Options is what a query for Spark depends on, besides its plan.
type Options struct {
	Zone       *time.Location
	SplitBytes int64
	// Use is what the consumer asks of every column. The guessed types that matter are checked.
	Use rel.Use
}

// Query is a whole plan, compiled for Spark. One call of Cells, Lines, Values or Witnesses finishes it and gives its text.
type Query struct {
	// Tables holds the sources that it reads.
	Tables []*Table
	// Uncounted holds the steps that may blank, cut or leave out something. A local run would count how often.
	Uncounted []diag.Step

	spark  *spark
	schema rel.Schema
}

// spark builds one query. It is that query's sqlgen.Dialect too, since it writes some calls with names of their own.
type spark struct {
	*sqlgen.Builder
	sqlgen.Standard
	Options
	uses      map[rel.Node][]rel.Use
	tables    []*Table
	uncounted []diag.Step

	// These let Query.Raised tell the errors that the query may raise apart.
	hints      []string
	openQuotes map[string][]*Delimited
}

// Compile turns a plan into one query, or refuses what would not mean the same there.
// step is the label of the step that the plan's root is part of.
func Compile(plan rel.Node, step diag.Step, options Options) (*Query, error) {
	s := &spark{Options: options, uses: rel.Uses(plan, options.Use), openQuotes: map[string][]*Delimited{}}
	s.Builder = sqlgen.NewBuilder(sqlgen.Target{Dialect: s, Operator: s.operator, Parse: s.parse}, step)
	s.Result = s.Input(nil, plan)
	return &Query{Tables: s.tables, Uncounted: s.uncounted, spark: s, schema: plan.Schema()}, s.Err()
}

// markUncounted records that the recipe lets the current step blank or leave out something.
func (s *spark) markUncounted() {
	if !slices.Contains(s.uncounted, s.Step) {
		s.uncounted = append(s.uncounted, s.Step)
	}
}

// operator writes the operators that the local engine runs in Go.
func (s *spark) operator(node rel.Node) *sqlgen.Relation {
	switch node := node.(type) {
	case *engine.Scan:
		return s.scan(node)
	case *rel.Typed:
		return s.typed(node)
	case *rel.Note:
		return s.Input(node, node.Input)
	case *rel.Sort:
		return s.sort(node)
	case *rel.Aggregate:
		return s.aggregate(node)
	case *rel.Window:
		return s.window(node)
	case *rel.Join:
		return s.join(node)
	case *rel.Unpivot:
		return s.unpivot(node)
	case *rel.Extract:
		return s.extract(node)
	case *rel.Union:
		return s.union(node)
	case *rel.Keyed:
		return s.keyed(node)
	case *rel.Limit:
		return s.limit(node)
	case *rel.Split:
		return s.split(node)
	case *rel.Cast:
		return s.cast(node)
	case *rel.Pivot:
		return s.pivot(node)
	case *rel.Assert:
		return s.assert(node)
	case *rel.Query:
		return s.refused(node, "its query is in DuckDB's SQL")
	case *web.Fetch:
		return s.refused(node, "a cluster makes no HTTP requests")
	case *rel.Parse:
		return s.refused(node, "only the local engine has the parse step")
	case *rel.Compare:
		return s.refused(node, "only the local engine has the compare step")
	case *rel.Edit:
		return s.refused(node, "only the local engine has the edit step")
	case *rel.Complete:
		return s.refused(node, "only the local engine has the complete step")
	case *rel.Sample:
		return s.refused(node, "Spark would draw other rows")
	case *rel.Transpose:
		return s.refused(node, "it turns all rows into one, which is no work for a cluster")
	case *rel.Recode:
		return s.recode(node)
	}
	return s.refused(node, "only the local engine has its operator (%s)", node)
}
