package trace

import (
	"context"
	"strconv"

	"github.com/bits-and-blooms/bitset"

	"decant/engine/rel"
	"decant/engine/web"
)

// answer returns, for each input of a node, what made some of the node's cells.
func (t Tracer) answer(ctx context.Context, node rel.Node, asked Cells) ([]Cells, error) {
	var cells Cells
	var err error
	switch node := node.(type) {
	case *rel.Join:
		return t.join(ctx, node, asked)
	case *rel.Union:
		return t.union(ctx, node, asked)
	case *rel.Aggregate:
		cells, err = t.group(ctx, node, asked)
	case *rel.Pivot:
		cells, err = t.pivot(ctx, node, asked)
	case *rel.Window:
		cells, err = t.window(ctx, node, asked)
	case *rel.Unpivot:
		cells, err = t.unpivot(ctx, node, asked)
	case *rel.Transpose:
		cells = transpose(node, asked)
	default:
		cells, err = t.rowByRow(ctx, node, asked)
	}
	return []Cells{cells}, err
}

// tells reports whether answer knows an operator. It never guesses at another.
func tells(node rel.Node) bool {
	switch node.(type) {
	case *rel.Join, *rel.Union, *rel.Aggregate, *rel.Pivot, *rel.Window, *rel.Unpivot, *rel.Transpose:
		return true
	}
	return inputColumns(node) != nil
}

// inputColumns returns what gives the input columns of each column, for an operator that makes each row from one. For any other it returns nil.
func inputColumns(node rel.Node) func(column int) []int {
	// Many pass their input's columns on, and add others after them.
	adding := func(from func(added int) int) func(int) []int {
		width := len(node.Inputs()[0].Schema())
		return func(column int) []int {
			if column < width {
				return []int{column}
			}
			return []int{from(column - width)}
		}
	}
	switch node := node.(type) {
	case *rel.Step, *rel.Typed, *rel.Note, *rel.Filter, *rel.Sort, *rel.Limit, *rel.Sample,
		*rel.Assert, *rel.Cast, *rel.Recode, *rel.Edit, *rel.Complete:
		return func(column int) []int { return []int{column} }
	case *rel.Project:
		return func(column int) []int { return rel.ColumnsIn(node.Fields[column].Expr) }
	case *rel.Keyed:
		return adding(func(added int) int { return node.Keys[added].Column })
	case *rel.Split:
		return adding(func(int) int { return node.Column })
	case *rel.Parse:
		return adding(func(int) int { return node.Column })
	case *web.Fetch:
		return adding(func(int) int { return node.Column })
	case *rel.Extract:
		kept := map[int]int{}
		for i, column := range node.Keep {
			kept[node.ColumnOf(i)] = column
		}
		return func(column int) []int {
			if from, isKept := kept[column]; isKept {
				return []int{from}
			}
			return []int{node.Column}
		}
	}
	return nil
}

// keepsRows reports whether a node gives each row of its input, once and in its place.
func keepsRows(node rel.Node) bool {
	switch node := node.(type) {
	case *rel.Step, *rel.Typed, *rel.Note, *rel.Project, *rel.Keyed, *rel.Recode, *rel.Window, *web.Fetch:
		return true
	case *rel.Cast:
		return node.OnError != rel.Reject
	case *rel.Parse:
		return node.OnError != rel.Reject
	case *rel.Split:
		return !node.Rows
	}
	return false
}

func (t Tracer) rowByRow(ctx context.Context, node rel.Node, asked Cells) (Cells, error) {
	before := func(rows *bitset.BitSet) *bitset.BitSet { return rows }
	if !keepsRows(node) {
		parents, _, err := t.read(ctx, t.overNumbers(node), asked.end())
		if err != nil {
			return Cells{}, err
		}
		before = once(parents.of)
	}
	cells, from := noCells(node.Inputs()[0]), inputColumns(node)
	cells.add(before(asked.rows))
	for column, rows := range asked.columns {
		if rows != nil {
			cells.add(before(rows), from(column)...)
		}
	}
	return cells, nil
}

// unpivot traces a label to the cells that stood below it.
func (t Tracer) unpivot(ctx context.Context, node *rel.Unpivot, asked Cells) (Cells, error) {
	probe := *node
	probe.Keep, probe.Turns = nil, nil
	for i, turn := range node.Turns {
		probe.Turns = append(probe.Turns, rel.Turn{Labels: []string{strconv.Itoa(i + 1)}, Values: turn.Values})
	}
	firstValue := len(node.Keep) + len(node.Turns[0].Labels)
	probe.Columns = append(rel.Untyped([]string{"turn"}), node.Columns[firstValue:]...)
	parents, turns, err := t.read(ctx, t.overNumbers(&probe), asked.end(), 0)
	if err != nil {
		return Cells{}, err
	}
	cells, before := noCells(node.Input), once(parents.of)
	cells.add(before(asked.rows))
	for i, column := range node.Keep {
		cells.add(before(asked.columns[i]), column)
	}
	for column := len(node.Keep); column < len(node.Columns); column++ {
		byTurn := make([]bitset.BitSet, len(node.Turns))
		for row := range each(asked.columns[column]) {
			byTurn[turns[0][row]].Set(uint(parents[row]))
		}
		for i, turn := range node.Turns {
			values := turn.Values
			if column >= firstValue {
				values = values[column-firstValue:][:1]
			}
			for _, value := range values {
				if value < 0 {
					cells.add(&byTurn[i])
				} else {
					cells.add(&byTurn[i], value)
				}
			}
		}
	}
	return cells, nil
}

func transpose(node *rel.Transpose, asked Cells) Cells {
	cells := noCells(node.Input)
	all := upTo(len(node.Columns) - 1)
	for row := range each(union(asked.rows, asked.columns[0])) {
		cells.add(all, node.Turned[row])
	}
	for column, rows := range asked.columns[1:] {
		for row := range each(rows) {
			cells.add(new(bitset.BitSet).Set(uint(column)), node.Turned[row])
		}
	}
	return cells
}

// union traces the null of a column that a part lacks to its row.
func (t Tracer) union(ctx context.Context, node *rel.Union, asked Cells) (answers []Cells, err error) {
	start := 0
	for _, part := range node.Parts {
		count, err := t.Count(ctx, part)
		if err != nil {
			return nil, err
		}
		within := once(func(rows *bitset.BitSet) *bitset.BitSet {
			own := new(bitset.BitSet)
			for row := range each(rows) {
				if row >= start && row < start+count {
					own.Set(uint(row - start))
				}
			}
			return own
		})
		cells := noCells(part)
		cells.add(within(asked.rows))
		for column, own := range part.Schema().Indexes(node.Schema()) {
			if own < 0 {
				cells.add(within(asked.columns[column]))
			} else {
				cells.add(within(asked.columns[column]), own)
			}
		}
		answers, start = append(answers, cells), start+count
	}
	return answers, nil
}
