package steps

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/spec"
)

// Suggestion is something that the data calls for.
type Suggestion struct {
	// Step names a step, and Fields are for its form. For a suggestion of Nulls it is empty.
	Step   string
	Fields *spec.Value
	// Nulls holds the words in Column that seem to mean null.
	Nulls  []string
	Column string
	// Why is what was seen.
	Why string
}

// Suggest returns the suggestions for a view: at most one of each kind, for the cursor's column if that calls for it.
func Suggest(view View) (found []Suggestion) {
	if group := repeated(view); len(group) > 1 || len(group) == 1 && len(group[0].columns) > 2 {
		first, last := group[0].columns[0], group[len(group)-1].columns
		why := view.Columns[first].Name + " … " + view.Columns[last[len(last)-1]].Name + " repeat"
		found = append(found, Suggestion{Step: "unpivot", Fields: proposeUnpivot(view), Why: why})
	}
	columns := append([]int{view.Column}, view.Columns.Except(view.Column)...)
	for _, check := range []func(View, []string) (Suggestion, bool){suggestExtract, suggestSplit, suggestClean, suggestNulls, suggestCast} {
		for _, view.Column = range columns {
			suggestion, ok := check(view, view.filled())
			if !ok {
				continue
			}
			suggestion.Column = view.Columns[view.Column].Name
			suggestion.Why = suggestion.Column + " " + suggestion.Why
			if kind, err := Find(suggestion.Step); err == nil && suggestion.Fields == nil && kind.Propose != nil {
				suggestion.Fields = kind.Propose(view)
			}
			found = append(found, suggestion)
			break
		}
	}
	return found
}

// filled returns the cells of the cursor's column that hold something.
func (v View) filled() (texts []string) {
	for _, row := range v.Rows {
		if row[v.Column] != "" {
			texts = append(texts, row[v.Column])
		}
	}
	return texts
}

// HoldsJSON reports whether most cells of the cursor's column are JSON objects or lists.
func (v View) HoldsJSON() bool { return mostly(v.filled(), IsJSON) }

// IsJSON reports whether text is a JSON object or list.
func IsJSON(text string) bool {
	text = strings.TrimSpace(text)
	return (strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[")) && jsontext.Value(text).IsValid()
}

func mostly(texts []string, holds func(string) bool) bool {
	count := 0
	for _, text := range texts {
		if holds(text) {
			count++
		}
	}
	return 2*count > len(texts)
}

func suggestExtract(view View, _ []string) (Suggestion, bool) {
	return Suggestion{Step: "extract", Why: "holds JSON"}, view.HoldsJSON()
}

func suggestSplit(view View, texts []string) (Suggestion, bool) {
	if !view.Columns[view.Column].Type.Kind.IsText() || view.HoldsJSON() {
		return Suggestion{}, false
	}
	for _, separator := range []string{"|", ";", "；", "、", ",", "，"} {
		// The items of a list are short. Sentences have commas too.
		isList := func(text string) bool {
			const longestItem = 24
			items := strings.Split(text, separator)
			return len(items) > 1 && !slices.ContainsFunc(items, func(item string) bool { return len(item) > longestItem })
		}
		if mostly(texts, isList) {
			return Suggestion{Step: "split", Why: "holds lists, as in " + diag.Quote(texts[slices.IndexFunc(texts, isList)])}, true
		}
	}
	return Suggestion{}, false
}

func suggestClean(_ View, texts []string) (Suggestion, bool) {
	at := slices.IndexFunc(texts, func(text string) bool { return text != strings.TrimSpace(text) })
	if at < 0 {
		return Suggestion{}, false
	}
	return Suggestion{Step: "clean", Why: "has stray spaces, as in " + diag.Quote(texts[at])}, true
}

// oddWords returns the different cells that are no numbers, in a column of numbers that has some.
func oddWords(view View, texts []string, placeholders bool) (words []string) {
	t := view.Columns[view.Column].Type
	if !t.Kind.IsNumber() || !t.HasInvalid {
		return nil
	}
	for _, text := range texts {
		var number cells.Number
		word := cells.Trim([]byte(text))
		if !number.Parse(word, cells.DecimalMark(t.Spelling)) && cells.IsPlaceholder(word) == placeholders && !slices.Contains(words, string(word)) {
			words = append(words, string(word))
		}
	}
	return words
}

func suggestNulls(view View, texts []string) (Suggestion, bool) {
	words := oddWords(view, texts, true)
	return Suggestion{Nulls: words, Why: fmt.Sprintf("is numbers but for %s; read that as null", diag.List(words))}, words != nil
}

func suggestCast(view View, texts []string) (Suggestion, bool) {
	words := oddWords(view, texts, false)
	if words == nil {
		return Suggestion{}, false
	}
	return Suggestion{
		Step: "cast", Why: "is numbers but for " + diag.Quote(words[0]),
		Fields: spec.Mapping("columns", []string{view.Name()}, "to", view.Columns[view.Column].Type.String(), "on_error", "blank"),
	}, true
}
