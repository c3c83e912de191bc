// Package csv reads and writes delimited text. The reader cuts a file into blocks
// at record ends and parses them on all cores; cells are views into the block.
package csv

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/layout"
)

const blockBytes = 256 << 10

// dialect is how a file is laid out.
type dialect struct {
	// Delimiter parts cells. If it ends in a space after other text, as ", " does, that space may be missing.
	Delimiter string
	layout.Options
}

// Table is a delimited file whose header has been read. Its Delimiter, Header and KeepBlank hold what was given or detected.
type Table struct {
	dialect
	Names []string

	trailing int      // the number of delimiters that may end a line without starting a cell
	start    rowStart // of the first row
	origin   engine.Origin
	notes    engine.Notes
	// presumesNulls says that KeepBlank comes from the layout, and not from the recipe.
	presumesNulls bool
}

// rowStart is where a record starts.
type rowStart struct {
	offset int64
	line   engine.Position
}

// open reads the header of UTF-8 text. What the given dialect leaves zero is detected.
func open(c io.ReaderAt, origin engine.Origin, given dialect) (*Table, error) {
	earlier := engine.Position(origin.Start.Line()) // lines that a live run has read between the header and these rows
	origin.Start -= earlier
	t := &Table{dialect: given, start: rowStart{line: origin.At(1)}, origin: origin}
	start, err := content.Start(c, blockBytes)
	if err != nil {
		return nil, err
	}
	if len(start) == blockBytes {
		start = start[:cmp.Or(bytes.LastIndexAny(start, "\r\n")+1, len(start))]
	}
	if end := bytes.IndexAny(start, "\r\n"); bytes.Count(start[:cmp.Or(end+1, len(start))], []byte{0}) > 1 {
		return nil, notUTF8(origin.Place(origin.At(1))) // UTF-16 without its mark, or no text at all
	}
	if told := separatorLine.FindSubmatch(start); told != nil && t.Header != 1 {
		t.Delimiter = cmp.Or(t.Delimiter, string(told[1]))
		t.skipTo(2, start)
	}
	t.skipTo(t.Header, start)
	if t.Header > 1 && int(t.start.offset) == len(start) {
		return nil, diag.Usagef("%s has no line %d near its start to be the header", origin.Name, t.Header)
	}
	found := detect(start[t.start.offset:], int(t.start.line.Line()), t.Delimiter, t.Header == 0)
	t.Delimiter = found.delimiter
	if len(found.rows) == 0 && t.Header != layout.NoHeader {
		t.Header = max(t.Header, 1)
		if len(start) < blockBytes/2 {
			return t, nil
		}
		return nil, origin.Errorf("the file starts with nothing but blank lines")
	}
	if !t.KeepBlank && !t.SkipBlank && !content.HadBOM(c) && t.isAsWritten(start, found) {
		t.KeepBlank, t.presumesNulls = true, true
	}
	if len(found.rows) > 0 && (t.Header != layout.NoHeader || len(found.rows[0].Cells) > 1 && !t.KeepBlank) {
		t.skipTo(found.rows[0].Line, start)
	}
	if t.Header == layout.NoHeader {
		t.notes.Add(origin.At(1), diag.Countf(int(t.start.line.Line())-1, "line", "skipped %s above the first row"))
	} else {
		if t.Header == 0 {
			layout.NoteLoneTitle(&t.notes, origin, found.rows)
		}
		t.Header = int(t.start.line.Line())
		layout.NoteTitles(&t.notes, origin, t.Header)
	}
	err = t.readHeader(c, found)
	t.start.line += earlier
	return t, err
}

// isAsWritten reports whether a file is laid out as decant writes one, so that bare delimiters are a row of nulls.
// What a spreadsheet saves has other delimiters, CRLF or titles, and there they are a blank row.
func (t *Table) isAsWritten(start []byte, found sniffed) bool {
	firstBreak := bytes.IndexAny(start, "\r\n")
	startsAtTop := t.start.offset == 0 && (t.Header == layout.NoHeader || found.rows[0].Line == 1)
	return (t.Delimiter == "," || t.Delimiter == "\t") && startsAtTop && (firstBreak < 0 || start[firstBreak] == '\n')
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

func (t *Table) readHeader(c io.ReaderAt, found sniffed) error {
	var b block
	if _, err := t.read(c, &b, t.start); err != nil || len(b.data) == 0 {
		return err
	}
	if err := b.checkEncoding(); err != nil {
		return err
	}
	end, err := b.record(0)
	if err != nil {
		return err
	}
	if b.flaw != "" {
		return t.origin.Place(t.start.line).Errorf("%s", b.flaw)
	}
	written := b.texts()
	if t.Header == layout.NoHeader {
		written = layout.Unnamed(len(written))
	} else {
		var width int
		width, t.trailing = found.columns(b.reach(), len(written))
		if t.trailing > 0 {
			t.notes.Add(t.start.line,
				diag.Notef("the delimiters at the ends of lines start no column, since no name or value follows them"))
		}
		written = slices.Clip(written[:width])
	}
	t.Names, err = layout.Names(written, b.isQuoted, t.origin, t.start.line, &t.notes)
	if t.Header != layout.NoHeader {
		t.start = rowStart{t.start.offset + int64(end), b.line}
	}
	return err
}

// Rows returns the rows of the same text that was opened, and lets c forget what has been read.
func (t *Table) Rows(c content.Content, log *engine.Log) engine.Stream {
	log.Merge(&t.notes)
	var spare engine.FreeList[block]
	bad := &layout.BadRows{Log: log, Reject: t.Reject}
	at := t.start
	ended := len(t.Names) == 0
	return engine.Stream{Next: func() (morsel engine.Morsel, err error) {
		if ended {
			return nil, io.EOF
		}
		b := spare.Get()
		ended, err = t.read(c, b, at)
		if err != nil {
			return nil, err
		}
		if len(b.data) == 0 {
			return nil, io.EOF
		}
		lines := countBreaks(b.data)
		last := ended
		at = rowStart{at.offset + int64(len(b.data)), at.line + engine.Position(lines)}
		c.Forget(at.offset)
		b.bad = bad.Next()
		return func(emit engine.Emit) error {
			defer spare.Put(b)
			defer b.bad.End()
			err := b.parse(lines+1, log, emit)
			if last && err == nil {
				layout.NoteTotal(log, &b.batch)
			}
			return err
		}, nil
	}}
}

// read fills b with whole records from at on, and reports whether they are the last.
func (t *Table) read(c io.ReaderAt, b *block, at rowStart) (last bool, err error) {
	b.table = t
	b.syntax = syntaxOf(t.Delimiter)
	b.origin = t.origin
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
			return false, t.origin.Place(at.line).Errorf("this row is longer than the limit of %d MB", size>>20).
				Hintf("a quote may have been left open")
		}
	}
}

// FirstRow returns the offset and the line at which the table's rows start.
func (t *Table) FirstRow() (offset int64, line int) { return t.start.offset, int(t.start.line.Line()) }

// Trailing returns the number of delimiters that may end a line without starting a cell.
func (t *Table) Trailing() int { return t.trailing }
