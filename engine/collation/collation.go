// Package collation orders text as a language does, and with its digits by value.
package collation

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/collate"
	"golang.org/x/text/language"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

// Parse reads what a recipe gives for collate: natural, a language, both or nothing.
func Parse(text string) (c rel.Collation, err error) {
	for _, word := range strings.Fields(text) {
		if strings.EqualFold(word, "natural") {
			c.Natural = true
			continue
		}
		tag, err := language.Parse(word)
		if err != nil || c.Language != "" || !isKnown(tag) {
			return c, diag.About(text, "%q is no order of text", text).Hintf("write natural, a language such as de, sv, ja or zh (pinyin), or both")
		}
		c.Language = tag.String()
	}
	if c.Natural && c.Language == "" {
		c.Language = language.Und.String()
	}
	return c, nil
}

// isKnown reports whether a language has a code of two letters or an order of its own. Most other words of three letters, such as asc,
// are the code of some language too, but hardly meant as one.
func isKnown(tag language.Tag) bool {
	base, _ := tag.Base()
	return len(base.String()) == 2 || slices.Contains(collate.Supported(), language.Make(base.String()))
}

// Collator makes the keys of a collation, on any core.
type Collator struct {
	natural, pinyin bool
	months          bool
	workers         sync.Pool
}

type worker struct {
	*collate.Collator
	buffer collate.Buffer
	text   []byte
}

// New returns the Collator of a collation that Parse gave, or of months.
func New(order rel.Collation) *Collator {
	if order.Months {
		return &Collator{months: true}
	}
	tag := language.Make(order.Language)
	base, _ := tag.Base()
	script, _ := tag.Script()
	if base.String() == "nb" || base.String() == "no" { // The library finds the Norwegian order only under this name.
		tag = language.Make("nn")
	}
	variant := tag.TypeForKey("co")
	c := &Collator{natural: order.Natural, pinyin: base.String() == "zh" && (variant == "pinyin" || variant == "" && script.String() == "Hans")}
	c.workers.New = func() any { return &worker{Collator: collate.New(tag)} }
	return c
}

// Keys returns, in the memory of into, a column of ASCII that orders by its bytes as the given one does in the collation.
// Texts that differ may have one key.
func (c *Collator) Keys(into, column engine.Vector) engine.Vector {
	if c.months {
		return monthKeys(into, column)
	}
	const mostBytes = 1000 // of a text; a key is several times as long
	w := c.workers.Get().(*worker)
	defer c.workers.Put(w)
	data, keys := into.Data[:0], engine.Resize(into.Cells, len(column.Cells))
	for row, cell := range column.Cells {
		keys[row] = 0
		if cell.IsNull() {
			continue
		}
		text, start := cell.In(column.Data), len(data)
		text = text[:min(len(text), mostBytes)]
		if c.pinyin {
			text = respell(text)
		}
		if c.natural {
			w.text = appendCounted(w.text[:0], text)
			text = w.text
		}
		w.buffer.Reset()
		data = appendSevenBits(data, w.Key(&w.buffer, text))
		keys[row] = engine.NewCell(start, len(data)-start, engine.Bare)
	}
	return engine.Vector{Data: data, Cells: keys}
}

func monthKeys(into, column engine.Vector) engine.Vector {
	const afterAll = 99999 // as long as the number of any month
	data, keys := into.Data[:0], engine.Resize(into.Cells, len(column.Cells))
	for row, cell := range column.Cells {
		var month cells.Month
		if !month.Parse(cells.Trim(cell.In(column.Data))) {
			month.Number = afterAll
		}
		start := len(data)
		data = strconv.AppendInt(data, int64(month.Number), 10)
		keys[row] = engine.NewCell(start, len(data)-start, engine.Bare)
		if cell.IsNull() {
			keys[row] = 0
		}
	}
	return engine.Vector{Data: data, Cells: keys}
}

// homophones mends the library's one reading for each character, where that is wrong for a common surname or a large city.
// It has 沈 under chén and 重 under zhòng, for example.
var homophones = [][2][]byte{
	{[]byte("沈"), []byte("审")},
	{[]byte("重庆"), []byte("崇庆")},
	{[]byte("长沙"), []byte("常沙")},
	{[]byte("长春"), []byte("常春")},
	{[]byte("厦门"), []byte("夏门")},
}

func respell(text []byte) []byte {
	for _, pair := range homophones {
		if bytes.Contains(text, pair[0]) {
			text = bytes.ReplaceAll(text, pair[0], pair[1])
		}
	}
	return text
}

// appendCounted appends text with each run of digits led by its length, less any zeros in front, so that 2 comes before 10.
// The library's own option for that puts a0b after a10.
func appendCounted(out, text []byte) []byte {
	const long = 9 // from this length on, it is written out after a 9
	var room [32]byte
	for len(text) > 0 {
		digits := room[:0]
		for digit, size := digitAt(text); size > 0; digit, size = digitAt(text) {
			digits, text = append(digits, digit), text[size:]
		}
		if len(digits) == 0 {
			out, text = append(out, text[0]), text[1:]
			continue
		}
		digits = bytes.TrimLeft(digits, "0")
		out = append(out, '0'+byte(min(len(digits), long)))
		if len(digits) >= long {
			out = fmt.Appendf(out, "%04d", len(digits))
		}
		out = append(out, digits...)
	}
	return out
}

// digitAt returns the plain or full-width digit that text starts with, and its size, which is 0 if there is none.
func digitAt(text []byte) (digit byte, size int) {
	switch r, size := utf8.DecodeRune(text); {
	case '0' <= r && r <= '9':
		return byte(r), size
	case '０' <= r && r <= '９':
		return byte(r - '０' + '0'), size
	}
	return 0, 0
}

// appendSevenBits appends the bits of a key seven to a byte, since the keys of records have no room for the highest bytes.
func appendSevenBits(out, key []byte) []byte {
	var bits, count uint
	for _, b := range key {
		bits, count = bits<<8|uint(b), count+8
		for count >= 7 {
			count -= 7
			out = append(out, byte(bits>>count)&0x7f)
		}
	}
	return append(out, byte(bits<<(7-count))&0x7f)
}
