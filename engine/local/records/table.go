package records

import (
	"bytes"
	"math/bits"
	"runtime"
	"slices"

	"decant/engine"
)

// Missing is the id of no record.
const Missing int32 = -1

// Table is a hash table of records, whose ids count up from 0 in the order in which they came.
// Any number of goroutines may read it while none adds to it.
type Table struct {
	Layout
	*Account
	heap heap
	refs Array[ref]
	// slots is open addressing. Each holds a key's hash, whose high bits are its home, and its id plus one.
	slots []uint64
	shift uint

	packer Packer
	fresh  []int32
	// These serve Append: the hash of each record until Index, and then the next record that has its key.
	hashes Array[uint32]
	next   []int32
}

// recordBytes is the most that a record takes in refs and slots, which are there twice while they grow.
const recordBytes = 40

// cachedRecords is about how many records stay in the processor's cache.
const cachedRecords = 8 << 10

// together is how many records are fetched from memory at once.
const together = 256

// NewTable returns an empty table, which takes its memory from a budget until it is released.
func NewTable(layout Layout, budget *Budget) *Table {
	t := &Table{Layout: layout, Account: budget.Open()}
	t.reserve(1)
	return t
}

// Len returns the number of records.
func (t *Table) Len() int { return t.refs.Len() }

func slotID(slot uint64) int32 { return int32(uint32(slot) - 1) }

// reserve makes room for some keys in all.
func (t *Table) reserve(keys int) {
	if keys*8 <= len(t.slots)*5 {
		return
	}
	old, width := t.slots, max(10, bits.Len(uint(keys*8/5)))
	t.slots, t.shift = make([]uint64, 1<<width), uint(32-width)
	clear(t.slots) // a fresh page that is read before it is written costs two faults
	for _, slot := range old {
		if slot != 0 {
			*t.probe(uint32(slot>>32), func(int32) bool { return false }) = slot
		}
	}
}

// probe returns the slot of a key, or else the empty one where it belongs.
func (t *Table) probe(hash uint32, isKey func(id int32) bool) *uint64 {
	for i := int(hash >> t.shift); ; i = (i + 1) & (len(t.slots) - 1) {
		if slot := &t.slots[i]; *slot == 0 || uint32(*slot>>32) == hash && isKey(slotID(*slot)) {
			return slot
		}
	}
}

func (t *Table) key(id int32) []byte { return t.heap.key(*t.refs.At(id)) }

// fetchHomes has the processor fetch the slots of some hashes from memory, many at once.
func (t *Table) fetchHomes(hashes []uint32) {
	var sum uint64
	for _, hash := range hashes {
		sum += t.slots[hash>>t.shift]
	}
	runtime.KeepAlive(sum)
}

// Find returns the id of the first record that has each of some hashed keys, or Missing, in the memory of ids.
func (t *Table) Find(keys *Keys, ids []int32) []int32 {
	ids = engine.Resize(ids, keys.Len())
	for from := 0; from < len(ids); from += together {
		t.find(keys, from, ids[from:min(from+together, len(ids))])
	}
	return ids
}

// find does each step for some keys before the next step, so that their waits for memory overlap.
func (t *Table) find(keys *Keys, from int, ids []int32) {
	if keys.areEmpty() && t.Len() > 0 {
		clear(ids)
		return
	}
	var room [together]ref
	hashes, refs := keys.hashes[from:][:len(ids)], room[:len(ids)]
	if t.Len() > cachedRecords {
		t.fetchHomes(hashes)
	}
	for i, hash := range hashes {
		ids[i] = slotID(*t.probe(hash, func(int32) bool { return true }))
	}
	t.refsOf(refs, ids)
	if t.Len() > cachedRecords {
		t.heap.fetch(refs)
	}
	for i, r := range refs {
		if key := keys.At(from + i); r != none && !bytes.Equal(t.heap.key(r), key) {
			ids[i] = slotID(*t.probe(hashes[i], func(id int32) bool { return bytes.Equal(t.key(id), key) }))
		}
	}
}

func (t *Table) refsOf(refs []ref, ids []int32) {
	for i, id := range ids {
		refs[i] = none
		if id != Missing {
			refs[i] = *t.refs.At(id)
		}
	}
}

// Assign is Find, but it first adds a record for the first row of each key that the table lacks.
func (t *Table) Assign(b *engine.Batch, keys *Keys, ids []int32) []int32 {
	ids = engine.Resize(ids, keys.Len())
	for from := 0; from < len(ids); from += together {
		some := ids[from:min(from+together, len(ids))]
		t.find(keys, from, some)
		if slices.Contains(some, Missing) {
			t.insert(b, keys, from, some)
		}
	}
	return ids
}

func (t *Table) insert(b *engine.Batch, keys *Keys, from int, ids []int32) {
	t.reserve(t.Len() + len(ids))
	known := int32(t.Len())
	t.fresh = t.fresh[:0]
	for i, id := range ids {
		if id != Missing {
			continue
		}
		row := from + i
		hash, key := keys.hashes[row], keys.At(row)
		slot := t.probe(hash, func(id int32) bool { return id >= known && bytes.Equal(keys.At(int(t.fresh[id-known])), key) })
		if *slot == 0 {
			t.fresh = append(t.fresh, int32(row))
			*slot = uint64(hash)<<32 | uint64(int(known)+len(t.fresh))
		}
		ids[i] = slotID(*slot)
	}
	t.add(t.packer.Pack(t.Layout, b, keys, t.fresh))
}

func (t *Table) add(block []byte) {
	before := t.Len()
	first, taken := t.heap.add(block)
	for at := 0; at < len(block); _, _, at = open(block, at) {
		t.refs.Append(first + ref(at))
	}
	t.Use(taken + recordBytes*(t.Len()-before))
}

// Append adds the block of all rows of some hashed keys, whether or not the table has those. Only Index makes them found.
func (t *Table) Append(block []byte, keys *Keys) {
	t.add(block)
	for _, hash := range keys.hashes {
		t.hashes.Append(hash)
	}
}

// Index ends the appending.
func (t *Table) Index() {
	t.reserve(t.Len())
	id := int32(t.Len())
	for _, page := range slices.Backward(t.hashes.pages) {
		for end := len(page); end > 0; end -= together {
			hashes := page[max(0, end-together):end]
			t.fetchHomes(hashes)
			for _, hash := range slices.Backward(hashes) {
				id--
				t.link(id, hash)
			}
		}
	}
	t.hashes = Array[uint32]{}
}

// link makes a record the first of its key.
func (t *Table) link(id int32, hash uint32) {
	slot := t.probe(hash, func(other int32) bool { return bytes.Equal(t.key(other), t.key(id)) })
	if *slot != 0 {
		if t.next == nil {
			t.next = slices.Repeat([]int32{Missing}, t.Len())
		}
		t.next[id] = slotID(*slot)
	}
	*slot = uint64(hash)<<32 | uint64(id+1)
}

// Next returns the next record that has the key of an appended one, or Missing.
func (t *Table) Next(id int32) int32 {
	if t.next == nil {
		return Missing
	}
	return t.next[id]
}

// Rows returns the batch of the first of some records, as many as fit. Missing gives a row of nulls.
func (t *Table) Rows(ids []int32, u *Unpacker) *engine.Batch {
	u.refs = engine.Resize(u.refs, min(len(ids), BatchRows(len(t.Columns))))
	t.refsOf(u.refs, ids[:len(u.refs)])
	return u.gather(t.heap, t.Layout, u.refs)
}
