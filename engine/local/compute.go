package local

import (
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// fusedQuery is some consecutive filters and formulas, compiled into one query.
type fusedQuery struct {
	run
	node  rel.Node
	query *sqlgen.Query
}

func (r run) compute(node rel.Node) (engine.Stream, error) {
	c, err := r.compile(node)
	if err != nil {
		return engine.Stream{}, err
	}
	r.warnOfNanoseconds(c.query.Leaves[0].Node.Schema(), c.query.Leaves[0].Values)
	if isStacked(node) {
		return r.stacked(node.(*rel.Project))
	}
	return c.perBatch()
}

func isStacked(node rel.Node) bool {
	project, ok := node.(*rel.Project)
	return ok && project.Alike != nil
}

// warnOfNanoseconds tells of the columns, among those that a formula reads as values, whose times it cannot hold whole.
func (r run) warnOfNanoseconds(schema rel.Schema, read []int) {
	for _, column := range schema.Pick(read) {
		if column.Type.Finer {
			r.Log.Add(0, diag.Warnf("column %q has digits beyond the microsecond, which a formula leaves out", column.Name).
				Hintf("cast it to timestamp to drop them, or state it as text"))
		}
	}
}

func (r run) compile(node rel.Node) (*fusedQuery, error) {
	query, err := sqlgen.Compile(node, r.Log.Step(), sqlgen.Target{Dialect: sqlgen.DuckDB{Zone: r.Zone}, IsLeaf: r.isLeaf})
	return &fusedQuery{run: r, node: node, query: query}, err
}

// isLeaf reports whether input is worked out apart from the query that holds parent.
func (r run) isLeaf(parent, input rel.Node) bool {
	if !r.fusable(input) || isStacked(parent) {
		return true
	}
	computing, ok := parent.(rel.Computing)
	if !ok {
		return false
	}
	// Cells are parsed on their way in. An invalid value must not stop the run if an earlier
	// operator would have removed its row, so such a column is parsed only where it is read.
	hasInvalid := false
	for _, expr := range slices.Concat(computing.Exprs()...) {
		rel.Walk(expr, func(e rel.Expr) {
			value, isValue := e.(rel.Value)
			hasInvalid = hasInvalid || isValue && value.T.HasInvalid
		})
	}
	return hasInvalid
}

func (r run) fusable(node rel.Node) bool {
	if r.Holds(node) {
		return false
	}
	switch node := node.(type) {
	case *rel.Step:
		return !r.Counts && r.fusable(node.Input) // rows can be counted only between queries
	case *rel.Project:
		return !callsScalars(node) && !isStacked(node)
	case *rel.Filter:
		return true
	}
	return false
}

// feedColumns returns what the query has asked of a leaf.
func feedColumns(leaf *sqlgen.Leaf) []duck.FeedColumn {
	schema := leaf.Node.Schema()
	columns := []duck.FeedColumn{{Name: leaf.Ordinal(), Reading: duck.Ordinal}}
	for _, i := range leaf.Cells {
		columns = append(columns, duck.FeedColumn{Name: leaf.CellName(i), Reading: duck.Cell, Index: i})
	}
	for _, i := range leaf.Values {
		columns = append(columns, duck.FeedColumn{
			Name: leaf.ValueName(i), Reading: duck.Value, Index: i, Column: schema[i], Instants: schema[i].Type.Zoned,
		})
	}
	boolean := rel.Column{Type: rel.Of(rel.Boolean)}
	for _, i := range leaf.Quoted {
		columns = append(columns, duck.FeedColumn{Name: leaf.QuotedName(i), Reading: duck.Quoted, Index: i, Column: boolean})
	}
	return columns
}

// text returns a column's cells for a select list. The cast settles the type of a bare NULL.
func text(column *sqlgen.Column) string { return "CAST(" + column.Cell() + " AS VARCHAR)" }

// blame leads an error of DuckDB's with the steps that it may have come from.
func (c *fusedQuery) blame(err error) error { return diag.InStep(err, c.query.Steps...) }
