package sparksql

import (
	"fmt"
	"regexp/syntax"
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) split(node *rel.Split) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	out := new(*in)
	cell := in.Columns[node.Column].Cell()
	pattern := javaLiteral(node.Separator)
	out.Columns = slices.Clone(in.Columns)
	if node.Pattern != nil {
		pattern, _, _ = javaPattern(node.Pattern.String(), syntax.Perl) // the step has compiled it, so it is valid
	}
	part := func(text string) *sqlgen.Column {
		if node.Trim != "" {
			text = "btrim(" + text + ", " + s.Text(node.Trim) + ")"
		}
		return &sqlgen.Column{Cell: named(s.bind(out, "nullif("+text+", '')"))}
	}
	limit := -1
	if !node.Rows && node.Surplus == rel.KeepSurplus {
		limit = len(node.Into)
	}
	parts := s.bind(out, fmt.Sprintf("split(%s, %s, %d)", cell, s.Text(pattern), limit))
	if node.Rows {
		index, element := s.explode(out, parts, true)
		out.Columns = append(out.Columns, part(element))
		if len(node.Into) > 1 {
			out.Columns = append(out.Columns, &sqlgen.Column{Cell: named(s.bind(out, text(index+" + 1")))})
		}
		return out
	}
	switch node.Surplus {
	case rel.DropSurplus:
		s.markUncounted()
	case rel.FailSurplus:
		complaint := fmt.Sprintf(" in column %q has more than %s", in.Names[node.Column], diag.Count(len(node.Into), "part"))
		out = s.where(out, fmt.Sprintf("if(size(%s) > %d, %s, true)", parts, len(node.Into), s.raise("", cell, fault{reason: complaint})))
	}
	for i := range node.Into {
		out.Columns = append(out.Columns, part(fmt.Sprintf("get(%s, %d)", parts, i)))
	}
	return out
}
