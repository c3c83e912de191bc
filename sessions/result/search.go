package result

import (
	"bytes"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"decant/engine"
)

// Address is a cell's row and column.
type Address struct {
	Row    int64
	Column int
}

// Containing returns the test of whether a cell holds some text. Text with no capital letter matches in any case.
func Containing(text string) func(cell []byte) bool {
	letter := strings.IndexFunc(text, func(r rune) bool { return unicode.ToUpper(r) != r })
	if letter < 0 || text != strings.ToLower(text) {
		wanted := []byte(text)
		return func(cell []byte) bool { return bytes.Contains(cell, wanted) }
	}
	small, _ := utf8.DecodeRuneInString(text[letter:])
	capital, pattern := unicode.ToUpper(small), regexp.MustCompile("(?i)"+regexp.QuoteMeta(strings.ToValidUTF8(text, "")))
	return func(cell []byte) bool { // most cells lack the first letter, which is far quicker to tell
		return (bytes.ContainsRune(cell, small) || bytes.ContainsRune(cell, capital)) && pattern.Match(cell)
	}
}

var errFound = errors.New("a cell matches")

// Find returns the next matching cell after an address, or the one before it, going round at the end.
func (r *Result) Find(ctx context.Context, matches func(cell []byte) bool, from Address, backward bool) (_ Address, found bool, err error) {
	// Cells are numbered in reading order. Rows are only ever read forward, so going back takes the last match in each stretch.
	const stretch = 1 << 20
	width := int64(len(r.Columns))
	cursor, end := from.Row*width+int64(from.Column), r.Len()*width
	spans := [][2]int64{{cursor + 1, end}, {0, min(cursor+1, end)}}
	if backward {
		spans = nil
		for _, span := range [][2]int64{{0, cursor}, {cursor, end}} {
			for to := span[1]; to > span[0]; to -= stretch {
				spans = append(spans, [2]int64{max(to-stretch, span[0]), to})
			}
		}
	}
	for _, span := range spans {
		at, err := r.findIn(ctx, matches, span[0], span[1], backward)
		if err != nil {
			return Address{}, false, err
		}
		if at >= 0 {
			return Address{at / width, int(at % width)}, true, nil
		}
	}
	return Address{}, false, nil
}

// findIn returns the number of the first or last matching cell in [from, to), or -1.
func (r *Result) findIn(ctx context.Context, matches func([]byte) bool, from, to int64, last bool) (found int64, err error) {
	found = -1
	if from >= to {
		return found, nil
	}
	width := int64(len(r.Columns))
	first := from - from%width // of the batch at hand
	err = engine.Drain(ctx, r.Rows(ctx, from/width, (to+width-1)/width), func(b *engine.Batch, _ int, hits *[]int64) error {
		*hits = (*hits)[:0]
		for row := range b.Rows {
			for i := range b.Columns {
				if matches(b.Columns[i].Bytes(row)) {
					*hits = append(*hits, int64(row)*width+int64(i))
				}
			}
		}
		return nil
	}, func(b *engine.Batch, hits *[]int64) error {
		for _, hit := range *hits {
			if at := first + hit; at >= from && at < to {
				found = at
				if !last {
					return errFound
				}
			}
		}
		first += int64(b.Rows) * width
		return nil
	})
	if errors.Is(err, errFound) {
		err = nil
	}
	return found, err
}
