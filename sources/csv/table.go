// Package csv reads and writes delimited text. The reader cuts a file into blocks
// at record ends and parses them on all cores; cells are views into the block.
package csv

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"

	"decant/engine"
	"decant/engine/fault"
	"decant/engine/rel"
	"decant/sources/content"
)

const blockBytes = 256 << 10

// Dialect is how a file is laid out.
type Dialect struct {
	Delimiter byte
	// Header is the line that names the columns, or NoHeader. Lines above it are skipped.
	Header int
}

// NoHeader is the Header of a file that starts with data.
const NoHeader = -1

// Table is a delimited file whose header has been read. It is an engine.Source.
type Table struct {
	Dialect
	Names []string

	name    string
	content content.Content
	start   position // of the first row
	notes   *engine.Log
}

type position struct {
	offset int64
	line   engine.Place
}

// Open reads a file's header. What the dialect leaves zero is detected.
func Open(c content.Content, name string, dialect Dialect) (*Table, error) {
	t := &Table{Dialect: dialect, name: name, content: c, start: position{line: engine.Origin(name) + 1}, notes: engine.NewLog()}
	if err := t.detect(); err != nil {
		return nil, err
	}
	return t, t.readHeader()
}

func (t *Table) String() string { return t.name }

func (t *Table) readHeader() error {
	if err := t.skipTitle(); err != nil {
		return err
	}
	var b block
	if _, err := t.read(&b, t.start); err != nil || len(b.data) == 0 {
		return err
	}
	p := parser{delimiter: t.Delimiter, data: b.data, line: t.start.line}
	if err := p.checkEncoding(); err != nil {
		return err
	}
	end, err := p.record(0)
	if err != nil {
		return err
	} else if len(p.cells) > rel.MaxColumns {
		return t.start.line.Errorf("%s are more than the limit of %s", fault.Count(len(p.cells), "column"), fault.Number(rel.MaxColumns))
	}
	written := make([]string, len(p.cells))
	for i, cell := range p.cells {
		if written[i] = string(cell.In(b.data)); t.Header == NoHeader {
			written[i] = "column_" + strconv.Itoa(i+1)
		}
	}
	t.Names = rel.FreeNames(written)
	for i, name := range t.Names {
		if written[i] == "" {
			t.notes.Notef(t.start.line, "column %d has no name, so it is named %q", i+1, name)
		} else if written[i] != name {
			t.notes.Notef(t.start.line, "column %d is another %q, so it is named %q", i+1, written[i], name)
		}
	}
	if t.Header != NoHeader {
		t.start = position{t.start.offset + int64(end), p.line}
	}
	return nil
}

func (t *Table) skipTitle() error {
	if t.Header <= 1 {
		return nil
	}
	start, err := content.Start(t.content, blockBytes)
	if err != nil {
		return err
	}
	lines := bytes.SplitAfterN(start, []byte{'\n'}, t.Header)
	if len(lines) < t.Header {
		return fault.Usagef("%s has no line %d near its start to be the header", t.name, t.Header)
	}
	t.notes.Count(t.start.line, "skipped %s above the header", t.Header-1, "line")
	t.start = position{int64(len(start) - len(lines[t.Header-1])), t.start.line + engine.Place(t.Header-1)}
	return nil
}

// Rows implements engine.Source.
func (t *Table) Rows(_ context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	pass.Log.Add(t.notes.Notes()...)
	var spare engine.Spares[block]
	at, ended := t.start, len(t.Names) == 0
	rows := engine.Stream{Next: func() (piece engine.Piece, err error) {
		if ended {
			return nil, io.EOF
		}
		b, line := spare.Get(), at.line
		if ended, err = t.read(b, at); err != nil {
			return nil, err
		} else if len(b.data) == 0 {
			return nil, io.EOF
		}
		lines := bytes.Count(b.data, []byte{'\n'})
		if at = (position{at.offset + int64(len(b.data)), line + engine.Place(lines)}); !pass.Again {
			t.content.Forget(at.offset)
		}
		return func(emit engine.Emit) error {
			defer spare.Put(b)
			b.parser = parser{delimiter: t.Delimiter, data: b.data, line: line, log: pass.Log, cells: b.parser.cells}
			return b.parse(len(t.Names), lines+1, emit)
		}, nil
	}}
	if pass.Head {
		return engine.Head(rows, pass.Log), nil
	}
	return rows, nil
}

// read fills b with whole records from a position on, and reports whether they are the last.
func (t *Table) read(b *block, at position) (last bool, err error) {
	for size := blockBytes; ; size = min(2*size, engine.MaxCellBytes) {
		b.data = engine.Resize(b.data, size+maskBytes)[:size]
		n, err := t.content.ReadAt(b.data, at.offset)
		if b.data = b.data[:n]; errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		} else if end := recordsEnd(b.data, t.Delimiter); end > 0 {
			b.data = b.data[:end]
			return false, nil
		} else if size == engine.MaxCellBytes {
			return false, at.line.Errorf("this row is longer than the limit of %d MB; a quote may have been left open", size>>20)
		}
	}
}

// recordsEnd returns the end of the last whole record in data, which starts with one, or 0.
// It hops from quote to quote: one opens a cell only at the cell's start, so 12" pipe is plain text.
func recordsEnd(data []byte, delimiter byte) int {
	var quoted [][2]int // the quoted cells that hold a line break
	limit := len(data)
	for at := 0; ; {
		next := bytes.IndexByte(data[at:], '"')
		if next < 0 {
			break
		}
		open := at + next
		if at = open + 1; open > 0 && data[open-1] != delimiter && data[open-1] != '\n' {
			continue
		}
		closing, _, breaks := closingQuote(data, at)
		if closing < 0 {
			limit = open
			break
		} else if at = closing + 1; breaks > 0 {
			quoted = append(quoted, [2]int{open, closing})
		}
	}
	end := bytes.LastIndexByte(data[:limit], '\n')
	for i := len(quoted) - 1; i >= 0 && end < quoted[i][1]; i-- {
		end = bytes.LastIndexByte(data[:quoted[i][0]], '\n')
	}
	return end + 1
}
