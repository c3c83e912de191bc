package layout

import (
	"maps"
	"slices"
	"strings"

	"decant/engine"
)

// Guard returns what describes the rows that Rows might leave out. It reports false if the table does not fill the grid below its header.
func (t *Table) Guard() (engine.RowGuard, bool) {
	guard := engine.RowGuard{Hint: `tot|sum|sam|rge|[^\x00-\x7f]|[-=_:]`, LabelColumns: t.profile.labelColumns, Sparse: max(1, t.profile.filled/2)}
	if !t.KeepTotals {
		var whole []string
		for _, word := range slices.Sorted(maps.Keys(labels)) {
			whole = append(whole, strings.Join(strings.Split(word, ""), `\PL*`))
		}
		parts := strings.Join(labelParts, "|")
		guard.Label = `^\PL*(?:` + strings.Join(whole, "|") + `)\PL*(?:$|[(（])|^\PL*(?:(?:sub|grand)\PL+)?(?:` + parts + `)(?:[^a-z]|$)|` +
			`(?:^|[^a-z])(?:` + parts + `)\PL*$`
		guard.NeedsFirst = len(t.Names) > 1 && t.profile.columns[0].always
	}
	if !t.KeepBlank {
		guard.Rule = `^[` + ruleSigns + ` +|:"]{3,}$`
		if len(t.header) > 0 {
			guard.FirstName = t.header[0].cell(0)
		}
	}
	if !t.KeepNotes {
		guard.Note = noteStart.String()
		if len(t.Names) > 1 {
			guard.Prose = `\S\s+\S+\s+\S+\s+\S|\pL(?:：|:$|: )|[\x{4e00}-\x{9fff}]{10}`
		}
	}
	return guard, t.Range == Range{} && t.Left == 0 && t.Footer == 0 && len(t.header) <= 1
}

// Named returns the number of columns without the nameless ones at the end, which the first rows leave empty.
func (t *Table) Named() int { return len(t.Names) - len(t.spare) }
