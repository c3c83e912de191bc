package layout

import "decant/engine"

// BadRows deals with the bad rows of one pass. Morsels run in any order, but rows are rejected in the order of the file.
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
func (t Turn) Refuse(at engine.Position, reason string, row []byte) error {
	if !t.rows.Reject {
		return t.rows.Log.Place(at).Errorf("%s", reason).Hintf("on_bad_row: reject leaves such rows out")
	}
	t.wait()
	return t.rows.Log.Reject(at, reason, string(row))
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
