package reference

import "strings"

// key is the same for the cells that group takes as one.
func (k kind) key(c cell) string {
	v, err := k.read(c)
	switch {
	case c.null:
		return "null"
	case err != nil || v.magnitude == nil:
		return "text " + c.text
	case k == number:
		digits, _ := plainDigits(c.text)
		return digits
	}
	return v.magnitude.String()
}

// keys returns each row's key in the named columns.
func (t table) keys(by []string) []string {
	t = t.project(by)
	return mapped(t.rows, func(r row) string {
		var key strings.Builder
		for i, c := range t.columns {
			key.WriteString(c.kind.key(r[i]) + "\x00")
		}
		return key.String()
	})
}

// groups returns the numbers of each group's rows, in order of first appearance.
func (t table) groups(by []string) [][]int {
	var groups [][]int
	places := map[string]int{}
	for i, key := range t.keys(by) {
		if _, seen := places[key]; !seen {
			places[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], i)
	}
	return groups
}

// firsts keeps the first row of each group.
func (t table) firsts(by []string) table {
	return t.take(mapped(t.groups(by), func(group []int) int { return group[0] }))
}
