package xlsx

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// cutter cuts a part's XML into blocks that end where one of its repeated elements does.
type cutter struct {
	stream  io.Reader
	element string
	rest    []byte // read, but not yet part of a block
	ended   bool
}

const blockBytes = 1 << 20

// next returns the next block in the memory of data. It is the last if ended is then set.
func (c *cutter) next(data []byte) ([]byte, error) {
	data = append(data[:0], c.rest...)
	for size := len(data) + blockBytes; size <= 2*maxPartBytes; size *= 2 {
		data = slices.Grow(data, size-len(data))
		for len(data) < size && !c.ended {
			n, err := c.stream.Read(data[len(data):size])
			data = data[:len(data)+n]
			c.ended = errors.Is(err, io.EOF)
			if err != nil && !c.ended {
				return nil, err
			}
		}
		end := len(data)
		if !c.ended {
			end = c.lastEnd(data)
		}
		if end > 0 || c.ended {
			c.rest = append(c.rest[:0], data[end:]...)
			if !utf8.Valid(data[:end]) {
				return nil, errors.New("its XML is not UTF-8")
			}
			return data[:end], nil
		}
		if len(data) >= maxPartBytes {
			break
		}
	}
	return nil, fmt.Errorf("one <%s> is longer than the limit of %d MB", c.element, maxPartBytes>>20)
}

// lastEnd returns where the last whole element in data ends, or 0.
func (c *cutter) lastEnd(data []byte) int {
	ending := []byte(c.element + ">")
	for _, span := range slices.Backward(outsideSections(data)) {
		text := data[span.from:span.to]
		for at := bytes.LastIndex(text, ending); at >= 0; at = bytes.LastIndex(text, ending) {
			open := max(bytes.LastIndexByte(text[:at], '<'), 0)
			tag := markup{data: text[:at+len(ending)], at: open}
			if tag.next() && tag.closes && string(tag.name) == c.element {
				return span.from + tag.at
			}
			text = text[:open]
		}
	}
	return 0
}

type byteRange struct{ from, to int }

// outsideSections returns the ranges of data that are in no CDATA and no comment. Inside those, text may look like a tag.
func outsideSections(data []byte) (spans []byteRange) {
	from := 0
	for at := 0; ; {
		next := bytes.IndexByte(data[at:], '!') // far rarer than the < before it
		if next < 0 {
			return append(spans, byteRange{from, len(data)})
		}
		at += next + 1
		if open := at - len("<!"); open >= from && data[open] == '<' {
			spans = append(spans, byteRange{from, open})
			_, size := section(data[open:])
			from = open + size
			at = from
		}
	}
}
