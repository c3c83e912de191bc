package engine

import (
	"sync/atomic"
	"unsafe"

	"decant/engine/diag"
	"decant/engine/rel"
)

// Coalesce joins small batches, for an operator whose cost is mostly per batch.
// It leaves out the columns that have no use.
func Coalesce(s Stream, uses []rel.Use) Stream {
	const targetBytes, maxMorsels = 3 << 19, 16
	var spare FreeList[joined]
	// How many morsels to take is decided before they have run, so it goes by the size of earlier ones.
	var morselBytes atomic.Int64
	var failure error
	morselBytes.Store(targetBytes)
	next := s.Next
	s.Next = func() (Morsel, error) {
		var morsels []Morsel
		wanted := int(min(max(targetBytes/(morselBytes.Load()+1), 1), maxMorsels))
		for len(morsels) < wanted && failure == nil {
			var morsel Morsel
			morsel, failure = next()
			if failure == nil {
				morsels = append(morsels, morsel)
			}
		}
		if morsels == nil {
			return nil, failure
		}
		return func(emit Emit) (err error) {
			j := spare.Get()
			defer spare.Put(j)
			add := func(b *Batch) error {
				if err != nil { // after a failure the other morsels still run, but their rows are dropped
					return err
				}
				size := b.footprint()
				morselBytes.Store(int64(size))
				if len(morsels) == 1 {
					return emit(b)
				}
				if j.batch.Rows == 0 {
					j.reserve(b, uses, min(len(morsels), 1+targetBytes/size))
				}
				j.add(b, uses)
				if j.batch.footprint() < 2*targetBytes {
					return nil
				}
				return j.flush(emit)
			}
			for _, morsel := range morsels {
				// A panic must not skip the other morsels, since later ones may wait for them.
				morselErr := diag.Catch(func() error { return morsel(add) })
				if err == nil {
					err = morselErr
				}
			}
			// The rows before a failure are passed on first, since a later operator may fail on one of them.
			if earlier := j.flush(emit); earlier != nil {
				return earlier
			}
			return err
		}, nil
	}
	return s
}

// footprint returns about how much memory a batch takes.
func (b *Batch) footprint() (size int) {
	var last *byte
	for _, column := range b.Columns {
		size += len(column.Cells) * int(unsafe.Sizeof(Cell(0)))
		if column.Cells != nil && unsafe.SliceData(column.Data) != last {
			size += len(column.Data)
			last = unsafe.SliceData(column.Data)
		}
	}
	return size + b.Rows
}

// joined is a copy of several batches as one.
type joined struct {
	batch Batch
	pool  DataPool
}

// reserve makes room in an empty copy for some batches like b, which wastes less memory than growing by steps.
func (j *joined) reserve(b *Batch, uses []rel.Use, batches int) {
	rows, text := b.Rows*batches, 0
	j.batch.Columns = Resize(j.batch.Columns, len(b.Columns))
	for i, column := range b.Columns {
		if uses[i] != 0 {
			j.batch.Columns[i].Cells = Resize(j.batch.Columns[i].Cells, rows)[:0]
			text = max(text, len(column.Data)*batches)
		}
	}
	j.batch.Positions, j.pool.Data = Resize(j.batch.Positions, rows)[:0], Resize(j.pool.Data, text)[:0]
}

func (j *joined) add(b *Batch, uses []rel.Use) {
	out := &j.batch
	out.Columns = Resize(out.Columns, len(b.Columns))
	j.pool.Forget()
	for i, column := range b.Columns {
		if uses[i] != 0 {
			out.Columns[i].Cells = j.pool.Adopt(out.Columns[i].Cells[:out.Rows], column)
		}
	}
	for i := range out.Columns {
		out.Columns[i].Data = j.pool.Data
	}
	if b.Positions == nil {
		out.Positions = append(out.Positions[:out.Rows], make([]Position, b.Rows)...)
	} else {
		out.Positions = append(out.Positions[:out.Rows], b.Positions...)
	}
	out.Rows += b.Rows
}

func (j *joined) flush(emit Emit) error {
	if j.batch.Rows == 0 {
		return nil
	}
	defer func() {
		j.batch.Rows = 0
		j.pool.Data = j.pool.Data[:0]
	}()
	return emit(&j.batch)
}
