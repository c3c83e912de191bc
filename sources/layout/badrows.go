package layout

import "decant/engine"

// BadRows deals with the bad rows of one pass. Morsels run in any order, but rows are rejected in the order of the file.
type BadRows struct {
	Log    *engine.Log
	Reject bool
	order  engine.Sequencer
}

// Turn is one morsel's share of BadRows. Its End has to be called.
type Turn struct {
	rows *BadRows
	turn engine.Turn // set only if rows are rejected
}

// Next returns the turn of the next morsel.
func (b *BadRows) Next() Turn {
	turn := Turn{rows: b}
	if b.Reject {
		turn.turn = b.order.Join()
	}
	return turn
}

// Refuse returns the error for a bad row, or else rejects it once the morsels before have ended.
func (t Turn) Refuse(at engine.Position, reason string, row []byte) error {
	if !t.rows.Reject {
		return t.rows.Log.Place(at).Errorf("%s", reason).Hintf("on_bad_row: reject leaves such rows out")
	}
	t.turn.Wait()
	return t.rows.Log.Reject(at, reason, string(row))
}

// End lets the next morsel reject rows.
func (t Turn) End() {
	if t.rows.Reject {
		t.turn.Leave()
	}
}
