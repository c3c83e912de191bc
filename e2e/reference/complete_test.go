package reference

import (
	"math/big"
	"slices"
)

// completeStep is checked on plain whole numbers, since the manual leaves the digits of other spellings open.
type completeStep struct {
	Column string   `json:"column"`
	Every  int64    `json:"every"`
	By     []string `json:"by,omitempty"`
	Range  string   `json:"range"`
}

func (s completeStep) apply(in table) (table, error) {
	sorted, err := in.ordering([]sortKey{{Column: s.Column}})
	if err != nil {
		return table{}, err
	}
	out, all := table{columns: in.columns}, s.numbers(in)
	for _, group := range in.groups(s.By) {
		slices.SortStableFunc(group, sorted)
		rows := in.take(group)
		own := s.numbers(rows)
		bounds := own
		if s.Range == "all" {
			bounds = all
		}
		if len(bounds) > 0 {
			for n := slices.Min(bounds); s.span(n) <= s.span(slices.Max(bounds)); n += s.Every {
				if !slices.ContainsFunc(own, func(m int64) bool { return s.span(m) == s.span(n) }) {
					rows.rows = append(rows.rows, s.added(rows, n))
				}
			}
		}
		rows, _ = sortStep{[]sortKey{{Column: s.Column}}}.apply(rows)
		out.rows = append(out.rows, rows.rows...)
	}
	return out, nil
}

func (s completeStep) numbers(t table) []int64 {
	values, _ := number.readAll(t.cells(s.Column))
	return mapped(kept(values, func(v value) bool { return !v.null }), func(v value) int64 { return v.magnitude.Num().Int64() })
}

func (s completeStep) span(n int64) int64 {
	return new(big.Int).Div(big.NewInt(n), big.NewInt(s.Every)).Int64()
}

func (s completeStep) added(group table, n int64) row {
	r := nulls(len(group.columns))
	for _, name := range s.By {
		r[group.index(name)] = group.rows[0][group.index(name)]
	}
	r[group.index(s.Column)] = count(int(n))
	return r
}
