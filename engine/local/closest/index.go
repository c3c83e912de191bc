package closest

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// An edit spoils at most one of some pieces of a text that do not overlap. So another text that is n edits away holds one
// of any n+1 pieces unchanged, and near the same place. A search picks the pieces that the fewest texts hold, which keeps
// it away from words such as Ltd, and compares only the texts that hold one. No match is lost that way.

// longestPiece is the most characters in a piece.
const longestPiece = 3

// fewTexts is the number of texts up to which it is quicker to compare them all.
const fewTexts = 24

// MostPoints is the most points with a text that a side may have, since a posting has 24 bits for a text's number.
const MostPoints = 1 << 24

// textIndex finds the texts that hold a piece. It numbers the different texts by their length, the shortest first,
// and then by how much of them is common words.
type textIndex struct {
	entries []entry
	bags    []bag
	// byLength holds the number of the first text that has at least each length.
	byLength []uint32
	// postings holds a list for each hash of a piece, from starts[hash] on. A posting is a text's number, and in its
	// lowest byte the place of the piece.
	postings []uint32
	starts   []uint32
	shift    int
}

type entry struct {
	text   string
	points span
	name   cells.NameSize
}

func newTextIndex(texts []string) *textIndex {
	x, characters := &textIndex{}, 0
	for point, text := range texts {
		if point == 0 || text != texts[point-1] {
			name := cells.MeasureName(text)
			x.entries, characters = append(x.entries, entry{text, span{from: int32(point)}, name}), characters+int(name.Length)
		}
		x.entries[len(x.entries)-1].points.to = int32(point + 1)
	}
	if len(x.entries) <= fewTexts {
		return x
	}
	slices.SortFunc(x.entries, func(a, b entry) int {
		return cmp.Or(cmp.Compare(a.name.Length, b.name.Length), cmp.Compare(a.name.Common, b.name.Common))
	})
	x.packTexts()
	width := min(bits.Len(uint(characters/4)), 22)
	x.starts, x.shift, x.bags = make([]uint32, 1<<width+2), 64-width, make([]bag, len(x.entries))
	// Each list's count goes two places on. Adding up moves its start to one place on, and filling it moves its end there.
	var runes []rune
	for id, e := range x.entries {
		runes = appendRunes(runes[:0], e.text)
		x.bags[id] = bagOf(runes)
		for len(x.byLength) <= int(e.name.Length) {
			x.byLength = append(x.byLength, uint32(id))
		}
		x.eachPiece(runes, func(_, _ int, hash uint64) { x.starts[hash+2]++ })
	}
	x.byLength = append(x.byLength, uint32(len(x.entries)))
	for i := 1; i < len(x.starts); i++ {
		x.starts[i] += x.starts[i-1]
	}
	x.postings = make([]uint32, x.starts[len(x.starts)-1])
	for id, e := range x.entries {
		runes = appendRunes(runes[:0], e.text)
		x.eachPiece(runes, func(at, _ int, hash uint64) {
			x.postings[x.starts[hash+1]] = uint32(id<<8 | at&0xff)
			x.starts[hash+1]++
		})
	}
	return x
}

// packTexts lays the texts side by side in the order of their numbers, which is that in which a search reads them.
func (x *textIndex) packTexts() {
	var all strings.Builder
	for _, e := range x.entries {
		all.WriteString(e.text)
	}
	rest := all.String()
	for id := range x.entries {
		e := &x.entries[id]
		e.text, rest = rest[:len(e.text)], rest[len(e.text):]
	}
}

func appendRunes(runes []rune, text string) []rune {
	for _, r := range text {
		runes = append(runes, r)
	}
	return runes
}

func (x *textIndex) eachPiece(runes []rune, visit func(at, size int, hash uint64)) {
	const spread = 0x9e3779b97f4a7c15
	for at := range runes {
		var hash uint64
		for i, r := range runes[at:min(at+longestPiece, len(runes))] {
			hash = (bits.RotateLeft64(hash, 29) + uint64(r) + 1) * spread
			visit(at, i+1, hash>>x.shift)
		}
	}
}

// firstOfLength returns the number of the first text that has at least some characters.
func (x *textIndex) firstOfLength(length int) uint32 {
	return x.byLength[min(max(length, 0), len(x.byLength)-1)]
}

// textSearch is one core's memory for searching an index.
type textSearch struct {
	pattern
	index *textIndex
	name  cells.NameSize
	bag   bag
	least int
	found func(points span, score int) (least int)

	// compared holds, for each text, the number of the last search that has compared it.
	compared []uint64
	searches uint64
	// lists holds the postings of the pattern's pieces, by their place and size.
	lists [][longestPiece][]uint32
	// costs has a row for each number of pieces, with the fewest postings that so many can have within each start of the pattern.
	costs []int
}

// search passes found each other text that has at least some score. found may raise that, so the closest texts are tried first.
func (s *textSearch) search(x *textIndex, text string, least int, found func(points span, score int) (least int)) {
	s.set(text)
	s.index, s.name, s.least, s.found = x, cells.MeasureName(text), least, found
	if x.postings == nil {
		for id := range x.entries {
			s.compare(id)
		}
		return
	}
	length := len(s.runes)
	s.searches++
	s.bag, s.compared, s.lists = bagOf(s.runes), engine.Resize(s.compared, len(x.entries)), engine.Resize(s.lists, length)
	x.eachPiece(s.runes, func(at, size int, hash uint64) { s.lists[at][size-1] = x.postings[x.starts[hash]:x.starts[hash+1]] })
	s.costs = engine.Resize(s.costs, length+1)
	clear(s.costs)
	for edits := 1; cells.Score(edits, length, length+edits) >= s.least && edits <= max(length, int(x.entries[len(x.entries)-1].name.Length)); edits++ {
		s.searchAt(edits)
	}
}

// searchAt compares the texts that may be exactly some edits away.
func (s *textSearch) searchAt(edits int) {
	length := len(s.runes)
	shortest := length - edits
	if cells.Score(edits, length, length) < s.least { // only a longer text can take so many
		shortest = (edits*rel.FullScore + rel.FullScore - s.least - 1) / (rel.FullScore - s.least)
	}
	// With a piece for each character, one is unchanged in any text whose score is above 0.
	pieces := min(edits+1, length)
	s.costUpTo(pieces)
	for at := length; pieces > 0; {
		size := s.lastPiece(pieces, at)
		if size == 0 {
			at--
			continue
		}
		at, pieces = at-size, pieces-1
		// Some unchanged piece has as many edits before it as pieces, which bounds how far it has moved.
		before, after := pieces, edits-pieces
		if edits >= length {
			before, after = edits, edits
		}
		list := s.lists[at][size-1]
		from, _ := slices.BinarySearch(list, s.index.firstOfLength(shortest)<<8)
		for list = list[from:]; len(list) > 0; {
			otherLength := int(s.index.entries[list[0]>>8].name.Length)
			growth := otherLength - length
			if growth > edits {
				break
			}
			end, _ := slices.BinarySearch(list, s.index.firstOfLength(otherLength+1)<<8)
			// Common words leave room for fewer edits, so the texts that have the most need no look.
			inReach := sort.Search(end, func(i int) bool { return s.name.Score(edits, s.index.entries[list[i]>>8].name) < s.least })
			s.scan(list[:inReach], at+max(-before, growth-after), at+min(before, growth+after), edits)
			list = list[end:]
		}
	}
}

// scan compares the texts whose posting lies between two places, unless their characters rule them out.
func (s *textSearch) scan(postings []uint32, earliest, latest, edits int) {
	if latest < earliest {
		return
	}
	bags, own, window := s.index.bags, s.bag, uint8(min(latest-earliest, math.MaxUint8))
	for _, posting := range postings {
		if uint8(posting)-uint8(earliest) > window {
			continue
		}
		id := posting >> 8
		if other := bags[id]; max(own.lacks(other), other.lacks(own)) <= edits && s.compared[id] != s.searches {
			s.compared[id] = s.searches
			s.compare(int(id))
		}
	}
}

func (s *textSearch) compare(id int) {
	e := &s.index.entries[id]
	if score := s.name.Score(s.editsTo(e.text), e.name); score >= s.least && score < rel.FullScore {
		s.least = s.found(e.points, score)
	}
}

func (s *textSearch) cost(pieces, end int) int { return s.costs[pieces*(len(s.runes)+1)+end] }

// costUpTo adds rows to costs until it has the one for some pieces.
func (s *textSearch) costUpTo(most int) {
	const impossible = math.MaxInt / 2
	for pieces := len(s.costs) / (len(s.runes) + 1); pieces <= most; pieces++ {
		cost := impossible
		s.costs = append(s.costs, cost)
		for end := 1; end <= len(s.runes); end++ {
			for size := 1; size <= min(longestPiece, end); size++ {
				cost = min(cost, s.cost(pieces-1, end-size)+len(s.lists[end-size][size-1]))
			}
			s.costs = append(s.costs, cost)
		}
	}
}

// lastPiece returns the size of the piece that ends at a place, among the cheapest ones before it, or 0 if none ends there.
func (s *textSearch) lastPiece(pieces, end int) int {
	for size := min(longestPiece, end); size > 0; size-- {
		if s.cost(pieces, end) == s.cost(pieces-1, end-size)+len(s.lists[end-size][size-1]) {
			return size
		}
	}
	return 0
}
