package local

import (
	"fmt"
	"slices"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/store"
)

func (r run) assert(node *rel.Assert) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	schema := node.Schema()
	// In a pass over the first rows, earlier steps may give sums or gaps that all rows would not.
	// So a broken rule counts only if the pass turns out to have seen every row.
	var deferred error
	var once sync.Once
	rows := engine.MapRejecting(in, r.Log, func(b *engine.Batch, s *gathered, refuse engine.Reject, emit engine.Emit) error {
		s.rows = s.rows[:0]
		for row := range b.Rows {
			broken := slices.IndexFunc(node.Rules, func(rule rel.Rule) bool { return string(b.Columns[rule.Broken].Bytes(row)) == "true" })
			if broken >= 0 && node.Reject {
				refuse(b.Position(row), complaint(node.Rules[broken], schema, b, row), engine.RowText(b.Columns[:node.Width], row))
				continue
			}
			if broken >= 0 {
				failure := func() error {
					reason := complaint(node.Rules[broken], schema, b, row)
					return diag.InStep(r.Log.Place(b.Position(row)).Errorf("%s", reason), r.Log.Step())
				}
				if !r.Head {
					return failure()
				}
				once.Do(func() { deferred = failure() })
			}
			s.rows = append(s.rows, int32(row))
		}
		return s.emitRows(&engine.Batch{Rows: b.Rows, Columns: b.Columns[:node.Width], Positions: b.Positions}, emit)
	})
	if !node.MayStop() {
		return rows, nil
	}
	held := store.NewTable(node.Width)
	err = held.Append(r.ctx, rows)
	if err != nil || r.isPartial() {
		return held.Rows(), err
	}
	if deferred != nil {
		return engine.Stream{}, deferred
	}
	return held.Rows(), diag.InStep(checkCount(node, held.Len()), r.Log.Step())
}

func checkCount(node *rel.Assert, rows int64) error {
	if rows < node.MinRows {
		return fmt.Errorf("found %s, and min_rows is %s", diag.Count(rows, "row"), diag.Number(node.MinRows))
	}
	if rows > node.MaxRows {
		return fmt.Errorf("found %s, and max_rows is %s", diag.Count(rows, "row"), diag.Number(node.MaxRows))
	}
	return nil
}

func complaint(rule rel.Rule, schema rel.Schema, b *engine.Batch, row int) string {
	if len(rule.Show) == 0 {
		return rule.Reason
	}
	return rule.Reason + ": " + showCells(schema, b, rule.Show, row)
}

// showCells formats some cells of a row for a message.
func showCells(schema rel.Schema, b *engine.Batch, columns []int, row int) string {
	shown := make([]string, len(columns))
	for i, column := range columns {
		text := "null"
		if !b.Columns[column].Cells[row].IsNull() {
			text = diag.Quote(b.Columns[column].Bytes(row))
		}
		shown[i] = schema[column].Name + " is " + text
	}
	return diag.List(shown)
}
