package rel

import (
	"slices"
	"strconv"
	"strings"
)

// MaxColumns is the most columns that a relation may have.
const MaxColumns = 20_000

// Column is a named, typed column. Any text is a name, and case matters.
type Column struct {
	Name string
	Type Type
	// Alias is another name by which the step that is being built may ask for the column.
	Alias string
}

// Answers reports whether a name is the column's own, or its alias.
func (c Column) Answers(name string) bool { return c.Name == name || c.Alias == name && name != "" }

// Schema is a relation's columns, in order.
type Schema []Column

// Index returns the index of the named column, or -1.
func (s Schema) Index(name string) int {
	return slices.IndexFunc(s, func(c Column) bool { return c.Answers(name) })
}

// Fold returns a name without its case and spaces, which a source may change without meaning another column.
func Fold(name string) string {
	return strings.ToLower(strings.ToUpper(strings.Join(strings.Fields(name), "")))
}

// Alike returns the index of the only column whose name differs from name in nothing but case and spaces.
// It is -1 if there is none or several, or if a column has exactly that name.
func (s Schema) Alike(name string) int {
	wanted, found := Fold(name), -1
	for i, column := range s {
		if Fold(column.Name) != wanted {
			continue
		}
		if column.Name == name || found >= 0 {
			return -1
		}
		found = i
	}
	return found
}

// Indexes returns, for each of some columns, the index of the one of its name, or -1.
func (s Schema) Indexes(columns Schema) []int {
	byName := make(map[string]int, len(s))
	for i, column := range s {
		byName[column.Name] = i + 1
	}
	indexes := make([]int, len(columns))
	for i, column := range columns {
		indexes[i] = byName[column.Name] - 1
	}
	return indexes
}

// Names returns the columns' names.
func (s Schema) Names() []string {
	names := make([]string, len(s))
	for i, column := range s {
		names[i] = column.Name
	}
	return names
}

// Pick returns the columns at the given indexes.
func (s Schema) Pick(indexes []int) Schema {
	picked := make(Schema, len(indexes))
	for i, index := range indexes {
		picked[i] = s[index]
	}
	return picked
}

// All returns the index of every column.
func (s Schema) All() []int { return s.Except() }

// Except returns, in order, the indexes that are not among the given ones.
func (s Schema) Except(indexes ...int) []int {
	left := make([]bool, len(s))
	for _, index := range indexes {
		left[index] = true
	}
	rest := make([]int, 0, len(s))
	for i := range s {
		if !left[i] {
			rest = append(rest, i)
		}
	}
	return rest
}

// Untyped returns a schema of the given names whose types are yet to be found.
func Untyped(names []string) Schema {
	schema := make(Schema, len(names))
	for i, name := range names {
		schema[i].Name = name
	}
	return schema
}

// FreeNames returns names with each blank or repeated one made unique by a suffix
// that no other name uses.
func FreeNames(names []string) []string {
	taken := make(map[string]bool, len(names))
	for _, name := range names {
		taken[name] = true
	}
	nextSuffix := make(map[string]int, len(names))
	free := make([]string, len(names))
	for i, name := range names {
		stem, suffix := name, nextSuffix[name]
		if name == "" {
			stem, suffix = "column", i+1
		}
		if suffix == 0 {
			free[i] = name
			nextSuffix[name] = 2
			continue
		}
		for taken[stem+"_"+strconv.Itoa(suffix)] {
			suffix++
		}
		free[i] = stem + "_" + strconv.Itoa(suffix)
		taken[free[i]] = true
		nextSuffix[name] = suffix + 1
	}
	return free
}
