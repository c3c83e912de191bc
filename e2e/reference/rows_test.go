package reference

import "slices"

type filterStep struct {
	Where formula `json:"where"`
}

func (s filterStep) apply(in table) (table, error) {
	holds, err := s.Where.over(in)
	if err != nil {
		return table{}, err
	}
	return in.take(kept(upTo(len(in.rows)), func(i int) bool { return holds[i] == truth(true) })), nil
}

type deriveStep struct {
	Name    string  `json:"name"`
	Formula formula `json:"formula"`
}

func (s deriveStep) apply(in table) (table, error) {
	cells, err := s.Formula.over(in)
	if err != nil {
		return table{}, err
	}
	return in.with(column{s.Name, s.Formula.kind}, cells), nil
}

type limitStep struct {
	Rows   int       `json:"rows"`
	Offset int       `json:"offset"`
	By     []string  `json:"by,omitempty"`
	Order  []sortKey `json:"order,omitempty"`
}

func (s limitStep) apply(in table) (table, error) {
	compare, err := in.ordering(s.Order)
	if err != nil {
		return table{}, err
	}
	var numbers []int
	for _, group := range in.groups(s.By) {
		slices.SortStableFunc(group, compare)
		numbers = append(numbers, group[min(s.Offset, len(group)):min(s.Offset+s.Rows, len(group))]...)
	}
	if len(s.Order) == 0 {
		slices.Sort(numbers)
	}
	return in.take(numbers), nil
}

type distinctStep struct {
	Columns []string `json:"columns,omitempty"`
}

func (s distinctStep) apply(in table) (table, error) {
	if len(s.Columns) == 0 {
		return in.firsts(in.names()), nil
	}
	return in.firsts(s.Columns), nil
}
