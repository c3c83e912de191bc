package duck

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// Hold keeps cargo in Go's memory while there is room, and gives DuckDB a ticket for each row.
// A ticket is an inline string, which DuckDB moves with its entry; a longer one it copies at every
// operator. Cargo that finds no room travels itself, and so spills with the rest of the query.
type Hold struct {
	// Room is the number of bytes that all holds together may still take.
	Room *atomic.Int64

	mu    sync.RWMutex
	heaps [][]byte
}

// A ticket is the heap's number, the offset and the size. No packed row is given this size.
const ticketBytes = inlineBytes

// take swaps the long strings of a vector for tickets, if there is room for them.
func (h *Hold) take(entries []stringEntry, heap []byte) (taken bool) {
	if h.Room.Add(-int64(len(heap))) < 0 {
		h.Room.Add(int64(len(heap)))
		return false
	}
	held := slices.Clone(heap)
	h.mu.Lock()
	number := len(h.heaps)
	h.heaps = append(h.heaps, held)
	h.mu.Unlock()
	for i, entry := range entries {
		if entry.size > inlineBytes {
			entries[i] = stringEntry{size: ticketBytes, rest: entry.rest | uintptr(entry.size)<<32}
			binary.LittleEndian.PutUint32(entries[i].prefix[:], uint32(number))
		}
	}
	return true
}

// Unload appends a column of cargo to data, and sets where each row starts there, or -1 for a null one.
// It only copies, so that the processor fetches many rows from memory at once.
func (h *Hold) Unload(cargo Texts, data []byte, starts []int) []byte {
	h.mu.RLock()
	heaps := h.heaps
	h.mu.RUnlock()
	for row := range cargo.entries {
		entry := &cargo.entries[row]
		starts[row] = len(data)
		switch {
		case !cargo.valid.valid(cargo.first + row):
			starts[row] = -1
		case entry.size == ticketBytes:
			heap := heaps[binary.LittleEndian.Uint32(entry.prefix[:])]
			data = append(data, heap[uint32(entry.rest):][:entry.rest>>32]...)
		default:
			data = append(data, entry.bytes()...)
		}
	}
	return data
}

// Close gives the room back.
func (h *Hold) Close() {
	for _, heap := range h.heaps {
		h.Room.Add(int64(len(heap)))
	}
	h.heaps = nil
}
