package reference

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"
)

type sortKey struct {
	Column     string `json:"column"`
	Descending bool   `json:"descending,omitempty"`
	NullsFirst bool   `json:"nulls_first,omitempty"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
	Collate    string `json:"collate,omitempty"`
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
		a, b = b, a
	}
	if k.Collate == "" {
		return a.compare(b)
	}
	words := strings.Fields(k.Collate)
	spelt := func(v value) string {
		if len(words) == 1 {
			return v.text
		}
		return digitRun.ReplaceAllStringFunc(v.text, func(digits string) string { return strings.Repeat("0", 40-len(digits)) + digits })
	}
	return cmp.Or(collators[words[0]].CompareString(spelt(a), spelt(b)), a.compare(b))
}

var (
	digitRun  = regexp.MustCompile(`\d+`)
	collators = map[string]*collate.Collator{"de": collate.New(language.German), "zh": collate.New(language.Chinese)}
)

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
