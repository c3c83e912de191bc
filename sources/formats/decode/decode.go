// Package decode is what the readers of text formats share: line breaks, the check for UTF-8, and cutting a text into blocks.
package decode

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"unicode/utf8"

	fastutf8 "github.com/segmentio/asm/utf8"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
)

// BlockBytes is the usual size of a block, and of the start from which a layout is found.
const BlockBytes = 256 << 10

// room is how many bytes may be read past the end of a block, which lets its last cells be read a word at a time too.
const room = 64

// maxNoticeBytes is how far a header is looked for below comments.
const maxNoticeBytes = 16 << 20

// AfterBreak returns the end of the line break at data[at]: LF, CRLF or CR.
func AfterBreak(data []byte, at int) int {
	if data[at] == '\r' && at+1 < len(data) && data[at+1] == '\n' {
		return at + 2
	}
	return at + 1
}

// CountBreaks returns the number of line breaks.
func CountBreaks(data []byte) int {
	count := bytes.Count(data, []byte{'\n'})
	for {
		at := bytes.IndexByte(data, '\r')
		if at < 0 {
			return count
		}
		data = data[at+1:]
		if len(data) == 0 || data[0] != '\n' {
			count++
		}
	}
}

// Lines gives each line's offset, and its text without the break.
func Lines(data []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		feed := -1 // the next line feed, which is searched for once however many carriage returns precede it
		for at := 0; at < len(data); {
			if feed < at {
				line, _, _ := bytes.Cut(data[at:], []byte{'\n'})
				feed = at + len(line)
			}
			line, _, _ := bytes.Cut(data[at:feed], []byte{'\r'})
			if !yield(at, line) || at+len(line) == len(data) {
				return
			}
			at = AfterBreak(data, at+len(line))
		}
	}
}

// LinesEnd returns the end of the last whole line, or 0. A carriage return at the very end may be half of a line break.
func LinesEnd(data []byte) int {
	return bytes.LastIndexAny(bytes.TrimSuffix(data, []byte{'\r'}), "\r\n") + 1
}

// Check refuses text, which starts on a line, unless it is UTF-8.
func Check(text []byte, origin engine.Origin, line engine.Position) error {
	if fastutf8.Valid(text) {
		return nil
	}
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			return NotUTF8(origin.Place(line + engine.Position(CountBreaks(text[:at]))))
		}
		at += size
	}
}

// NotUTF8 is the error for text at a place that is not UTF-8.
func NotUTF8(place diag.Place) error {
	return place.Errorf("%w", diag.ErrNotUTF8).
		Hintf("name its encoding with --encoding or the source's encoding field, such as gb18030 or windows-1252")
}

// Start returns the whole lines at a file's start, and whether those are all. It looks past comments and a long first row.
func Start(c io.ReaderAt, origin engine.Origin) (start []byte, whole bool, err error) {
	for size := BlockBytes; ; size *= 4 {
		start, err = content.Start(c, size)
		if err != nil {
			return nil, false, err
		}
		if end := bytes.IndexAny(start, "\r\n"); bytes.Count(start[:cmp.Or(end+1, len(start))], []byte{0}) > 1 {
			return nil, false, NotUTF8(origin.Place(origin.At(1))) // UTF-16 without its mark, or no text at all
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

func tooLong(place diag.Place) error {
	return place.Errorf("this row is longer than the limit of %d MB", engine.MaxCellBytes>>20).Hintf("a quote may have been left open")
}

// Cursor is where a record starts in a text.
type Cursor struct {
	Offset int64
	Line   engine.Position
}

// SkipTo moves on to a line, or to the end of the text.
func (c *Cursor) SkipTo(line int, text []byte) {
	for c.Line.Line() < int64(line) {
		next := bytes.IndexAny(text[c.Offset:], "\r\n")
		if next < 0 {
			c.Offset = int64(len(text))
			return
		}
		*c = Cursor{int64(AfterBreak(text, int(c.Offset)+next)), c.Line + 1}
	}
}

// Next reads whole records into a buffer, moves past them, lets the text forget them, and reports whether they are the last.
// end returns the end of the last whole record in some data, or 0.
func (c *Cursor) Next(text content.Content, origin engine.Origin, buffer []byte, end func([]byte) int) (data []byte, last bool, err error) {
	for size, whole := BlockBytes, 0; whole == 0 && !last; size = min(2*size, engine.MaxCellBytes) {
		buffer = engine.Resize(buffer, size+room)[:size]
		n, err := text.ReadAt(buffer, c.Offset)
		last, whole = errors.Is(err, io.EOF), n
		if err != nil && !last {
			return nil, false, err
		}
		if !last {
			whole = end(buffer)
		}
		if whole == 0 && !last && size == engine.MaxCellBytes {
			return nil, false, tooLong(origin.Place(c.Line))
		}
		data = buffer[:whole]
	}
	*c = Cursor{c.Offset + int64(len(data)), c.Line + engine.Position(CountBreaks(data))}
	text.Forget(c.Offset)
	return data, last, nil
}

// Stream cuts a text into blocks of whole lines. parse is called in their order, and the morsel that it returns on any core.
func Stream(text content.Content, origin engine.Origin, parse func(data []byte, first engine.Position) engine.Morsel) engine.Stream {
	var spare engine.FreeList[[]byte]
	at, ended := Cursor{Line: origin.At(1)}, false
	return engine.Stream{Next: func() (_ engine.Morsel, err error) {
		if ended {
			return nil, io.EOF
		}
		buffer, first := spare.Get(), at.Line
		*buffer, ended, err = at.Next(text, origin, *buffer, LinesEnd)
		if err := cmp.Or(err, Check(*buffer, origin, first)); err != nil {
			return nil, err
		}
		morsel := parse(*buffer, first)
		return func(emit engine.Emit) error {
			defer spare.Put(buffer)
			return morsel(emit)
		}, nil
	}}
}
