package records

import (
	"math/bits"
	"runtime"
	"sync"
)

// entry stands for a record while it is sorted.
type entry struct {
	prefix uint64 // some bytes of its key
	ref    ref
}

// radix is a stable sort of entries, by one byte after another.
type radix struct {
	heap    heap
	running sync.WaitGroup
	cores   chan struct{} // holds a token for each goroutine beside the caller
}

// sortEntries sorts entries whose prefixes are the first bytes of their keys.
func sortEntries(h heap, entries []entry) {
	s := &radix{heap: h, cores: make(chan struct{}, runtime.GOMAXPROCS(0))}
	s.sort(entries, make([]entry, len(entries)), 0, false)
	s.running.Wait()
}

// sort sorts entries whose keys agree up to depth, where their prefixes start. They end up in spare if moved is set.
func (s *radix) sort(entries, spare []entry, depth int, moved bool) {
	const few, many = 32, 16 << 10
	differing := s.deepen(entries, &depth)
	if differing == 0 || len(entries) <= few {
		if differing != 0 {
			s.insert(entries, spare, depth)
		}
		if moved {
			copy(spare, entries)
		}
		return
	}
	shift := max(0, bits.Len64(differing)-8) & 63
	var ends [256]int32
	for _, e := range entries {
		ends[byte(e.prefix>>shift)]++
	}
	start := int32(0)
	for digit, count := range ends {
		ends[digit] = start
		start += count
	}
	for _, e := range entries {
		end := &ends[byte(e.prefix>>shift)]
		spare[*end] = e
		*end++
	}
	start = 0
	for _, end := range ends {
		from, to := spare[start:end], entries[start:end]
		start = end
		switch {
		case len(from) > many:
			s.fork(from, to, depth, !moved)
		case len(from) > 1:
			s.sort(from, to, depth, !moved)
		case len(from) == 1:
			to[0] = from[0]
		}
	}
}

// fork is sort, on another core if one is free.
func (s *radix) fork(entries, spare []entry, depth int, moved bool) {
	select {
	case s.cores <- struct{}{}:
		s.running.Go(func() {
			s.sort(entries, spare, depth, moved)
			<-s.cores
		})
	default:
		s.sort(entries, spare, depth, moved)
	}
}

// deepen moves the prefixes on until they differ, and returns the bits in which they do. That is 0 if all keys are the same.
func (s *radix) deepen(entries []entry, depth *int) (differing uint64) {
	for {
		for _, e := range entries {
			differing |= e.prefix ^ entries[0].prefix
		}
		// No key is the start of another, so if one ends here all do.
		if differing != 0 || len(entries) < 2 || len(s.heap.key(entries[0].ref)) <= *depth+word {
			return differing
		}
		*depth += word
		for i := range entries {
			entries[i].prefix = Prefix(s.heap.key(entries[i].ref)[*depth:])
		}
	}
}

// insert sorts a few entries in their place.
func (s *radix) insert(entries, spare []entry, depth int) {
	for i, e := range entries {
		for ; i > 0 && entries[i-1].prefix > e.prefix; i-- {
			entries[i] = entries[i-1]
		}
		entries[i] = e
	}
	for from, to := 0, 1; from < len(entries); from, to = to, to+1 {
		for to < len(entries) && entries[to].prefix == entries[from].prefix {
			to++
		}
		if to-from > 1 {
			s.sort(entries[from:to], spare[from:to], depth, false)
		}
	}
}
