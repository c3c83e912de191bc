package reference

import (
	"cmp"
	"errors"
	"slices"
)

type pivotStep struct {
	By    []string `json:"by"`
	Key   string   `json:"key"`
	Value []string `json:"value"`
	Op    string   `json:"op,omitempty"`
	Fill  string   `json:"fill,omitempty"`
}

func (s pivotStep) apply(in table) (table, error) {
	out := in.firsts(s.By).project(s.By)
	groups, keys := in.groups(s.By), in.keys([]string{s.Key})
	for _, name := range s.Value {
		a := aggregate{Op: cmp.Or(s.Op, "first"), Column: name}
		for _, same := range in.groups([]string{s.Key}) {
			cells := make([]cell, len(groups))
			for i, group := range groups {
				var err error
				cells[i], err = s.cell(a, in.take(kept(group, func(n int) bool { return keys[n] == keys[same[0]] })))
				if err != nil {
					return table{}, err
				}
			}
			c := column{s.columnName(name, in.rows[same[0]][in.index(s.Key)]), a.kind(in)}
			if c.kind == in.kind(name) && mixesKinds(c.kind, in.cells(name)) {
				c.kind = mixed
			}
			out = out.with(c, cells)
		}
	}
	return out, nil
}

// mixesKinds tells whether each key gets a type of its own, as it does if there are both words and values.
func mixesKinds(k kind, cells []cell) bool {
	if k == text {
		return slices.ContainsFunc(cells, func(c cell) bool { return kindOf([]cell{c}) != text })
	}
	_, err := k.readAll(cells)
	return err != nil
}

func (s pivotStep) cell(a aggregate, rows table) (cell, error) {
	switch {
	case len(rows.rows) == 0:
		return cell{s.Fill, s.Fill == ""}, nil
	case len(rows.rows) > 1 && s.Op == "":
		return null, errors.New("two rows give one cell")
	}
	return a.of(rows)
}

func (s pivotStep) columnName(value string, key cell) string {
	name := cmp.Or(key.text, "(empty)")
	if key.null {
		name = "(blank)"
	}
	if len(s.Value) > 1 {
		return value + "_" + name
	}
	return name
}
