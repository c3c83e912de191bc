package reference

import "slices"

type unpivotStep struct {
	Columns   []string `json:"columns"`
	Key       string   `json:"key"`
	Value     string   `json:"value"`
	DropNulls bool     `json:"drop_nulls,omitempty"`
}

func (s unpivotStep) apply(in table) (table, error) {
	stay, turned := in.project(without(in.names(), s.Columns...)), in.project(s.Columns)
	values := column{s.Value, turned.columns[0].kind}
	for _, c := range turned.columns {
		values.kind = common(values.kind, c.kind)
	}
	out := table{columns: append(stay.columns, column{s.Key, kindOf(turned.header())}, values)}
	for i, r := range turned.rows {
		for j, c := range r {
			if !c.null || !s.DropNulls {
				out.rows = append(out.rows, slices.Concat(stay.rows[i], row{cellOf(s.Columns[j]), c}))
			}
		}
	}
	return out, nil
}
