package sqlgen

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/rel"
)

// Counter names one of the counts that a join keeps.
type Counter int

// The counters.
const (
	LeftRows    Counter = iota // the left input's rows
	PairedRows                 // the joined rows that have a left side
	StrayedRows                // those that have no right side; the mark is the key
	Counters
)

// join is always an outer join and then a filter, so that rows with no match can be counted.
func (b *Builder) join(node *rel.Join) *Relation {
	left := b.Input(node, node.Left)
	right := b.Input(node, node.Right)
	tally := func(in *Relation, counter Counter, mark string) *Relation {
		if b.target.Tally != nil && node.Report != nil {
			_, in = b.Over(in, " WHERE "+b.target.Tally(node, counter, mark))
		}
		return in
	}
	left = tally(left, LeftRows, "''")

	keyed, right := b.Over(right, "")
	var leftKeys, rightKeys, conditions []string
	for i := range node.LeftKeys {
		leftKeys = append(leftKeys, left.Columns[node.LeftKeys[i]].Cell())
		rightKeys = append(rightKeys, b.Add(keyed, right.Columns[node.RightKeys[i]].Cell()))
		conditions = append(conditions, leftKeys[i]+" = "+rightKeys[i])
	}
	if node.OnlyFilters() {
		right = &Relation{Name: b.With(right.Name, "DISTINCT "+strings.Join(rightKeys, ", ")).Name}
	}
	outer := " LEFT JOIN "
	hasLeft := left.Order[len(left.Order)-1].SQL + " IS NOT NULL"
	if node.Kind == rel.RightJoin || node.Kind == rel.FullJoin {
		outer = " FULL JOIN "
	}
	_, out := b.Over(left, outer+right.Name+" ON "+strings.Join(conditions, " AND "))
	out.Columns = slices.Concat(left.Columns, right.Columns)
	out.Order = slices.Concat(left.Order, right.Order)
	out.InOrder = false
	out.Leaves = slices.Concat(left.Leaves, right.Leaves)

	out = tally(out, PairedRows, "CASE WHEN "+hasLeft+" THEN '' END")
	out = tally(out, StrayedRows, fmt.Sprintf("CASE WHEN %s IS NULL AND %s THEN concat_ws(%s, %s) END",
		rightKeys[0], hasLeft, b.target.Dialect.Text(rel.KeySeparator), strings.Join(leftKeys, ", ")))
	switch node.Kind {
	case rel.InnerJoin, rel.SemiJoin:
		_, out = b.Over(out, " WHERE "+rightKeys[0]+" IS NOT NULL")
	case rel.RightJoin:
		_, out = b.Over(out, " WHERE "+right.Order[len(right.Order)-1].SQL+" IS NOT NULL")
	case rel.AntiJoin:
		_, out = b.Over(out, " WHERE "+rightKeys[0]+" IS NULL")
	case rel.LeftJoin, rel.FullJoin:
	}
	return out
}
