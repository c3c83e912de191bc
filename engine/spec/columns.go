package spec

import (
	"regexp"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// In returns the column's position.
func (c Column) In(schema rel.Schema) (int, error) {
	if at := schema.Index(string(c)); at >= 0 {
		return at, nil
	}
	return 0, diag.NoColumn(string(c), diag.Suggest(string(c), schema.Names()))
}

// In returns the positions of the columns, each once, in the order of the list.
// An entry matches a name exactly, or else as a * pattern; one that matches nothing is an error.
func (list Columns) In(schema rel.Schema) ([]int, error) {
	byName := make(map[Column]int, len(schema))
	for i, column := range schema {
		byName[Column(column.Name)] = i
		if column.Alias != "" {
			byName[Column(column.Alias)] = i
		}
	}
	var positions []int
	taken := make([]bool, len(schema))
	for _, entry := range list {
		at, exact := byName[entry]
		matches := []int{at}
		if !exact {
			matches = entry.Matches(schema)
			if matches == nil && strings.Contains(string(entry), "*") {
				return nil, diag.About(string(entry), "no column matches %q", entry).Hintf("there are %s", diag.List(schema.Names()))
			}
			if matches == nil {
				return nil, diag.NoColumn(string(entry), diag.Suggest(string(entry), schema.Names()))
			}
		}
		for _, at := range matches {
			if !taken[at] {
				positions, taken[at] = append(positions, at), true
			}
		}
	}
	return positions, nil
}

// Matches returns the positions of the columns that c matches as a * pattern.
func (c Column) Matches(schema rel.Schema) (positions []int) {
	pattern := regexp.MustCompile(`(?s)^` + strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(string(c), "")), `\*`, `.*`) + `$`)
	for i, column := range schema {
		if pattern.MatchString(column.Name) {
			positions = append(positions, i)
		}
	}
	return positions
}

// PlainNames returns the names of some columns as a recipe writes them.
func PlainNames(columns rel.Schema) []string {
	names := columns.Names()
	for i, name := range names {
		names[i] = Plain(name)
	}
	return names
}
