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
