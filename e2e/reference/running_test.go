package reference

import (
	"cmp"
	"math/big"
	"slices"
)

type runningStep struct {
	Name   string    `json:"name"`
	Op     string    `json:"op"`
	Column string    `json:"column,omitempty"`
	By     []string  `json:"by,omitempty"`
	Order  []sortKey `json:"order,omitempty"`
	Offset int       `json:"offset,omitempty"`
	Rows   int       `json:"rows,omitempty"`
}

func (s runningStep) apply(in table) (table, error) {
	compare, err := in.ordering(s.Order)
	if err != nil {
		return table{}, err
	}
	groups := in.groups(s.By)
	if s.Op == "run_number" {
		groups = in.groups(nil)
	}
	cells := make([]cell, len(in.rows))
	for _, group := range groups {
		slices.SortStableFunc(group, compare)
		results, err := s.over(in.take(group), func(i int) bool { return compare(group[i-1], group[i]) == 0 })
		if err != nil {
			return table{}, err
		}
		for i, n := range group {
			cells[n] = results[i]
		}
	}
	if slices.Contains([]string{"share", "percent_change", "mean"}, s.Op) {
		return in.with(column{s.Name, float}, cells), nil
	}
	if s.Column != "" && s.Op != "change" {
		return in.with(column{s.Name, in.kind(s.Column)}, cells), nil
	}
	return in.with(column{s.Name, number}, cells), nil
}

// over returns the cells for one group, whose rows are in order. ties tells whether a row ties with the one before.
func (s runningStep) over(group table, ties func(i int) bool) ([]cell, error) {
	switch s.Op {
	case "total":
		return totals(group.cells(s.Column))
	case "sum", "mean", "min", "max":
		return s.moving(group)
	case "group_total", "share", "change", "percent_change":
		return s.relative(group)
	}
	size, keys, offset := len(group.rows), group.keys(s.By), cmp.Or(s.Offset, 1)
	cells := nulls(size)
	var rank, denseRank, run int
	for i := range cells {
		if i == 0 || !ties(i) {
			rank, denseRank = i+1, denseRank+1
		}
		if i == 0 || keys[i] != keys[i-1] {
			run++
		}
		counts := map[string]int{"row_number": i + 1, "rank": rank, "dense_rank": denseRank, "count": size, "run_number": run}
		if n, ok := counts[s.Op]; ok {
			cells[i] = count(n)
		} else if j := map[string]int{"lag": i - offset, "lead": i + offset}[s.Op]; j >= 0 && j < size {
			cells[i] = group.rows[j][group.index(s.Column)]
		}
	}
	return cells, nil
}

func (s runningStep) moving(group table) ([]cell, error) {
	cells := make([]cell, len(group.rows))
	for i := range cells {
		var err error
		cells[i], err = aggregate{Op: s.Op, Column: s.Column}.of(table{group.columns, group.rows[max(0, i+1-cmp.Or(s.Rows, i+1)) : i+1]})
		if err != nil {
			return nil, err
		}
	}
	return cells, nil
}

// relative sets each row against its group's total, or against an earlier row.
func (s runningStep) relative(group table) ([]cell, error) {
	values, err := group.kind(s.Column).readAll(group.cells(s.Column))
	if err != nil {
		return nil, err
	}
	present := kept(values, func(v value) bool { return !v.null })
	cells, total := nulls(len(values)), sum(present)
	ratio := func(part, whole *big.Rat) cell {
		if whole.Sign() == 0 {
			return null
		}
		return floatCell(nearestFloat(new(big.Rat).Quo(part, whole)))
	}
	for i, v := range values {
		j := i - cmp.Or(s.Offset, 1)
		switch {
		case s.Op == "group_total" && len(present) > 0:
			cells[i], err = exact(total)
		case v.null:
		case s.Op == "share":
			cells[i] = ratio(v.magnitude, total)
		case j < 0 || values[j].null:
		case s.Op == "change":
			cells[i], err = exact(new(big.Rat).Sub(v.magnitude, values[j].magnitude))
		default:
			cells[i] = ratio(new(big.Rat).Sub(v.magnitude, values[j].magnitude), values[j].magnitude)
		}
		if err != nil {
			return nil, err
		}
	}
	return cells, nil
}

func totals(cells []cell) ([]cell, error) {
	out, total := make([]cell, len(cells)), null
	for i, c := range cells {
		var err error
		total, err = aggregate{Op: "sum", Column: "n"}.of(table{[]column{{"n", number}}, []row{{total}, {c}}})
		if err != nil {
			return nil, err
		}
		out[i] = total
	}
	return out, nil
}
