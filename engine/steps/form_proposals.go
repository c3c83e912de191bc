package steps

import (
	"slices"
	"strconv"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
	"decant/engine/spec"
)

// This file holds the proposals that look at the data to fill in a new step's form.
// One that needs only the cursor's column stands in its step's declaration.

// proposeColumns proposes the cursor's column, for a step whose main field is columns.
func proposeColumns(view View) *spec.Value { return spec.Mapping("columns", []string{view.Name()}) }

// proposeCast proposes the type that the cursor's column has or, for text, that its cell suggests.
func proposeCast(view View) *spec.Value {
	kind := view.columnType().Kind
	if kind == rel.Text || kind == rel.Unknown {
		kind = apparentKind(cells.Trim([]byte(view.Cell)))
	}
	return spec.Mapping("columns", []string{view.Name()}, "to", kind.String())
}

// apparentKind returns the kind that a cell of text looks like. No type states its
// order of day and month, so unlike a cells.Reader this goes by a date's shape alone.
func apparentKind(cell []byte) rel.Kind {
	var number cells.Number
	if number.Parse(cell, '.') {
		if number.Scale == 0 {
			return rel.Integer
		}
		return rel.Decimal
	}
	var datetime cells.DateTime
	if !datetime.Parse(cell) {
		return rel.Text
	}
	if datetime.HasTime {
		return rel.Timestamp
	}
	return rel.Date
}

// proposeClean turns on what the cursor's column needs.
func proposeClean(view View) *spec.Value {
	hasExtraSpace := func(cell string) bool { return strings.Join(strings.Fields(cell), " ") != strings.TrimSpace(cell) }
	// Full-width punctuation does not count, since it is normal in Chinese prose.
	hasWideLetter := func(cell string) bool {
		return strings.ContainsFunc(cell, func(r rune) bool {
			return r >= '０' && r <= '９' || r >= 'Ａ' && r <= 'Ｚ' || r >= 'ａ' && r <= 'ｚ'
		})
	}
	fields := proposeColumns(view)
	texts := view.texts()
	if slices.ContainsFunc(texts, hasExtraSpace) {
		fields = fields.With("collapse", spec.Of(true))
	}
	if slices.ContainsFunc(texts, hasWideLetter) {
		fields = fields.With("half_width", spec.Of(true))
	}
	return fields
}

// proposeCombine takes the cursor's column and its neighbour.
func proposeCombine(view View) *spec.Value {
	first := max(0, min(view.Column, len(view.Columns)-2))
	pair := view.Columns[first:min(first+2, len(view.Columns))]
	return spec.Mapping("columns", spec.PlainNames(pair), "name", freeName(view.Columns, "combined"))
}

// proposeExtract takes the cursor's column if it holds JSON, and otherwise the first that does.
func proposeExtract(view View) *spec.Value {
	for _, column := range view.fromCursor() {
		if slices.ContainsFunc(column.texts(), startsLikeJSON) {
			return spec.Mapping("column", column.Name())
		}
	}
	return spec.Mapping("column", view.Name())
}

// proposeFetch leaves the origin to the user: a preview would otherwise ask whatever server the data names.
func proposeFetch(view View) *spec.Value {
	fields := spec.Mapping("column", view.Name(), "name", spec.Plain(freeName(view.Columns, "content")))
	if slices.ContainsFunc(view.texts(), func(cell string) bool { return strings.Contains(cell, "://") }) {
		return fields
	}
	return fields.With("folder", spec.Scalar("."))
}

// proposeGroup counts the rows for each value of the cursor's column.
// After an unpivot, it joins the values of each key instead, which is the usual next step.
func proposeGroup(view View) *spec.Value {
	by := view.Name()
	aggregate := spec.Mapping("name", freeName(view.Columns, "rows"), "op", "count")
	if view.Columns.Index("key") >= 0 && view.Columns.Index("value") >= 0 {
		by = "key"
		aggregate = spec.Mapping("name", "values", "op", "concat", "column", "value")
	}
	return spec.Mapping("by", []string{by}, "aggregates", []*spec.Value{aggregate})
}

// proposePivot takes the columns named key and value. Failing those, the value is the last
// column, and the key is the one with the fewest distinct cells, or the later of two that tie.
func proposePivot(view View) *spec.Value {
	value := view.Columns.Index("value")
	if value < 0 {
		value = len(view.Columns) - 1
	}
	key := view.Columns.Index("key")
	if key < 0 {
		key = max(value-1, 0)
		fewest := len(view.Rows) + 1
		for _, column := range view.Columns.Except(value) {
			if distinct := view.at(column).countDistinct(); distinct > 1 && distinct <= fewest {
				key, fewest = column, distinct
			}
		}
	}
	by := spec.PlainNames(view.Columns.Pick(view.Columns.Except(key, value)))
	return spec.Mapping("by", by, "key", view.at(key).Name(), "value", []string{view.at(value).Name()})
}

// proposeSplit cuts at the commonest separator. Cells with many parts of uneven number are lists, so they become rows.
func proposeSplit(view View) *spec.Value {
	const maxColumns = 4
	texts := view.texts()
	separator := commonestSeparator(texts)
	fields := spec.Mapping("column", view.Name(), "separator", separator)
	if slices.ContainsFunc(texts, func(cell string) bool { return strings.Contains(cell, separator+" ") }) {
		fields = fields.With("trim", spec.Of(true))
	}
	var counts []int
	for _, cell := range texts {
		counts = append(counts, strings.Count(cell, separator)+1)
	}
	parts := slices.Max(append(counts, 2))
	if parts > maxColumns && slices.Min(counts) < parts {
		return fields.With("rows", spec.Of(true))
	}
	names := view.Columns.Names()
	for i := range parts {
		names = append(names, view.Name()+"_"+strconv.Itoa(i+1))
	}
	return fields.With("into", spec.Of(rel.FreeNames(names)[len(view.Columns):]))
}

// commonestSeparator returns the separator that the most texts hold, or a comma if they hold none.
func commonestSeparator(texts []string) string {
	best, most := ",", 0
	for _, separator := range []string{",", "，", ";", "；", "、", "|", "\t", "\n", "/", " - ", "-", ":", "：", "_", "@", " "} {
		if count := countFunc(texts, func(text string) bool { return strings.Contains(text, separator) }); count > most {
			best, most = separator, count
		}
	}
	return best
}
