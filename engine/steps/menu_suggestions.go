package steps

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Suggestion is a step that the menu offers first, because of something in the data.
type Suggestion struct {
	// Step names the step, and Fields fill in its form. Step is empty in a suggestion of Nulls.
	Step   string
	Fields *spec.Value
	// Nulls holds the words in Column that seem to mean null.
	Nulls  []string
	Column string
	// Why is the menu's line about what was seen in the data.
	Why string
}

// Suggest returns at most one suggestion of each kind. It prefers the cursor's column to the others.
func Suggest(view View) (found []Suggestion) {
	if suggestion, ok := suggestUnpivot(view); ok {
		found = append(found, suggestion)
	}
	columns := view.fromCursor()
	for _, suggest := range []func(View) (Suggestion, bool){
		suggestParse, suggestExtract, suggestSplit, suggestClean, suggestFill, suggestNulls, suggestUnit, suggestCast,
	} {
		for _, column := range columns {
			if suggestion, ok := suggest(column); ok {
				found = append(found, suggestion)
				break
			}
		}
	}
	return found
}

// suggestion returns a suggestion for the cursor's column. finding continues a sentence that starts with the column's name.
func (v View) suggestion(step string, fields *spec.Value, finding string) Suggestion {
	name := v.Columns[v.Column].Name
	return Suggestion{Step: step, Fields: fields, Column: name, Why: name + " " + finding}
}

func suggestUnpivot(view View) (Suggestion, bool) {
	group := repeated(view)
	if len(group) == 0 || len(group) == 1 && len(group[0].columns) <= 2 {
		return Suggestion{}, false
	}
	first := view.Columns[group[0].columns[0]]
	last := view.Columns[slices.Max(group[len(group)-1].columns)]
	return Suggestion{Step: "unpivot", Fields: proposeUnpivot(view), Why: first.Name + " … " + last.Name + " repeat"}, true
}

func suggestExtract(view View) (Suggestion, bool) {
	if !view.HoldsJSON() {
		return Suggestion{}, false
	}
	return view.suggestion("extract", proposeExtract(view), "holds JSON"), true
}

func suggestSplit(view View) (Suggestion, bool) {
	if !view.columnType().Kind.IsText() || view.HoldsJSON() {
		return Suggestion{}, false
	}
	texts := view.texts()
	for _, separator := range []string{"|", ";", "；", "、", ",", "，"} {
		// Sentences have commas too, so only text with short items counts as a list.
		isList := func(text string) bool {
			const longestItem = 24
			items := strings.Split(text, separator)
			return len(items) > 1 && !isMoney(text) && !slices.ContainsFunc(items, func(item string) bool { return len(item) > longestItem })
		}
		if mostly(texts, isList) {
			example := texts[slices.IndexFunc(texts, isList)]
			return view.suggestion("split", proposeSplit(view), "holds lists, as in "+diag.Quote(example)), true
		}
	}
	return Suggestion{}, false
}

// isMoney reports whether text is an amount with a currency, whose commas part no list.
func isMoney(text string) bool {
	return slices.ContainsFunc([]byte{'.', ','}, func(mark byte) bool {
		unit, _ := new(cells.Number).ParseAmount(cells.Trim([]byte(text)), mark)
		return unit != nil
	})
}

func suggestClean(view View) (Suggestion, bool) {
	for _, text := range view.texts() {
		if text != strings.TrimSpace(text) {
			return view.suggestion("clean", proposeClean(view), "has stray spaces, as in "+diag.Quote(text)), true
		}
	}
	return Suggestion{}, false
}

// suggestFill finds a column that names each group once, in the first of its rows.
func suggestFill(view View) (Suggestion, bool) {
	const labelColumns = 2 // Labels stand at the left. A column of remarks has gaps too.
	texts := view.texts()
	if view.Column >= labelColumns || !view.columnType().Kind.IsText() || len(texts) < 2 || 2*len(texts) > len(view.Rows) {
		return Suggestion{}, false
	}
	if view.Rows[0][view.Column] == "" || len(slices.Compact(slices.Clone(texts))) < len(texts) {
		return Suggestion{}, false
	}
	fields := spec.Mapping("columns", []string{view.Name()}, "direction", "down")
	return view.suggestion("fill", fields, "is blank below each value, as in a report"), true
}

// invalidValues returns the distinct cells that are not numbers, if the cursor's column is one of numbers.
// It keeps placeholders for null, such as n/a, apart from the others.
func invalidValues(view View) (placeholders, others []string) {
	t := view.columnType()
	if !t.Kind.IsNumber() || !t.HasInvalid {
		return nil, nil
	}
	reader := cells.NewReader(t, time.UTC)
	var number cells.Number
	for _, text := range view.texts() {
		cell := cells.Trim([]byte(text))
		word := string(cell)
		if reader.ParseNumber(cell, &number) || slices.Contains(placeholders, word) || slices.Contains(others, word) {
			continue
		}
		if cells.IsPlaceholder(cell) {
			placeholders = append(placeholders, word)
		} else {
			others = append(others, word)
		}
	}
	return placeholders, others
}

func suggestNulls(view View) (Suggestion, bool) {
	words, _ := invalidValues(view)
	if words == nil {
		return Suggestion{}, false
	}
	suggestion := view.suggestion("", nil, fmt.Sprintf("is numbers but for %s; read that as null", diag.List(words)))
	suggestion.Nulls = words
	return suggestion, true
}

func suggestUnit(view View) (Suggestion, bool) {
	_, words := invalidValues(view)
	if view.columnType().Spelling == rel.Measured {
		words = slices.DeleteFunc(view.texts(), func(text string) bool { return cells.UnknownUnit([]byte(text)) == "" })
	}
	if len(words) == 0 {
		return Suggestion{}, false
	}
	// Taking off one of several units would mix grams with kilograms.
	unit := cells.UnknownUnit([]byte(words[0]))
	if unit == "" || slices.ContainsFunc(words, func(word string) bool { return cells.UnknownUnit([]byte(word)) != unit }) {
		return Suggestion{}, false
	}
	fields := spec.Mapping("columns", []string{view.Name()}, "find", `\s*`+regexp.QuoteMeta(unit)+"$", "regex", true)
	return view.suggestion("replace", fields, "is numbers in "+unit+"; take the unit off"), true
}

func suggestCast(view View) (Suggestion, bool) {
	_, words := invalidValues(view)
	// The cast would blank them, and a cell that has digits holds a value.
	if slices.ContainsFunc(words, func(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }) {
		return Suggestion{}, false
	}
	if words == nil {
		return Suggestion{}, false
	}
	fields := spec.Mapping("columns", []string{view.Name()}, "to", view.columnType().String(), "on_error", "blank")
	return view.suggestion("cast", fields, "is numbers but for "+diag.Quote(words[0])), true
}
