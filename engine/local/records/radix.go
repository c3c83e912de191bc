package records

import (
	"math/bits"
	"runtime"
	"slices"
	"sync"

	"decant/engine"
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

// sortRecords returns the sorted entries of a heap's records.
func sortRecords(h heap) []entry {
	entries, ends := distribute(h)
	cores := make(chan struct{}, runtime.GOMAXPROCS(0))
	var spare engine.FreeList[[]entry]
	engine.Parallel(len(ends)-1, func(digit int) {
		if bucket := entries[ends[digit]:ends[digit+1]]; len(bucket) > 1 {
			s, room := &radix{heap: h, cores: cores}, spare.Get()
			*room = engine.Resize(*room, len(bucket))
			s.sort(bucket, *room, 0, false)
			s.running.Wait()
			spare.Put(room)
		}
	})
	return entries
}

// distribute makes the entries straight into buckets by the first bits in which their keys differ, so that sorting
// needs spare room for only one bucket at a time. It returns where each bucket starts, and where the last ends.
func distribute(h heap) (entries []entry, starts []int) {
	const mostBits, blocksInShare = 11, 16
	shares := min(runtime.GOMAXPROCS(0), (len(h)+blocksInShare-1)/blocksInShare)
	if shares == 0 {
		return nil, []int{0}
	}
	first, differing := Prefix(h.key(0)), make([]uint64, shares)
	engine.Parallel(shares, func(share int) {
		var own uint64
		h.each(share, shares, func(e entry) { own |= e.prefix ^ first })
		differing[share] = own
	})
	shift := max(0, bits.Len64(slices.Max(differing))-mostBits) & 63
	digit := func(e entry) uint64 { return e.prefix >> shift & (1<<mostBits - 1) }
	next := make([][1 << mostBits]int, shares)
	engine.Parallel(shares, func(share int) {
		counts := &next[share]
		h.each(share, shares, func(e entry) { counts[digit(e)]++ })
	})
	starts = make([]int, 1<<mostBits+1)
	for d := range 1 << mostBits {
		starts[d+1] = starts[d]
		for share := range next {
			count := next[share][d]
			next[share][d] = starts[d+1]
			starts[d+1] += count
		}
	}
	entries = make([]entry, starts[1<<mostBits])
	engine.Parallel(shares, func(share int) {
		places := &next[share]
		h.each(share, shares, func(e entry) {
			entries[places[digit(e)]] = e
			places[digit(e)]++
		})
	})
	return entries, starts
}

// each visits the entries of one share of the blocks.
func (h heap) each(share, shares int, visit func(entry)) {
	for i := share * len(h) / shares; i < (share+1)*len(h)/shares; i++ {
		for block, at := h[i], 0; at < len(block); {
			key, payload, end := open(block, at)
			visit(entry{prefix: Prefix(block[key:payload]), ref: ref(i)<<32 | ref(at)})
			at = end
		}
	}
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
		for some := range slices.Chunk(entries, together) {
			s.heap.fetchEntries(some)
			for i := range some {
				some[i].prefix = Prefix(s.heap.key(some[i].ref)[*depth:])
			}
		}
	}
}

// fetchEntries is fetch for the records of some entries.
func (h heap) fetchEntries(entries []entry) {
	var sum byte
	for _, e := range entries {
		block, at := h.at(e.ref)
		sum += block[at]
	}
	runtime.KeepAlive(sum)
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
