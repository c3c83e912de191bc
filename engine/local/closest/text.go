package closest

import (
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"decant/engine"
)

// MostCharacters is the length of the longest text that may be compared.
const MostCharacters = 1000

// Chinese numerals are part of many names, so they count as a number only after 第 or before one of counted.
const numerals, counted = "〇零一二三四五六七八九十百", "号號期店厂廠中小院分区區组組队隊楼樓栋棟层層部所局班路街段"

// AppendNumbers appends the numbers in a text, without their leading zeros. Two texts that differ in those never pair:
// Store 12 is no misspelling of Store 13.
func AppendNumbers(out, text []byte) []byte {
	isNumeral := func(r rune) bool { return r >= '〇' && strings.ContainsRune(numerals, r) }
	var before rune
	for rest := string(text); rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		switch {
		case unicode.IsDigit(r):
			size = len(rest) - len(strings.TrimLeftFunc(rest, unicode.IsDigit))
			out = append(append(out, strings.TrimLeft(rest[:size], "0")...), ' ')
		case isNumeral(r):
			size = len(rest) - len(strings.TrimLeftFunc(rest, isNumeral))
			if after, _ := utf8.DecodeRuneInString(rest[size:]); before == '第' || strings.ContainsRune(counted, after) {
				out = append(append(out, rest[:size]...), ' ')
			}
		}
		before, rest = r, rest[size:]
	}
	return out
}

// pattern is a text that is ready to be compared with many.
type pattern struct {
	text  string
	runes []rune
	// before has, for each byte at which a character starts and for the end, the number of characters before it.
	before []int
	// places has, for each character, a bit for each place at which the text has it. It serves only a text that isShort.
	places  []uint64
	isShort bool
}

func (p *pattern) set(text string) {
	if p.places == nil {
		p.places = make([]uint64, 1<<16)
	}
	for _, r := range p.runes {
		p.places[uint16(r)] = 0
	}
	p.text, p.runes, p.isShort = text, p.runes[:0], true
	p.before = engine.Resize(p.before, len(text)+1)
	for at, r := range text {
		p.before[at] = len(p.runes)
		p.isShort = p.isShort && len(p.runes) < 64 && int(r) < len(p.places)
		p.places[uint16(r)] |= 1 << len(p.runes)
		p.runes = append(p.runes, r)
	}
	p.before[len(text)] = len(p.runes)
}

// editsTo returns how many characters have to be added, removed or replaced to give another text.
// It is Myers' algorithm, which holds a column of the usual table in two words: where that rises, and where it falls.
func (p *pattern) editsTo(other string) int {
	if !p.isShort {
		return levenshtein.ComputeDistance(p.text, other)
	}
	ending := sharedEnding(p.text, other) // it needs no edit, and is often most of a name
	rises, falls, length := ^uint64(0), uint64(0), 0
	for _, r := range other[:len(other)-ending] {
		same := falls
		if int(r) < len(p.places) {
			same |= p.places[r]
		}
		same |= (same&rises + rises) ^ rises
		risesAcross, fallsAcross := (falls|^(same|rises))<<1|1, (rises&same)<<1
		rises, falls = fallsAcross|^(same|risesAcross), risesAcross&same
		length++
	}
	used := ^uint64(0) >> (64 - p.before[len(p.text)-ending])
	return length + bits.OnesCount64(rises&used) - bits.OnesCount64(falls&used)
}

// sharedEnding returns the size of the whole characters that two texts end in alike.
func sharedEnding(a, b string) int {
	const word = 8
	size, most := 0, min(len(a), len(b))
	for size+word <= most && a[len(a)-size-word:][:word] == b[len(b)-size-word:][:word] {
		size += word
	}
	for size < most && a[len(a)-size-1] == b[len(b)-size-1] {
		size++
	}
	for size > 0 && !utf8.RuneStart(a[len(a)-size]) {
		size--
	}
	return size
}

// bag has a bit for each character of a text, which takes the next free one of its own sequence. Which bits are set then
// does not depend on the characters' order, and an edit sets at most one and clears at most one.
type bag [2]uint64

func bagOf(runes []rune) (b bag) {
	// The step leads past the other small letters, and in the end to every bit.
	const size, step = 128, 27
	for _, r := range runes[:min(len(runes), size)] {
		bit := uint(r) % size
		for b[bit/64]&(1<<(bit%64)) != 0 {
			bit = (bit + step) % size
		}
		b[bit/64] |= 1 << (bit % 64)
	}
	return b
}

// lacks returns a number of characters that another text has and this one lacks, at the least.
func (b bag) lacks(other bag) int {
	return bits.OnesCount64(other[0]&^b[0]) + bits.OnesCount64(other[1]&^b[1])
}
