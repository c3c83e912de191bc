package sparksql

import (
	"fmt"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) assert(node *rel.Assert) *sqlgen.Relation {
	out := s.Input(node, node.Input)
	for _, rule := range node.Rules {
		message := []string{s.Text(rule.Reason)}
		lead := ": "
		for _, column := range rule.Show {
			message = append(message, s.Text(lead+out.Names[column]+" is "), quoted(out.Columns[column].Cell()))
			lead = ", "
		}
		broken := s.stop(message...)
		if node.Reject {
			broken = "false"
			s.markUncounted()
		}
		out = s.where(out, "if("+out.Columns[rule.Broken].Value()+", "+broken+", true)")
	}
	if node.MinRows > 0 || node.MaxRows < rel.AnyRows {
		beyond := func(field string, bound int64) string {
			return s.stop("'found '", "count(*)", s.Text(fmt.Sprintf(" rows, and %s is %d", field, bound)))
		}
		out = s.where(out, fmt.Sprintf("(SELECT CASE WHEN count(*) < %d THEN %s WHEN count(*) > %d THEN %s ELSE true END FROM %s)",
			node.MinRows, beyond("min_rows", node.MinRows), node.MaxRows, beyond("max_rows", node.MaxRows), out.Name))
	}
	out.Columns = out.Columns[:node.Width:node.Width]
	return out
}
