package connect

import "encoding/binary"

// flatbuffer reads the FlatBuffers encoding in which Arrow describes its data.
// Google's Go library panics on a bad offset. Here a read out of bounds gives zero and sets garbled.
type flatbuffer struct {
	bytes   []byte
	garbled bool
}

// uint returns the little-endian number of some bytes at an offset.
func (f *flatbuffer) uint(at, size int) uint64 {
	if at < 0 || at > len(f.bytes)-size {
		f.garbled = true
		return 0
	}
	var padded [8]byte
	copy(padded[:], f.bytes[at:at+size])
	return binary.LittleEndian.Uint64(padded[:])
}

// follow returns where the 32-bit relative offset at a place points.
func (f *flatbuffer) follow(at int) int { return at + int(f.uint(at, 4)) }

// tableAt returns the table that the offset at a place points to. The root's offset is at 0.
func (f *flatbuffer) tableAt(at int) table { return table{f, f.follow(at)} }

// table is a record in a flatbuffer. Its fields are numbered from 0, in the order of their declaration.
type table struct {
	*flatbuffer
	start int
}

// locate returns where a field is, or 0 if it is absent.
func (t table) locate(field int) int {
	// The vtable holds its own size, the table's size, and then each field's offset, in 16 bits each.
	vtable := t.start - int(int32(t.uint(t.start, 4)))
	entry := 4 + 2*field
	if entry >= int(t.uint(vtable, 2)) {
		return 0
	}
	if offset := int(t.uint(vtable+entry, 2)); offset != 0 {
		return t.start + offset
	}
	return 0
}

func (t table) has(field int) bool { return t.locate(field) != 0 }

// number returns a field of some bytes. An absent one is 0.
func (t table) number(field, size int) uint64 {
	if !t.has(field) {
		return 0
	}
	return t.uint(t.locate(field), size)
}

// vector returns where a field's first element is, and how many there are. They all lie within the buffer.
func (t table) vector(field, elementSize int) (first, count int) {
	if !t.has(field) {
		return 0, 0
	}
	at := t.follow(t.locate(field))
	first, count = at+4, int(t.uint(at, 4))
	if count*elementSize > len(t.bytes)-first {
		t.garbled = true
		return 0, 0
	}
	return first, count
}
