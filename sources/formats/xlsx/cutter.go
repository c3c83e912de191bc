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
	hasCDATA := bytes.Contains(data, cdataStart[1:])
	for end := len(data); ; {
		end = bytes.LastIndex(data[:end], []byte(c.element+">"))
		if end < 0 {
			return 0
		}
		tag := markup{data: data, at: max(bytes.LastIndexByte(data[:end], '<'), 0)}
		if hasCDATA && bytes.LastIndex(data[:end], cdataStart) > bytes.LastIndex(data[:end], cdataEnd) {
			continue // it is a cell's text
		}
		if tag.next() && tag.closes && string(tag.name) == c.element {
			return tag.at
		}
	}
}
