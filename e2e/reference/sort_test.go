package reference

import (
	"slices"
	"strings"
)

type sortKey struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending,omitempty"`
	NullsFirst bool   `json:"nulls_first,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

func (k sortKey) compare(a, b value) int {
	switch {
	case a.null && b.null:
		return 0
	case a.null || b.null:
		if a.null == k.NullsFirst {
			return -1
		}
		return 1
	case k.IgnoreCase:
		a.text, b.text = strings.ToLower(a.text), strings.ToLower(b.text)
	}
	if k.Descending {
		return b.compare(a)
	}
	return a.compare(b)
}

// ordering returns a comparison of rows by their numbers.
func (t table) ordering(keys []sortKey) (func(i, j int) int, error) {
	values := make([][]value, len(keys))
	for n, k := range keys {
		var err error
		values[n], err = t.kind(k.Column).readAll(t.cells(k.Column))
		if err != nil {
			return nil, err
		}
	}
	return func(i, j int) int {
		for n, k := range keys {
			if order := k.compare(values[n][i], values[n][j]); order != 0 {
				return order
			}
		}
		return 0
	}, nil
}

type sortStep struct {
	By []sortKey `json:"by"`
}

func (s sortStep) apply(in table) (table, error) {
	compare, err := in.ordering(s.By)
	if err != nil {
		return table{}, err
	}
	numbers := upTo(len(in.rows))
	slices.SortStableFunc(numbers, compare)
	return in.take(numbers), nil
}
