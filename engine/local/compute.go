package local

import (
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// A run of computing operators is one query. If it only filters and derives, it is
// run once for each batch (perBatch); otherwise once over all rows (wholeQuery).

type crossing struct {
	run
	node  rel.Node
	query *sqlgen.Query
	joins []*countedJoin
}

func (r run) compute(node rel.Node) (engine.Stream, error) {
	c, err := r.compile(node)
	if err != nil {
		return engine.Stream{}, err
	}
	if c.query.Result.InOrder {
		return c.perBatch()
	}
	rows, err := c.wholeQuery()
	return rows.AfterFinish(c.warnOfSpellings), err
}

func (r run) compile(node rel.Node) (*crossing, error) {
	c := &crossing{run: r, node: node}
	var err error
	c.query, err = sqlgen.Compile(node, r.Log.Step(), sqlgen.Target{
		Dialect: sqlgen.DuckDB{Zone: r.Zone}, IsLeaf: func(parent, input rel.Node) bool {
			join, ok := input.(*rel.Join)
			return ok && r.looksUp(join) || r.engine.isLeaf(parent, input)
		}, Tally: c.tally,
	})
	return c, err
}

// isLeaf reports whether input is worked out apart from the query that holds parent.
func (e *Engine) isLeaf(parent, input rel.Node) bool {
	if !e.fusable(input) {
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
	// Feeding rows in order costs far less than an aggregate that sorts each group.
	aggregate, ok := parent.(*rel.Aggregate)
	return hasInvalid || ok && slices.ContainsFunc(aggregate.Aggs, rel.Agg.Sequential) && e.reorders(input)
}

func (e *Engine) fusable(node rel.Node) bool {
	if e.Materialized(node) != nil {
		return false
	}
	if step, ok := node.(*rel.Step); ok {
		return e.fusable(step.Input)
	}
	_, ok := node.(rel.Computing)
	return ok
}

// reorders reports whether the query for node would give rows out of order.
func (e *Engine) reorders(node rel.Node) bool {
	switch node.(type) {
	case *rel.Step, *rel.Project, *rel.Filter:
		input := node.Inputs()[0]
		return !e.isLeaf(node, input) && e.reorders(input)
	}
	return true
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
func (c *crossing) blame(err error) error { return diag.InStep(err, c.query.Steps...) }

type countedJoin struct {
	*rel.Join
	tallies [sqlgen.Counters]duck.Tally
}

func (c *crossing) tally(join *rel.Join, counter sqlgen.Counter, mark string) string {
	if counter == sqlgen.LeftRows {
		c.joins = append(c.joins, &countedJoin{Join: join})
	}
	return c.joins[len(c.joins)-1].tallies[counter].Open(mark)
}

func (c *crossing) reportJoins() error {
	for _, join := range c.joins {
		var counts rel.JoinCounts
		counts.LeftRows, _ = join.tallies[sqlgen.LeftRows].Result()
		paired, _ := join.tallies[sqlgen.PairedRows].Result()
		counts.Unmatched, counts.Strays = join.tallies[sqlgen.StrayedRows].Result()
		counts.Repeated = paired - counts.LeftRows
		log := c.Log.For(stepOf(c.node, join.Join, c.Log.Step()))
		for _, note := range join.Report(counts) {
			log.Add(0, diag.Notef("%s", note))
		}
	}
	return nil
}

// stepOf returns the label of the step that holds node, given that of root, or nothing if root does not lead to node.
func stepOf(root, node rel.Node, label diag.Step) diag.Step {
	if root == node {
		return label
	}
	if step, ok := root.(*rel.Step); ok {
		label = step.Label
	}
	for _, input := range root.Inputs() {
		if found := stepOf(input, node, label); !found.IsZero() {
			return found
		}
	}
	return diag.Step{}
}

func (c *crossing) closeTallies() {
	for _, join := range c.joins {
		for i := range join.tallies {
			join.tallies[i].Close()
		}
	}
}
