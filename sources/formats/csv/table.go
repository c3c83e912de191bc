// Package csv reads and writes delimited text. The reader cuts a file into blocks
// at record ends and parses them on all cores; cells are views into the block.
package csv

import (
	"cmp"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// Table is a delimited file whose layout has been found.
type Table struct {
	*layout.Table
	Dialect

	start decode.Cursor // of the first row
	// trustsQuotes says that the recipe states the quote, so that no quoted cell is doubted.
	trustsQuotes bool
}

// open finds the table of UTF-8 text. What is not given of its dialect is detected.
func open(c io.ReaderAt, origin engine.Origin, given Dialect, options layout.Options) (*Table, error) {
	earlier := engine.Position(origin.Start.Line()) // lines that a live run has read between the header and these rows
	origin.Start -= earlier
	t := &Table{Dialect: given, start: decode.Cursor{Line: origin.At(1)}}
	start, whole, err := decode.Start(c, origin)
	if err != nil {
		return nil, err
	}
	if told := separatorLine.FindSubmatch(start); told != nil && options.Header.First != 1 {
		t.Delimiter = cmp.Or(t.Delimiter, string(told[1]))
		t.start.SkipTo(2, start)
	}
	t.start.SkipTo(options.Start(), start)
	findsHeader := options.Header.First == 0 && !options.NoHeader || options.Expected != nil
	found := detect(text{start[t.start.Offset:], t.start.Line, origin, whole}, t.Dialect, findsHeader)
	t.Dialect = found.orUsual()
	t.Table, err = layout.Find(found.Sample, origin, options)
	if err != nil {
		return nil, err
	}
	if len(t.Names) == 0 && !whole {
		return nil, origin.Errorf("the file starts with nothing but blank lines")
	}
	t.noteDialect(given, found.recut)
	t.start.SkipTo(t.Start, start)
	t.start.Line += earlier
	return t, cmp.Or(decode.Check(start[:t.start.Offset], origin, origin.At(1)), found.faultIn(t.Header))
}

// Blocks returns the rows of the same text that was opened, and lets c forget what has been read.
func (t *Table) Blocks(c content.Content, log *engine.Log) layout.Blocks {
	var spare engine.FreeList[block]
	at := t.start
	return func() (_ layout.Block, final bool, err error) {
		b := spare.Get()
		b.table, b.log, b.syntax, b.origin, b.line = t, log, t.syntax(), t.Origin, at.Line
		b.data, final, err = at.Next(c, t.Origin, b.data, b.recordsEnd)
		if err != nil {
			return nil, false, err
		}
		lines := int(at.Line - b.line)
		return func(pass func(*layout.Batch, bool) error) error {
			defer spare.Put(b)
			return b.parse(lines+1, fastestKernel, pass)
		}, final, nil
	}
}

// noteDialect tells what was found that is not usual. recut is the line that was cut at another delimiter, if any.
func (t *Table) noteDialect(given Dialect, recut int) {
	note := func(found bool, what, hint string) {
		if found {
			t.Notes.Add(t.Origin.Start, diag.Notef("%s", what).Hintf("%s", hint))
		}
	}
	const quotes, escapes = `quote: '"' reads the usual quotes`, "escape: double reads the usual quotes, and backslashes as they stand"
	note(given.Delimiter == "" && (t.Delimiter == " " || t.Delimiter == runsOfSpaces), "spaces are read as delimiters", "delimiter names another")
	note(given.Delimiter == "" && t.Delimiter == runsOfTabs, "a run of tabs is read as one delimiter", "delimiter: tab reads empty cells there")
	note(given.Quote == "" && t.Quote == none, "quotes are read as plain characters", quotes)
	note(given.Quote == "" && t.Quote == "'", "cells are read as quoted with '", quotes)
	note(given.Quote == "" && t.Quote == aroundRows, "quotes around a whole row are taken off", quotes)
	note(given.Escape == "" && t.Escape == backslash, `backslashes are read as escapes, and \N as null`, escapes)
	note(given.Escape == "" && t.Escape == none, "quotes inside a quoted cell are read as they stand where they are not doubled", escapes)
	if recut > 0 && recut == t.Header.Last {
		t.Notes.Add(t.Origin.At(recut), diag.Notef("the header is cut at another delimiter than the rows"))
	}
}

// FirstRow returns the offset and the line at which the table's rows start.
func (t *Table) FirstRow() (offset int64, line int) { return t.start.Offset, int(t.start.Line.Line()) }
