// Package tail cuts text that keeps growing, a file or a pipe, into parts that
// hold whole records only. Each part starts with the header, so it reads like a file.
package tail

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"decant/engine"
	"decant/engine/diag"
)

// Layout says where a text's records end.
type Layout struct {
	// Header is the line on which the header starts, or 0 if there is none.
	Header int
	// Whole returns the size of the whole records at the start of data.
	Whole func(data []byte) int
}

// WholeLines is the Layout.Whole of a text with a record on each line.
func WholeLines(data []byte) int { return bytes.LastIndexByte(data, '\n') + 1 }

// Detect returns the layout of a text that starts with the given lines, or nil if they are too few to tell.
type Detect func(start []byte) (*Layout, error)

// Part is a header and some records. It can be read until the next cut.
type Part struct {
	// Skipped is the number of lines that earlier parts held, between the header and these records.
	Skipped int64

	header  []byte
	records *io.SectionReader
	// rewritten, if set, reports whether the text is no longer the one that was cut.
	rewritten func() bool
}

// ReadAt implements io.ReaderAt.
func (p *Part) ReadAt(into []byte, offset int64) (int, error) {
	headerSize := int64(len(p.header))
	copied := copy(into, p.header[min(offset, headerSize):])
	if copied == len(into) {
		return copied, nil
	}
	at := max(offset-headerSize, 0)
	size, err := p.records.ReadAt(into[copied:], at)
	if errors.Is(err, io.EOF) && at+int64(size) < p.records.Size() {
		err = errors.New("the input was cut short while it was being read")
	} else if p.rewritten != nil && p.rewritten() {
		return 0, errors.New("the input changed while it was being read")
	}
	return copied + size, err
}

// cutter holds what is known of one text.
type cutter struct {
	name   string
	detect Detect
	layout *Layout // nil until a record has come
	header []byte
	lines  int64 // of the records so far
}

// cut returns the whole records between two offsets, or nil if there are none, and their end.
// With last, the text has ended, so its last record needs no line break.
func (c *cutter) cut(text io.ReaderAt, from, size int64, last bool) (*Part, int64, error) {
	start := from
	if c.layout == nil {
		err := c.readHeader(text, size, last)
		if err != nil || c.layout == nil {
			return nil, from, err
		}
		start = max(from, int64(len(c.header)))
	}
	part := &Part{Skipped: c.lines, header: c.header}
	end := start
	for {
		records, err := c.block(text, end, size, last, c.layout.Whole)
		if err != nil {
			return nil, from, err
		}
		if len(records) == 0 {
			break
		}
		end += int64(len(records))
		c.lines += int64(bytes.Count(records, []byte{'\n'}))
	}
	if end == start {
		if from == 0 && part.Skipped == 0 { // the first records may show more of the layout
			c.layout = nil
		}
		return nil, from, nil
	}
	part.records = io.NewSectionReader(text, start, end-start)
	return part, end, nil
}

// block returns about a megabyte of whole records from an offset on.
func (c *cutter) block(text io.ReaderAt, from, size int64, last bool, whole func([]byte) int) ([]byte, error) {
	for room := int64(1 << 20); room <= engine.MaxCellBytes; room *= 2 {
		data := make([]byte, min(room, size-from))
		if _, err := io.ReadFull(io.NewSectionReader(text, from, size-from), data); err != nil {
			return nil, fmt.Errorf("%s: %w", c.name, err)
		}
		all := from+int64(len(data)) == size
		if all && last {
			return data, nil
		}
		if end := whole(data); end > 0 || all {
			return data[:end], nil
		}
	}
	return nil, diag.Place{Name: c.name}.Errorf("a row is longer than the limit of %d MB", engine.MaxCellBytes>>20).
		Hintf("a quote may have been left open")
}

// readHeader sets the layout, once the header has come whole.
func (c *cutter) readHeader(text io.ReaderAt, size int64, last bool) error {
	start, err := c.block(text, 0, size, last, WholeLines)
	if err != nil || len(bytes.TrimSpace(start)) == 0 {
		return err
	}
	layout, err := c.detect(start)
	if err != nil || layout == nil || layout.Header == 0 {
		c.layout, c.header = layout, nil
		return err
	}
	number, from, end := 0, 0, 0
	for line := range bytes.Lines(start) {
		number++
		end += len(line)
		if number < layout.Header {
			from = end
		} else if layout.Whole(start[from:end]) > 0 { // a name may hold a line break
			c.layout, c.header = layout, bytes.Clone(start[:end])
			break
		}
	}
	return nil
}
