package layout

import (
	"bytes"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// Tally counts rows of some sort, and keeps the position of the first.
type Tally struct {
	Count int
	First engine.Position
}

// Add counts n rows from a position on.
func (t *Tally) Add(at engine.Position, n int) {
	if t.Count == 0 {
		t.First = at
	}
	t.Count += n
}

// NoteBlank tells of rows that were skipped because all their cells are empty.
func NoteBlank(log *engine.Log, blank Tally) {
	log.Add(blank.First, diag.Countf(blank.Count, "blank row", "skipped %s").
		Hintf("blank_rows: keep reads such rows as nulls"))
}

var totalWords = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "合计", "总计", "合計", "總計"}

// NoteTotal tells if the last row of a file's last batch looks like a sum of the others, which a step would count twice.
func NoteTotal(log *engine.Log, last *engine.Batch) {
	if last.Rows == 0 || len(last.Columns) < 2 {
		return
	}
	row := last.Rows - 1
	for _, column := range last.Columns {
		if label := bytes.Trim(column.Bytes(row), " :："); len(label) > 0 {
			if slices.Contains(totalWords, strings.ToLower(string(label))) {
				log.Add(last.Position(row), diag.Notef("the last row looks like a total (%q) and is read as data", label).
					Hintf("a filter step can leave it out"))
			}
			return
		}
	}
}
