package reference

import (
	"errors"
	"slices"

	"golang.org/x/text/unicode/norm"
)

type joinKey struct {
	Left  string `json:"left"`
	Right string `json:"right"`
}

type joinStep struct {
	With   source    `json:"with"`
	Keys   []joinKey `json:"keys"`
	Kind   string    `json:"kind"`
	Expect string    `json:"expect,omitempty"`
	other  table
}

func (s joinStep) apply(in table) (table, error) {
	matches, err := s.matches(in)
	if err != nil {
		return table{}, err
	}
	if s.Kind == "semi" || s.Kind == "anti" {
		return in.take(kept(upTo(len(in.rows)), func(i int) bool { return len(matches[i]) > 0 == (s.Kind == "semi") })), nil
	}
	keepsLeft, keepsRight := s.Kind == "left" || s.Kind == "full", s.Kind == "right" || s.Kind == "full"
	shared := mapped(kept(s.Keys, func(k joinKey) bool { return k.Left == k.Right }), func(k joinKey) string { return k.Left })
	brought := s.other.project(without(s.other.names(), shared...))
	withOthersKeys := func(r row, j int) row {
		r = slices.Clone(r)
		for _, name := range shared {
			r[in.index(name)] = s.other.rows[j][s.other.index(name)]
		}
		return r
	}

	out := table{columns: slices.Clone(in.columns)}
	for _, c := range brought.columns {
		if in.index(c.name) >= 0 {
			c.name = "right_" + c.name
		}
		out.columns = append(out.columns, c)
	}
	matched := map[int]bool{}
	for i, r := range in.rows {
		for _, j := range matches[i] {
			matched[j] = true
			if s.Kind == "right" {
				r = withOthersKeys(r, j)
			}
			out.rows = append(out.rows, slices.Concat(r, brought.rows[j]))
		}
		if len(matches[i]) == 0 && keepsLeft {
			out.rows = append(out.rows, slices.Concat(r, nulls(len(brought.columns))))
		}
	}
	if !keepsRight {
		return out, nil
	}
	for _, name := range shared {
		k := s.other.kind(name)
		if s.Kind == "full" {
			k = common(k, in.kind(name))
		}
		out.columns[in.index(name)].kind = k
	}
	for j, r := range brought.rows {
		if !matched[j] {
			out.rows = append(out.rows, slices.Concat(withOthersKeys(nulls(len(in.columns)), j), r))
		}
	}
	return out, nil
}

// matches returns, for each row, the numbers of the other side's rows that match it.
func (s joinStep) matches(in table) ([][]int, error) {
	left, right := make([]cell, len(in.rows)), make([]cell, len(s.other.rows))
	for _, key := range s.Keys {
		a, b := in.kind(key.Left), s.other.kind(key.Right)
		if a != b && (!a.isTime() || !b.isTime()) {
			a, b = text, text
		}
		if b == number && hasVersions(s.other.cells(key.Right)) {
			return nil, errors.New("the other side spells a number with two scales")
		}
		extendKeys(left, a, in.cells(key.Left))
		extendKeys(right, b, s.other.cells(key.Right))
	}
	rows := map[cell][]int{}
	for j, key := range right {
		if key.null {
			continue
		}
		if s.Expect != "" && len(rows[key]) > 0 {
			return nil, errors.New("the other side has a key twice")
		}
		rows[key] = append(rows[key], j)
	}
	return mapped(left, func(key cell) []int { return rows[key] }), nil
}

// extendKeys adds one column to each row's key, which is null if any of its cells is.
func extendKeys(keys []cell, k kind, cells []cell) {
	for i, c := range cells {
		keys[i] = cell{keys[i].text + "\x00" + k.matchKey(c), keys[i].null || c.null}
	}
}

func (k kind) matchKey(c cell) string {
	if v, err := k.read(c); err == nil && v.magnitude != nil {
		return v.magnitude.String()
	}
	return "text " + norm.NFC.String(c.text)
}

// hasVersions tells whether two numbers are equal but make two groups, as 1.1 and 1.10 do.
func hasVersions(cells []cell) bool {
	keys := map[string]string{}
	for _, c := range kept(cells, func(c cell) bool { return !c.null }) {
		if key, seen := keys[number.matchKey(c)]; seen && key != number.key(c) {
			return true
		}
		keys[number.matchKey(c)] = number.key(c)
	}
	return false
}
