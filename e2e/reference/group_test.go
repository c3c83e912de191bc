package reference

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strings"
)

type groupStep struct {
	By         []string    `json:"by,omitempty"`
	Aggregates []aggregate `json:"aggregates"`
}

func (s groupStep) apply(in table) (table, error) {
	groups, out := in.groups(s.By), in.firsts(s.By).project(s.By)
	if len(s.By) == 0 && len(in.rows) == 0 {
		groups, out.rows = [][]int{nil}, []row{nil}
	}
	for _, a := range s.Aggregates {
		cells := make([]cell, len(groups))
		for i, group := range groups {
			var err error
			cells[i], err = a.of(in.take(group))
			if err != nil {
				return table{}, err
			}
		}
		out = out.with(column{a.Name, a.kind(in)}, cells)
	}
	return out, nil
}

type aggregate struct {
	Name      string  `json:"name"`
	Op        string  `json:"op"`
	Column    string  `json:"column,omitempty"`
	At        float64 `json:"at,omitempty"`
	Separator string  `json:"separator,omitempty"`
	Distinct  bool    `json:"distinct,omitempty"`
}

func (a aggregate) kind(in table) kind {
	switch a.Op {
	case "count", "count_distinct":
		return number
	case "mean", "median", "percentile", "stddev":
		return float
	case "concat":
		return text
	case "list":
		return list
	}
	return in.kind(a.Column)
}

// of works the aggregate out for one group's rows.
func (a aggregate) of(group table) (cell, error) {
	if a.Column == "" {
		return count(len(group.rows)), nil
	}
	if a.Distinct || a.Op == "count_distinct" {
		group = group.firsts([]string{a.Column})
	}
	k, cells := group.kind(a.Column), group.cells(a.Column)
	if !slices.Contains([]string{"first", "last", "list"}, a.Op) {
		cells = kept(cells, func(c cell) bool { return !c.null })
	}
	switch {
	case a.Op == "count" || a.Op == "count_distinct":
		return count(len(cells)), nil
	case len(cells) == 0 && a.Op != "list":
		return null, nil
	case a.Op == "first":
		return cells[0], nil
	case a.Op == "last":
		return cells[len(cells)-1], nil
	case a.Op == "concat":
		return cellOf(strings.Join(mapped(cells, func(c cell) string { return c.text }), cmp.Or(a.Separator, ","))), nil
	case a.Op == "list":
		return cellOf(toJSON(mapped(cells, func(c cell) *string {
			if c.null {
				return nil
			}
			return &c.text
		}))), nil
	}
	values, err := k.readAll(cells)
	if err != nil {
		return null, err
	}
	return a.statistic(k, kept(values, func(v value) bool { return !v.null }))
}

func (a aggregate) statistic(k kind, values []value) (cell, error) {
	slices.SortFunc(values, value.compare)
	if a.Distinct {
		values = slices.CompactFunc(values, func(v, w value) bool { return v.compare(w) == 0 })
	}
	n := len(values)
	if n == 0 || n == 1 && a.Op == "stddev" {
		return null, nil
	}
	switch a.Op {
	case "min":
		return k.write(values[0])
	case "max":
		return k.write(values[n-1])
	case "sum":
		return exact(sum(values))
	case "mean":
		return floatCell(nearestFloat(mean(values))), nil
	case "median":
		return floatCell(nearestFloat(mean(values[(n-1)/2 : n/2+1]))), nil
	case "percentile":
		place := big.NewRat(int64(a.At*10)*int64(n-1), 1000)
		below := int(nearestFloat(place))
		low, high := values[below].magnitude, values[min(below+1, n-1)].magnitude
		place.Sub(place, big.NewRat(int64(below), 1)).Mul(place, new(big.Rat).Sub(high, low))
		return floatCell(nearestFloat(place.Add(place, low))), nil
	}
	centre := mean(values)
	squares := sum(mapped(values, func(v value) value {
		d := new(big.Rat).Sub(v.magnitude, centre)
		return value{magnitude: d.Mul(d, d)}
	}))
	return floatCell(math.Sqrt(nearestFloat(squares) / float64(n-1))), nil
}

func sum(values []value) *big.Rat {
	total := new(big.Rat)
	for _, v := range values {
		total.Add(total, v.magnitude)
	}
	return total
}

func mean(values []value) *big.Rat {
	return new(big.Rat).Quo(sum(values), big.NewRat(int64(len(values)), 1))
}
