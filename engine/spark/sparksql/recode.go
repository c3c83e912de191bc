package sparksql

import (
	"maps"
	"slices"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

func (s *spark) recode(node *rel.Recode) *sqlgen.Relation {
	in := s.Input(node, node.Input)
	c, out := s.Over(in, "")
	out.Columns = slices.Clone(in.Columns)
	olds := slices.Sorted(maps.Keys(node.Values))
	var pairs []string
	for _, old := range olds {
		replacement := nullText
		if text := node.Values[old]; text != nil {
			replacement = s.Text(*text)
		}
		pairs = append(pairs, s.Text(old), replacement)
	}
	for _, i := range node.Columns {
		from := in.Columns[i]
		listed := "(" + from.Cell() + " IN (" + s.texts(olds) + "))"
		out.Columns[i] = s.changed(c, from, listed, "try_element_at(map("+strings.Join(pairs, ", ")+"), "+from.Cell()+")")
	}
	return out
}
