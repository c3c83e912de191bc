// Package csv reads and writes delimited text. The reader cuts a file into blocks
// at record ends and parses them on all cores; cells are views into the block.
package csv

import (
	"bytes"
	"cmp"
	"errors"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/layout"
)

const blockBytes = 256 << 10

// Table is a delimited file whose layout has been found.
type Table struct {
	*layout.Table
	// Delimiter parts cells. If it ends in a space after other text, as ", " does, that space may be missing.
	Delimiter string

	start rowStart // of the first row
}

// rowStart is where a record starts.
type rowStart struct {
	offset int64
	line   engine.Position
}

// open finds the table of UTF-8 text. An empty delimiter is detected.
func open(c io.ReaderAt, origin engine.Origin, delimiter string, options layout.Options) (*Table, error) {
	earlier := engine.Position(origin.Start.Line()) // lines that a live run has read between the header and these rows
	origin.Start -= earlier
	t := &Table{Delimiter: delimiter, start: rowStart{line: origin.At(1)}}
	start, whole, err := startOf(c, origin)
	if err != nil {
		return nil, err
	}
	if told := separatorLine.FindSubmatch(start); told != nil && options.Header.First != 1 {
		t.Delimiter = cmp.Or(t.Delimiter, string(told[1]))
		t.skipTo(2, start)
	}
	t.skipTo(options.Start(), start)
	findsHeader := options.Header.First == 0 && !options.NoHeader || options.Expected != nil
	found := detect(text{start[t.start.offset:], t.start.line, origin}, t.Delimiter, findsHeader)
	t.Delimiter, found.Whole = found.delimiter, found.Whole && whole
	t.Table, err = layout.Find(found.Sample, origin, options)
	if err != nil {
		return nil, err
	}
	if len(t.Names) == 0 && !whole {
		return nil, origin.Errorf("the file starts with nothing but blank lines")
	}
	t.skipTo(t.Start, start)
	t.start.line += earlier
	return t, cmp.Or(checkEncoding(start[:t.start.offset], origin, origin.At(1)), found.faultIn(t.Header))
}

// startOf returns the whole lines at a file's start, and whether those are all. It looks past comments and a long first row.
func startOf(c io.ReaderAt, origin engine.Origin) (start []byte, whole bool, err error) {
	for size := blockBytes; ; size *= 4 {
		start, err = content.Start(c, size)
		if err != nil {
			return nil, false, err
		}
		if end := bytes.IndexAny(start, "\r\n"); bytes.Count(start[:cmp.Or(end+1, len(start))], []byte{0}) > 1 {
			return nil, false, notUTF8(origin.Place(origin.At(1))) // UTF-16 without its mark, or no text at all
		}
		if len(start) < size {
			return start, true, nil
		}
		start = start[:bytes.LastIndexAny(start, "\r\n")+1]
		lastLine := start[bytes.LastIndexByte(bytes.TrimSpace(start), '\n')+1:]
		inComments := bytes.HasPrefix(lastLine, []byte("#")) && start[0] == '#' && size < maxNoticeBytes
		if len(start) > 0 && !inComments {
			return start, false, nil
		}
		if size >= engine.MaxCellBytes {
			return nil, false, tooLong(origin.Place(origin.At(1)))
		}
	}
}

// maxNoticeBytes is how far a header is looked for below comments.
const maxNoticeBytes = 16 << 20

func tooLong(place diag.Place) error {
	return place.Errorf("this row is longer than the limit of %d MB", engine.MaxCellBytes>>20).Hintf("a quote may have been left open")
}

// Blocks returns the rows of the same text that was opened, and lets c forget what has been read.
func (t *Table) Blocks(c content.Content) layout.Blocks {
	var spare engine.FreeList[block]
	at := t.start
	return func() (layout.Block, bool, error) {
		b := spare.Get()
		final, err := t.read(c, b, at)
		if err != nil {
			return nil, false, err
		}
		lines := countBreaks(b.data)
		at = rowStart{at.offset + int64(len(b.data)), at.line + engine.Position(lines)}
		c.Forget(at.offset)
		return func(pass func(*layout.Batch, bool) error) error {
			defer spare.Put(b)
			return b.parse(lines+1, pass)
		}, final, nil
	}
}

// skipTo moves the table's start on to a line, or to the end of the text.
func (t *Table) skipTo(line int, text []byte) {
	for t.start.line.Line() < int64(line) {
		next := bytes.IndexAny(text[t.start.offset:], "\r\n")
		if next < 0 {
			t.start.offset = int64(len(text))
			return
		}
		t.start = rowStart{int64(afterBreak(text, int(t.start.offset)+next)), t.start.line + 1}
	}
}

// read fills b with whole records from at on, and reports whether they are the last.
func (t *Table) read(c io.ReaderAt, b *block, at rowStart) (last bool, err error) {
	b.table = t
	b.syntax = syntaxOf(t.Delimiter)
	b.origin = t.Origin
	b.line = at.line
	for size := blockBytes; ; size = min(2*size, engine.MaxCellBytes) {
		b.data = engine.Resize(b.data, size+maskBytes)[:size]
		n, err := c.ReadAt(b.data, at.offset)
		b.data = b.data[:n]
		if errors.Is(err, io.EOF) {
			return true, nil
		}
		if err != nil {
			return false, err
		}
		if end := b.recordsEnd(b.data); end > 0 {
			b.data = b.data[:end]
			return false, nil
		}
		if size == engine.MaxCellBytes {
			return false, tooLong(t.Origin.Place(at.line))
		}
	}
}

// FirstRow returns the offset and the line at which the table's rows start.
func (t *Table) FirstRow() (offset int64, line int) { return t.start.offset, int(t.start.line.Line()) }
