package local

import (
	"bytes"
	"sync/atomic"

	"decant/engine"
	"decant/engine/diag"
)

// changedCells counts, on all cores, the cells that an operator changes.
type changedCells struct{ count atomic.Int64 }

func (c *changedCells) add(before, after engine.Vector) {
	var count int64
	for row, old := range before.Cells {
		if cell := after.Cells[row]; cell.IsNull() != old.IsNull() || !bytes.Equal(cell.In(after.Data), old.In(before.Data)) {
			count++
		}
	}
	c.count.Add(count)
}

// tellAfter notes the count once the rows have ended. If a limit ends them early there is no note,
// since the count would depend on how far the cores had read ahead.
func (c *changedCells) tellAfter(rows engine.Stream, log *engine.Log) engine.Stream {
	return rows.AfterFinish(func() error {
		count := int(c.count.Load())
		log.Add(0, diag.Countf(count, "cell", "changed %s"))
		if count == 0 && !log.Partial() {
			log.Add(0, diag.Notef("changed no cell"))
		}
		return nil
	})
}
