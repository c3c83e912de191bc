package sparksql

import (
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// join is always an outer join and then a filter.
func (s *spark) join(node *rel.Join) *sqlgen.Relation {
	if field := localField(node); field != "" {
		return s.refused(node, "only the local engine joins with %s", field)
	}
	left := s.Input(node, node.Left)
	right := s.Input(node, node.Right)
	keyed, right := s.Over(right, "")
	var leftKeys, rightKeys, conditions []string
	for i := range node.LeftKeys {
		leftKeys = append(leftKeys, left.Columns[node.LeftKeys[i]].Cell())
		rightKeys = append(rightKeys, s.Add(keyed, right.Columns[node.RightKeys[i]].Cell()))
		conditions = append(conditions, leftKeys[i]+" = "+rightKeys[i])
	}
	if node.OnlyFilters() {
		right = &sqlgen.Relation{Name: s.With(right.Name, "DISTINCT "+strings.Join(rightKeys, ", ")).Name}
	}
	outer := " LEFT JOIN "
	if node.Kind == rel.RightJoin || node.Kind == rel.FullJoin {
		outer = " FULL JOIN "
	}
	_, out := s.Over(left, outer+right.Name+" ON "+strings.Join(conditions, " AND "))
	out.Columns = slices.Concat(left.Columns, right.Columns)
	out.Order = slices.Concat(left.Order, right.Order)
	switch node.Kind {
	case rel.InnerJoin, rel.SemiJoin:
		out = s.where(out, rightKeys[0]+" IS NOT NULL")
	case rel.RightJoin:
		out = s.where(out, right.Order[len(right.Order)-1].SQL+" IS NOT NULL")
	case rel.AntiJoin:
		out = s.where(out, rightKeys[0]+" IS NULL")
	case rel.LeftJoin, rel.FullJoin:
	}
	return out
}

// localField names what a join has that Spark lacks, or is empty.
func localField(node *rel.Join) string {
	keyed, _ := node.Left.(*rel.Keyed)
	switch {
	case node.Similar != nil:
		return "match: similar"
	case node.Near != nil:
		return "match: " + string(node.Near[0].Direction)
	case keyed != nil && slices.ContainsFunc(keyed.Keys, func(key rel.Key) bool { return key.Loose }):
		return "match: loose"
	case node.Once:
		return "once"
	case node.Status:
		return "status"
	}
	return ""
}
