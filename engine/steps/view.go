package steps

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/rel"
	"decant/engine/spec"
)

// View is what the user is looking at when a step is added.
type View struct {
	Columns rel.Schema
	// Column is the index of the cursor's column, and Cell the text under the cursor. Columns is never empty.
	Column int
	Cell   string
	// Marked holds the columns that the user has marked, in that order.
	Marked []int
	// Rows holds some of the first rows. Null is empty text.
	Rows [][]string
}

// Name returns the name of the cursor's column, as a recipe writes it.
func (v View) Name() string { return spec.Plain(v.Columns[v.Column].Name) }

func (v View) columnType() rel.Type { return v.Columns[v.Column].Type }

// at returns the view with its cursor in another column. Cell stays as it is.
func (v View) at(column int) View {
	v.Column = column
	return v
}

// fromCursor returns a view of each column: the cursor's first, and then the others in order.
func (v View) fromCursor() []View {
	views := []View{v}
	for _, column := range v.Columns.Except(v.Column) {
		views = append(views, v.at(column))
	}
	return views
}

// texts returns the cells of the cursor's column that are not empty.
func (v View) texts() (texts []string) {
	for _, row := range v.Rows {
		if row[v.Column] != "" {
			texts = append(texts, row[v.Column])
		}
	}
	return texts
}

// countDistinct returns how many different cells the cursor's column has, apart from empty ones.
func (v View) countDistinct() int {
	texts := v.texts()
	slices.Sort(texts)
	return len(slices.Compact(texts))
}

// HoldsJSON reports whether most cells of the cursor's column are JSON objects or lists.
func (v View) HoldsJSON() bool { return mostly(v.texts(), IsJSON) }

// IsJSON reports whether text is a JSON object or list.
func IsJSON(text string) bool {
	text = strings.TrimSpace(text)
	return startsLikeJSON(text) && jsontext.Value(text).IsValid()
}

func startsLikeJSON(text string) bool {
	return strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")
}

func mostly(texts []string, holds func(string) bool) bool {
	return 2*countFunc(texts, holds) > len(texts)
}

func countFunc(texts []string, holds func(string) bool) (count int) {
	for _, text := range texts {
		if holds(text) {
			count++
		}
	}
	return count
}

// names returns the names of some columns as a recipe writes them.
func (v View) names(columns []int) []string { return spec.PlainNames(v.Columns.Pick(columns)) }

// measures parts the marked columns into those to group by and those to add up. A whole number that is marked first, as a year is, groups.
func (v View) measures() (keys, measures []int) {
	for i, column := range v.Marked {
		kind := v.Columns[column].Type.Kind
		if isKey := i == 0 && len(v.Marked) > 1 && kind == rel.Integer; kind.IsNumber() && !isKey || kind == rel.Duration {
			measures = append(measures, column)
		} else {
			keys = append(keys, column)
		}
	}
	return keys, measures
}

// measure returns the view with its cursor on the number that is most likely meant: a marked one, the cursor's, or the last.
func (v View) measure() View {
	isNumber := func(column int) bool { return v.Columns[column].Type.Kind.IsNumber() }
	if _, measures := v.measures(); measures != nil {
		return v.at(measures[0])
	}
	if isNumber(v.Column) && v.Column > 0 { // A number in the first column is mostly an id or a year.
		return v
	}
	for _, column := range slices.Backward(v.Columns.All()) {
		if isNumber(column) {
			return v.at(column)
		}
	}
	return v
}

// withMeasure returns the view with a number among its marked columns. If none is marked, the cursor's column counts as marked.
func (v View) withMeasure() View {
	if v.Marked == nil {
		v.Marked = []int{v.Column}
	}
	if measure := v.measure().Column; !slices.Contains(v.Marked, measure) {
		v.Marked = append(slices.Clone(v.Marked), measure)
	}
	return v
}

// chosenNames returns the names of the marked columns, or else of the cursor's.
func (v View) chosenNames() []string {
	if v.Marked == nil {
		return []string{v.Name()}
	}
	return v.names(v.Marked)
}

func (v View) shareOf(rows int) float64 { return float64(rows) / float64(max(len(v.Rows), 1)) }
