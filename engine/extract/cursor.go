package extract

import (
	"bytes"
	"errors"
	"io"

	"decant/engine"
	"decant/engine/diag"
)

// cursor reads the members of a large container, or the documents of an input, through a window.
type cursor struct {
	input  *input
	within *large // nil for documents
	at     position
	first  bool
	passed *large // the last value, if it was large and so has not been moved past

	buffer []byte
	offset int64 // of the buffer
	final  bool  // the buffer reaches the end of the input
	tape   tape
}

func (in *input) cursor(within *large, at position) *cursor {
	c := &cursor{}
	if last := len(in.spare) - 1; last >= 0 {
		c, in.spare = in.spare[last], in.spare[:last]
	}
	*c = cursor{input: in, within: within, at: at, first: true, buffer: c.buffer[:0], offset: at.offset, tape: c.tape}
	c.tape.marked = in.marked
	return c
}

func (c *cursor) release() { c.input.spare = append(c.input.spare, c) }

// settle moves past the last value.
func (c *cursor) settle() (err error) {
	if c.passed != nil {
		c.at, err = c.passed.end()
		c.passed = nil
	}
	return err
}

// next returns the next member. At the end, its value does not exist.
func (c *cursor) next() (name, value node, err error) {
	if err := c.settle(); err != nil {
		return name, value, err
	}
	for {
		from := min(c.at.offset-c.offset, int64(len(c.buffer)))
		c.tape.reset(c.buffer[from:], c.at.offset, c.at.line)
		fresh := from == 0 && len(c.buffer) > 0
		name, value, end, err := c.member(fresh)
		switch {
		case err == nil:
			c.at = position{c.at.offset + int64(end), c.tape.base + int64(c.tape.lines)}
			c.first = false
			if !value.exists() && c.within != nil {
				c.input.ends[c.within.start.offset] = c.at
			}
			return name, value, nil
		case !errors.Is(err, errShort) || c.final:
			return name, value, c.tape.located(err, c.input.origin)
		case fresh && len(c.buffer) > engine.MaxCellBytes:
			return name, value, c.input.tooLarge(c.at.line)
		case fresh: // a long string
			err = c.fill(min(2*len(c.buffer), engine.MaxCellBytes+c.input.window))
		default:
			err = c.fill(c.input.window)
		}
		if err != nil {
			return name, value, err
		}
	}
}

// skipLine moves past the line on which next has failed. Lines are no longer counted rightly.
func (c *cursor) skipLine() {
	_, rest, _ := bytes.Cut(bytes.TrimLeft(c.tape.data, space), []byte{'\n'})
	c.at.offset += int64(len(c.tape.data) - len(rest))
}

func (c *cursor) fill(size int) error {
	if err := c.input.stopped(); err != nil {
		return err
	}
	c.buffer = engine.Resize(c.buffer, size)
	size, err := c.input.ReadAt(c.buffer, c.at.offset)
	c.buffer = c.buffer[:size]
	c.offset = c.at.offset
	c.final = errors.Is(err, io.EOF)
	if c.final {
		return nil
	}
	return err
}

// member parses one member at the start of the tape's data. With mayBeLarge, a
// container that does not end in the data is left for a cursor of its own.
func (c *cursor) member(mayBeLarge bool) (name, value node, end int, err error) {
	t, depth := &c.tape, 0
	at := t.skipSpace(0)
	if at == len(t.data) {
		if c.within == nil && c.final {
			return name, value, at, nil
		}
		return name, value, at, errShort
	}
	if c.within != nil {
		depth = c.within.depth
		closer := c.within.kind + 2 // '{'+2 is '}', and '['+2 is ']'
		switch {
		case t.data[at] == closer:
			return name, value, at + 1, nil
		case !c.first && t.data[at] != ',':
			return name, value, at, t.unexpected(at, afterValue(closer))
		case !c.first:
			at++
		}
		if c.within.kind == '{' {
			at, err = c.memberName(at)
			if err != nil {
				return name, value, at, err
			}
			name = node{tape: t}
		}
	}
	at = t.skipSpace(at)
	value = node{tape: t, token: uint32(len(t.tokens))}
	lines := t.lines
	end, err = t.parse(at, depth, c.final)
	if errors.Is(err, errShort) && mayBeLarge && !c.final && at < len(t.data) && t.data[at]|0x20 == '{' {
		start := position{t.offset + int64(at), t.base + int64(lines)}
		c.passed = &large{input: c.input, start: start, kind: t.data[at], depth: depth + 1}
		return name, node{large: c.passed}, 0, nil
	}
	return name, value, end, err
}

func (c *cursor) memberName(at int) (end int, err error) {
	t := &c.tape
	at = t.skipSpace(at)
	if at < len(t.data) && t.data[at] != '"' {
		return at, t.unexpected(at, "where a member's name should be")
	}
	at, err = t.parse(at, 0, false)
	if err != nil {
		return at, err
	}
	at = t.skipSpace(at)
	if at == len(t.data) {
		return at, errShort
	}
	if t.data[at] != ':' {
		return at, t.unexpected(at, "after a member's name")
	}
	return at + 1, nil
}

// located gives an error of parse its place. JSON is often one long line, so the byte is given too.
func (t *tape) located(err error, origin engine.Origin) error {
	at := len(t.data)
	if syntax, ok := errors.AsType[*syntaxError](err); ok {
		at = syntax.at
	}
	failure := origin.Place(origin.At(int(t.base)+int(t.lines))).Errorf("%w (at byte %d)", err, t.offset+int64(at)+1)
	if errors.Is(err, diag.ErrNotUTF8) {
		return failure.Hintf("name its encoding with --encoding")
	}
	before, rest := bytes.TrimRight(t.data[:at], space), t.data[at:]
	switch {
	case bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
		return failure.Hintf("JSON has no comments, so take this one out")
	case bytes.HasPrefix(rest, []byte("```")):
		return failure.Hintf("take out the lines of Markdown around the JSON")
	case len(rest) > 0 && rest[0]|0x20 == '}' && bytes.HasSuffix(before, []byte(",")):
		return failure.Hintf("take out the comma before it")
	}
	return failure
}
