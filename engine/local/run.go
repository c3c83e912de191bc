package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/optimise"
	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/engine/web"
)

// run is one pass over a plan. Each operator has its own copy.
type run struct {
	engine.Pass
	engine *Engine
	ctx    context.Context
	uses   map[rel.Node][]rel.Use
	reread map[rel.Node]bool
	// positions says that an operator further on may need to tell where a row was read.
	positions bool
	// limited says that a limit further on may need only the rows above a fault, so those are passed on first.
	limited bool
	// addsUp says that the plan works something out from several rows, so it is wrong if one of them is no data.
	addsUp bool
}

// errFound ends a search through rows early. It never leaves the operator that searches.
var errFound = errors.New("what was looked for is found")

// open returns the rows of a node. Each kind of node has its operator here.
func (r run) open(node rel.Node) (engine.Stream, error) {
	if stored := r.engine.Materialized(node); stored != nil {
		r.Log.Include(stored.Log)
		return r.settled(r.Bound(stored.Rows())), nil
	}
	switch node := node.(type) {
	case *engine.Scan:
		r.Retain = r.Retain || r.reread[node]
		r.Log = r.Log.For(diag.Step{}) // a source's notes belong to no step
		rows, err := node.Rows(r.ctx, r.Pass, r.uses[node])
		return r.settled(r.counted(rows, err, node.Source.String())), err
	case *rel.Step:
		r.Log = r.Log.For(node.Label)
		rows, err := r.open(node.Input)
		return r.counted(rows, err, ""), err
	case *rel.Project:
		if indexes := r.picked(node); indexes != nil {
			return r.pick(node.Input, indexes)
		}
		if callsScalars(node) {
			return r.scalars(node)
		}
		return r.compute(node)
	case *rel.Filter:
		return r.compute(node)
	case *optimise.Match:
		return r.match(node)
	case *rel.Aggregate:
		return r.group(node)
	case *rel.Join:
		return r.join(node)
	case *rel.Compare:
		return r.compare(node)
	case *rel.Sort:
		return r.sort(node)
	case *rel.Window:
		return r.window(node)
	case *rel.Assert:
		return r.assert(node)
	case *rel.Cast:
		return r.cast(node)
	case *rel.Edit:
		return r.edit(node)
	case *rel.Complete:
		return r.complete(node)
	case *rel.Extract:
		return r.extract(node)
	case *web.Fetch:
		return r.fetch(node)
	case *rel.Keyed:
		return r.keyed(node)
	case *rel.Limit:
		return r.limit(node)
	case *rel.Note:
		return r.note(node)
	case *rel.Parse:
		return r.parse(node)
	case *rel.Pivot:
		return r.pivot(node)
	case *rel.Query:
		return r.query(node)
	case *rel.Recode:
		return r.recode(node)
	case *rel.Sample:
		return r.sample(node)
	case *rel.Split:
		return r.split(node)
	case *rel.Transpose:
		return r.transpose(node)
	case *rel.Typed:
		return r.typed(node)
	case *rel.Union:
		return r.union(node)
	case *rel.Unpivot:
		return r.unpivot(node)
	case *numbered:
		return r.number(node)
	case *spread:
		return r.spread(node)
	}
	return engine.Stream{}, fmt.Errorf("the local engine has no operator for %T", node)
}

// reread returns the nodes that one pass may read more than once: those that stand
// in the plan twice, and the right side of a join, which warnOfSpellings may read again.
func reread(plan rel.Node) map[rel.Node]bool {
	again := map[rel.Node]bool{}
	var visit func(node rel.Node, twice bool)
	visit = func(node rel.Node, twice bool) {
		known, seen := again[node]
		if known {
			return
		}
		again[node] = twice || seen
		_, isJoin := node.(*rel.Join)
		for i, input := range node.Inputs() {
			visit(input, again[node] || isJoin && i == 1)
		}
	}
	visit(plan, false)
	return again
}

// including returns r for opening a plan that an operator has made over its own inputs.
func (r run) including(plan rel.Node) run {
	uses := rel.Uses(plan, rel.UseCell)
	maps.Copy(uses, r.uses)
	r.uses = uses
	return r
}

// Holds implements optimise.Backend.
func (r run) Holds(node rel.Node) bool { return r.engine.Materialized(node) != nil }

// IsHead implements optimise.Backend.
func (r run) IsHead() bool { return r.Head }

// isPartial reports whether the pass has left out the later rows of some source. It is known once the input has been read.
func (r run) isPartial() bool { return r.Head && r.Log.Partial() }

// Evaluate implements optimise.Backend. An error is left for the rows to meet.
func (r run) Evaluate(constant rel.Expr) (cell string, ok bool) {
	sql, err := sqlgen.Constant(constant, sqlgen.DuckDB{Zone: r.Zone})
	if err != nil {
		return "", false
	}
	conn, err := r.engine.Connect()
	if err != nil {
		return "", false
	}
	defer conn.Close()
	rows, err := conn.Strings(r.ctx, sql)
	if err != nil {
		return "", false
	}
	return rows[0][0], rows[0][0] != ""
}

// withPositions returns r for opening an input whose rows this operator's errors and notes may point at.
func (r run) withPositions() run {
	r.positions = true
	return r
}

// counted counts the rows of the named source, or else of the step at hand, if they could be opened and the pass asks for that.
func (r run) counted(rows engine.Stream, opening error, source string) engine.Stream {
	if opening != nil || !r.Counts {
		return rows
	}
	return r.Log.Count(rows, source)
}

func (r run) limit(node *rel.Limit) (engine.Stream, error) {
	r.limited = true
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.Take(in, node.Offset, node.Count), nil
}

func (r run) note(node *rel.Note) (engine.Stream, error) {
	for _, note := range node.Notes {
		r.Log.Add(0, diag.Notef("%s", note))
	}
	return r.open(node.Input)
}

// settled fails at the end of a source's rows if the plan adds them up and some may be totals.
func (r run) settled(rows engine.Stream) engine.Stream {
	if !r.addsUp {
		return rows
	}
	return rows.AfterFinish(r.Log.Unsettled)
}

func addsUp(node rel.Node) bool {
	switch node := node.(type) {
	case *rel.Aggregate:
		if !node.Survey && slices.ContainsFunc(node.Aggs, func(agg rel.Agg) bool { return agg.Op != rel.First }) {
			return true
		}
	case *rel.Window:
		if slices.ContainsFunc(node.Added, func(column rel.WindowColumn) bool {
			return slices.Contains([]rel.WindowOp{rel.RunningSum, rel.PartitionSum, rel.MovingSum, rel.MovingMean}, column.Op)
		}) {
			return true
		}
	case *rel.Query:
		return true
	}
	return slices.ContainsFunc(node.Inputs(), addsUp)
}
