package sessions

import (
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/store"
)

// storedRows is rows that can be read from any point: a table, and the moves that make them
// from it. Unpivoting or picking columns again is quicker than reading the outcome back,
// and tells the number of rows with no work, so their rows are never stored.
type storedRows struct {
	table   *store.Table
	columns rel.Schema // the table's
	// move puts the moves over the table's rows, each of which gives turns rows.
	move  func(rel.Node) rel.Node
	turns int64
}

func rowsOf(table *store.Table, columns rel.Schema) storedRows {
	return storedRows{table: table, columns: columns, turns: 1, move: func(node rel.Node) rel.Node { return node }}
}

// moved returns the rows of a node that only moves kept cells, and the log of keeping those. For any other node the log is nil.
func (s *Session) moved(node rel.Node) (storedRows, *engine.Log) {
	if kept := s.engine.Kept(node); kept != nil {
		return rowsOf(kept.Table, node.Schema()), kept.Log
	}
	var over func(input rel.Node) rel.Node
	turns := 1
	switch node := node.(type) {
	case *rel.Step, *rel.Typed:
		return s.moved(node.Inputs()[0])
	case *rel.Project:
		if node.OnlyPicks() {
			over = func(input rel.Node) rel.Node { return rel.NewProject(input, node.Fields) }
		}
	case *rel.Unpivot:
		if turns = len(node.Turns); !node.DropNulls {
			over = func(input rel.Node) rel.Node {
				again := *node
				again.Input = input
				return &again
			}
		}
	}
	if over == nil {
		return storedRows{}, nil
	}
	rows, log := s.moved(node.Inputs()[0])
	below := rows.move
	rows.move, rows.turns = func(table rel.Node) rel.Node { return over(below(table)) }, rows.turns*int64(turns)
	return rows, log
}

func (r storedRows) len() int64 { return r.table.Len() * r.turns }

// plan returns the plan of the rows in [from, to).
func (r storedRows) plan(from, to int64) rel.Node {
	node := r.move(&rel.Scan{Source: &tablePart{r.table, from / r.turns, (to + r.turns - 1) / r.turns}, Columns: r.columns})
	if from%r.turns == 0 && to%r.turns == 0 {
		return node
	}
	return &rel.Limit{Unary: rel.Over(node), Offset: from % r.turns, Count: to - from}
}

// tablePart is the engine.Source of a table's rows in [from, to).
type tablePart struct {
	table    *store.Table
	from, to int64
}

func (*tablePart) String() string { return "kept rows" }

func (p *tablePart) Rows(_ context.Context, _ engine.Pass, uses []rel.Use) (engine.Stream, error) {
	return p.table.Part(p.from, p.to, uses), nil
}
