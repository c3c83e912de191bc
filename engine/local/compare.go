package local

import (
	"errors"
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// comparing passes the old rows and then the new ones through one hash table, which holds the first row of each key.
// A new row that finds an old one there is compared with it, and any other row that finds its key is a repeat.
// Once the table is full, the rows of further keys are set aside, and then go the same way a few partitions at a time.
type comparing struct {
	run
	node *rel.Compare
	keys []operand

	table  *records.Table
	latest records.Array[keyedRow] // for each record, the last row that had its key
	later  *spill
	// The rows of both sides are numbered together. firstNew is the ordinal of the first new one.
	next, firstNew int64

	changes *changeList
	repeat  *repeatedKey

	found, pairRows, pairIDs, added []int32
	unpacker                        records.Unpacker
}

type keyedRow struct {
	ordinal int64
	at      engine.Position
}

// keyedRowBytes is the size of a keyedRow.
const keyedRowBytes = 16

type repeatedKey struct {
	first, again keyedRow
	key, hint    string
}

func (r run) compare(node *rel.Compare) (engine.Stream, error) {
	r.limited = false
	c := &comparing{run: r, node: node, keys: textOperands(node.New.Schema().All()[node.Width():]...), firstNew: beyondOrdinals}
	c.changes = r.newChangeList(node)
	c.startTable()
	defer c.close()
	if err := c.readAll(); err != nil {
		c.changes.Close()
		return engine.Stream{}, err
	}
	return c.changes.rows()
}

func (c *comparing) startTable() {
	uses := slices.Repeat([]rel.Use{rel.UseCell}, c.node.Width())
	c.table, c.latest = records.NewTable(layoutOf(uses, false), c.engine.budget), records.Array[keyedRow]{}
}

func (c *comparing) close() {
	c.table.Release()
	if c.later != nil {
		c.later.Close()
	}
}

func (c *comparing) readAll() error {
	err := c.readSide(c.node.Old)
	if err == nil {
		c.firstNew = c.next
		err = c.readSide(c.node.New)
	}
	if err != nil && !errors.Is(err, errFound) {
		return err
	}
	// Even after a repeat the rows that were set aside are searched, so that the first is told whatever the memory.
	if c.later != nil {
		if err := c.endTable(); err != nil {
			return err
		}
		if err := replay(c.later, c.hash, c.foldMarked, c.endTable); err != nil {
			return err
		}
	}
	// The first rows of a source may give a key twice where all rows would not.
	if c.repeat != nil && !c.isPartial() {
		return c.repeatError()
	}
	return c.endTable()
}

func (c *comparing) hash(b *engine.Batch, _ int, keys *reading) error {
	_, err := c.hashKeys(c.keys, b, keys)
	return err
}

// readSide stops with errFound at a repeated key.
func (c *comparing) readSide(side rel.Node) error {
	in, err := c.input(side)
	if err != nil {
		return err
	}
	var own reading
	return engine.Drain(c.ctx, in.Stream, c.hash, func(b *engine.Batch, keys *reading) (err error) {
		first := c.next
		c.next += int64(b.Rows)
		if c.later == nil && c.table.Full() {
			c.later = c.withPositions().newSpill(rel.UseAll(side.Schema(), rel.UseCell))
			c.later.next = first
		}
		if c.later == nil {
			err = c.fold(b, &keys.Keys, func(row int) int64 { return first + int64(row) })
		} else {
			c.found = c.table.Find(&keys.Keys, c.found)
			err = c.later.divert(b, &keys.Keys, c.found, func(held *engine.Batch) error {
				if err := c.hash(held, 0, &own); err != nil {
					return err
				}
				return c.foldMarked(held, &own)
			})
		}
		if err == nil && c.repeat != nil && !c.Head {
			return errFound
		}
		return err
	})
}

// foldMarked is fold for rows that a spill has marked.
func (c *comparing) foldMarked(b *engine.Batch, keys *reading) error {
	ordinals := b.Columns[c.later.ordinalColumn()]
	return c.fold(b, &keys.Keys, func(row int) int64 { return ordinalAt(ordinals, row) })
}

func (c *comparing) fold(b *engine.Batch, keys *records.Keys, ordinalOf func(row int) int64) error {
	known := c.table.Len()
	c.found = c.table.Assign(b, keys, c.found)
	c.table.Use((c.table.Len() - known) * keyedRowBytes)
	c.pairRows, c.pairIDs, c.added = c.pairRows[:0], c.pairIDs[:0], c.added[:0]
	if c.table.Len() == known {
		c.latest.Fetch(c.found)
	}
	for row, id := range c.found {
		this := keyedRow{ordinalOf(row), b.Position(row)}
		switch {
		case int(id) == c.latest.Len():
			c.latest.Append(this)
			if c.isNew(this) {
				c.added = append(c.added, int32(row))
			}
		case c.isNew(*c.latest.At(id)) == c.isNew(this):
			c.noteRepeat(b, row, *c.latest.At(id), this)
		default:
			*c.latest.At(id) = this
			c.pairRows, c.pairIDs = append(c.pairRows, int32(row)), append(c.pairIDs, id)
		}
	}
	for _, row := range c.added {
		if err := c.changes.addLone(rel.Added, b, int(row), *c.latest.At(c.found[row])); err != nil {
			return err
		}
	}
	for rows, ids := c.pairRows, c.pairIDs; len(ids) > 0; {
		old := c.table.Rows(ids, &c.unpacker)
		if err := c.changes.addPairs(b, rows[:old.Rows], old, ordinalOf); err != nil {
			return err
		}
		rows, ids = rows[old.Rows:], ids[old.Rows:]
	}
	return nil
}

func (c *comparing) isNew(row keyedRow) bool { return row.ordinal >= c.firstNew }

// endTable tells of the table's old rows that no new one has found, and starts another.
func (c *comparing) endTable() error {
	var ids []int32
	for id := range int32(c.latest.Len()) {
		if !c.isNew(*c.latest.At(id)) {
			ids = append(ids, id)
		}
	}
	for len(ids) > 0 {
		old := c.table.Rows(ids, &c.unpacker)
		for row, id := range ids[:old.Rows] {
			last := *c.latest.At(id)
			last.ordinal += beyondOrdinals
			if err := c.changes.addLone(rel.Removed, old, row, last); err != nil {
				return err
			}
		}
		ids = ids[old.Rows:]
	}
	c.table.Release()
	c.startTable()
	return c.ctx.Err()
}

// noteRepeat keeps the earliest repeat.
func (c *comparing) noteRepeat(b *engine.Batch, row int, first, again keyedRow) {
	if c.repeat != nil && c.repeat.again.ordinal < again.ordinal {
		return
	}
	schema := c.node.Old.Schema()
	if c.isNew(again) {
		schema = c.node.New.Schema()
	}
	c.repeat = &repeatedKey{first, again, showCells(schema, b, c.node.Keys, row), "give keys that together tell all rows apart"}
	for _, key := range c.node.Keys {
		if (rel.Key{As: schema[key].Type}).MayHaveTwins() {
			c.repeat.hint += "; 1.1 and 1.10 are one key, so " + cells.TwinsHint(schema[key].Name)
			break
		}
	}
}

func (c *comparing) repeatError() error {
	first, again, side, before := c.repeat.first, c.repeat.again, "old", int64(0)
	if c.isNew(again) {
		side, before = "new", c.firstNew
	}
	where := fmt.Sprintf("here and at %s", c.Log.Place(first.at))
	if first.at.Line() == 0 || again.at.Line() == 0 || first.at == again.at { // as after a group or an unpivot
		where = fmt.Sprintf("in rows %s and %s", diag.Number(first.ordinal-before+1), diag.Number(again.ordinal-before+1))
	}
	err := c.Log.Place(again.at).Errorf("the %s rows have a key twice, %s: %s", side, where, c.repeat.key)
	return diag.InStep(err.Hintf("%s", c.repeat.hint), c.Log.Step())
}
