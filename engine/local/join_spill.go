package local

import (
	"sync/atomic"

	"decant/engine"
	"decant/engine/local/records"
	"decant/engine/store"
)

// A join whose right side does not fit in memory sorts both sides by partition. It then builds a table of as many right
// rows as fit, probes that with the left rows of the same partitions, and so on. A partition may span several
// tables, so one key may have any number of rows. In the end, the pairs are sorted by their left rows' ordinals.

// spillBuildSide moves a table's rows to a new spill.
func (j *joining) spillBuildSide(build *buildSide) (*spill, error) {
	defer build.Release()
	r := j.run
	r.positions = false
	later := r.newSpill(j.rightUses)
	later.next = beyondOrdinals // the rows that only the right side has come after all others
	var unpacker records.Unpacker
	var keys reading
	var ids []int32
	for next := 0; next < build.Len(); {
		ids = ids[:0]
		for id := next; id < min(build.Len(), next+records.BatchRows(len(build.Columns))); id++ {
			ids = append(ids, int32(id))
		}
		b := build.Rows(ids, &unpacker)
		next += b.Rows
		if _, err := j.hashKeys(j.rightKeys, b, &keys); err != nil {
			return later, err
		}
		if err := later.add(later.mark(b, &keys.Keys)); err != nil {
			return later, err
		}
	}
	return later, nil
}

// ledger remembers which left rows have found a match in some table.
type ledger struct {
	matched []atomic.Uint32 // a bit for each ordinal
	// open is the partition that a later table may have more of.
	open int64
}

// settle reports whether a row has just found its first match, and whether it is now sure to have none.
func (l *ledger) settle(b *engine.Batch, row int, found bool) (isFirst, isLone bool) {
	marks := b.Columns[len(b.Columns)-spillColumns:]
	ordinal := ordinalAt(marks[1], row)
	word, bit := &l.matched[ordinal/32], uint32(1)<<(ordinal%32)
	if found {
		return word.Or(bit)&bit == 0, false
	}
	return false, word.Load()&bit == 0 && ordinalAt(marks[0], row) != l.open
}

// partitioned is the left side's rows, by partition.
type partitioned struct {
	*store.Table
	starts [records.Partitions + 1]int64
}

func (j *joining) partition(left engine.Stream) (*partitioned, error) {
	p, rows := &partitioned{Table: store.NewTable(len(j.leftUses) + spillColumns)}, j.newSpill(j.leftUses)
	defer rows.Close()
	err := engine.Drain(j.ctx, left, func(b *engine.Batch, _ int, keys *reading) error {
		_, err := j.hashKeys(j.leftKeys, b, keys)
		return err
	}, func(b *engine.Batch, keys *reading) error {
		for row := range b.Rows {
			p.starts[keys.Partition(row)+1]++
		}
		return rows.add(rows.mark(b, &keys.Keys))
	})
	if err != nil {
		return nil, err
	}
	for i := range records.Partitions {
		p.starts[i+1] += p.starts[i]
	}
	sorted, err := rows.Rows()
	if err != nil {
		return nil, err
	}
	return p, p.Append(j.ctx, sorted)
}

func (j *joining) joinSpilled(leftRows engine.Stream, right *spill) (engine.Stream, error) {
	defer right.Close()
	left, err := j.partition(leftRows)
	if err != nil {
		return engine.Stream{}, err
	}
	pairs := j.newSorter(j.outUses, textOperands(len(j.outUses)))
	if err := j.joinPartitions(left, right, pairs); err != nil {
		pairs.Close()
		return engine.Stream{}, err
	}
	return pairs.Rows()
}

func (j *joining) joinPartitions(left *partitioned, right *spill, pairs *sorter) error {
	rightRows, err := right.Rows()
	if err != nil {
		return err
	}
	ledger := &ledger{matched: make([]atomic.Uint32, left.Len()/32+1)}
	uses := relation{uses: j.rightUses}.widened(rightRows, spillColumns).uses
	build := j.newBuildSide(uses)
	defer func() { build.Release() }()
	probeUpTo := func(last int64) error {
		rows := left.Range(left.starts[ledger.open], left.starts[min(last+1, records.Partitions)])
		ledger.open = last
		err := pairs.addAll(j.probeAll(rows, build, ledger))
		build.Release()
		build = j.newBuildSide(uses)
		return err
	}
	err = engine.Drain(j.ctx, rightRows, j.pack(build.Layout), func(b *engine.Batch, p *packing) error {
		build.Append(p.block, &p.Keys)
		if !build.Full() {
			return nil
		}
		return probeUpTo(ordinalAt(b.Columns[right.partitionColumn()], b.Rows-1))
	})
	if err != nil {
		return err
	}
	return probeUpTo(records.Partitions)
}
