package layout

import (
	"bytes"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// Tally counts rows of some sort, and keeps the place of the first.
type Tally struct {
	Count int
	First engine.Position
}

// Add counts n rows from a place on.
func (t *Tally) Add(place engine.Position, n int) {
	if t.Count == 0 {
		t.First = place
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

// BadRows deals with the bad rows of one reading, whose morsels run in any order.
type BadRows struct {
	Log    *engine.Log
	Reject bool
	last   chan struct{}
}

// Turn is one morsel's share of BadRows. Its End has to be called.
type Turn struct {
	rows         *BadRows
	before, done chan struct{}
}

// Next returns the turn of the next morsel.
func (b *BadRows) Next() Turn {
	turn := Turn{rows: b}
	if b.Reject {
		turn.before, turn.done = b.last, make(chan struct{})
		b.last = turn.done
	}
	return turn
}

// Refuse returns the error for a bad row, or else rejects it once the morsels before have ended.
func (t Turn) Refuse(place engine.Position, reason string, row []byte) error {
	if !t.rows.Reject {
		return t.rows.Log.Place(place).Errorf("%s", reason).Hintf("on_bad_row: reject leaves such rows out")
	}
	t.wait()
	return t.rows.Log.Reject(place, reason, string(row))
}

// End lets the next morsel reject rows.
func (t Turn) End() {
	t.wait()
	if t.done != nil {
		close(t.done)
	}
}

func (t Turn) wait() {
	if t.before != nil {
		<-t.before
	}
}
