package extract

import (
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
)

// node is a JSON value. One that fits a window is on a tape. A larger container is
// only a position in the input, and is read again, a member at a time, when visited.
// Everything above this file treats the two alike.
type node struct {
	tape  *tape
	token uint32
	large *large
}

type large struct {
	input *input
	start position
	kind  byte
	depth int
}

type position struct {
	offset, line int64
}

// input is JSON text that can be read at any offset.
type input struct {
	io.ReaderAt
	origin engine.Origin
	window int                // the bytes parsed at a time
	ends   map[int64]position // of the large containers read to their end so far
	spare  []*cursor
	// stopped reports a cancelled read.
	stopped func() error
}

func (n node) exists() bool { return n.tape != nil || n.large != nil }

// kind returns the value's first byte.
func (n node) kind() byte {
	if n.large != nil {
		return n.large.kind
	}
	return n.tape.data[n.tape.tokens[n.token].start]
}

func (n node) isContainer() bool { return n.kind()|0x20 == '{' }

func (n node) line() int64 {
	if n.large != nil {
		return n.large.start.line
	}
	return n.tape.base + int64(n.tape.tokens[n.token].line&^escapedBit)
}

// raw returns the text of a node on a tape.
func (n node) raw() []byte {
	tok := &n.tape.tokens[n.token]
	return n.tape.data[tok.start:tok.end]
}

func (n node) escaped() bool { return n.tape.tokens[n.token].line&escapedBit != 0 }

// text returns a string's content.
func (n node) text() []byte {
	raw := n.raw()
	if !n.escaped() {
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // the tape checked it; half a surrogate pair becomes U+FFFD
	return text
}

// loaded returns the node on a tape, reading all of it if it is large.
func (n node) loaded() (node, error) {
	if n.large == nil {
		return n, nil
	}
	in, start := n.large.input, n.large.start
	end, err := n.large.end()
	if err != nil {
		return n, err
	}
	if end.offset-start.offset > engine.MaxCellBytes {
		return n, in.tooLarge(start.line)
	}
	t := &tape{data: make([]byte, end.offset-start.offset), base: start.line}
	if size, err := in.ReadAt(t.data, start.offset); size < len(t.data) {
		return n, err
	}
	_, err = t.parse(0, 0, true)
	return node{tape: t}, err
}

func (in *input) tooLarge(line int64) error {
	return in.origin.Place(in.origin.At(int(line))).Errorf("one JSON value is larger than the limit of %d MB for a cell", engine.MaxCellBytes>>20).
		Hintf("give a path to the values inside it")
}

func (l *large) end() (position, error) {
	if _, known := l.input.ends[l.start.offset]; !known {
		if _, err := (node{large: l}).length(); err != nil {
			return position{}, err
		}
	}
	return l.input.ends[l.start.offset], nil
}

func (n node) length() (int, error) {
	m := n.members()
	for m.next() {
	}
	return m.index + 1, m.close()
}

// members visits the members of an object or the elements of an array.
type members struct {
	index int
	name  node // does not exist in an array
	value node

	object    bool
	tape      *tape
	at, until uint32
	cursor    *cursor
	err       error
}

// members starts a visit, which close ends. A scalar has no members.
func (n node) members() members {
	m := members{index: -1, object: n.kind() == '{', tape: n.tape}
	if n.large != nil {
		m.cursor = n.large.input.cursor(n.large, position{n.large.start.offset + 1, n.large.start.line})
	} else {
		m.at, m.until = n.token+1, n.tape.tokens[n.token].next
	}
	return m
}

func (m *members) next() bool {
	if m.cursor != nil {
		return m.nextInInput()
	}
	if m.at >= m.until {
		return false
	}
	if m.object {
		m.name = node{tape: m.tape, token: m.at}
		m.at++
	}
	m.index++
	m.value, m.at = node{tape: m.tape, token: m.at}, m.tape.tokens[m.at].next
	return true
}

func (m *members) nextInInput() (found bool) {
	m.name, m.value, m.err = m.cursor.next()
	if m.err == nil && m.value.exists() {
		m.index++
		return true
	}
	return false
}

// lasting returns the current value in a form that outlives the visit.
func (m *members) lasting(n node) node {
	if m.cursor == nil || n.tape != &m.cursor.tape {
		return n
	}
	t := *n.tape
	t.data, t.tokens, t.open = slices.Clone(t.data[:t.tokens[n.token].end]), slices.Clone(t.tokens), nil
	return node{tape: &t, token: n.token}
}

func (m *members) close() error {
	if m.cursor != nil {
		m.cursor.release()
		m.cursor = nil
	}
	return m.err
}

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
			c.at, c.first = position{c.at.offset + int64(end), c.at.line + int64(c.tape.lines)}, false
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

func (c *cursor) fill(size int) error {
	if err := c.input.stopped(); err != nil {
		return err
	}
	c.buffer = engine.Resize(c.buffer, size)
	size, err := c.input.ReadAt(c.buffer, c.at.offset)
	c.buffer, c.offset, c.final = c.buffer[:size], c.at.offset, errors.Is(err, io.EOF)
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
		if closer := c.within.kind + 2; t.data[at] == closer {
			return name, value, at + 1, nil
		} else if !c.first && t.data[at] != ',' {
			return name, value, at, t.unexpected(at, afterValue(closer))
		} else if !c.first {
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
	value, lines := node{tape: t, token: uint32(len(t.tokens))}, t.lines
	end, err = t.parse(at, depth, c.final)
	if errors.Is(err, errShort) && mayBeLarge && !c.final && at < len(t.data) && t.data[at]|0x20 == '{' {
		c.passed = &large{input: c.input, start: position{t.offset + int64(at), t.base + int64(lines)}, kind: t.data[at], depth: depth + 1}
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

// located leads an error of parse with its place. JSON is often one long line, so the byte is given too.
func (t *tape) located(err error, origin engine.Origin) error {
	at := len(t.data)
	if syntax, ok := errors.AsType[*syntaxError](err); ok {
		at = syntax.at
	}
	return origin.Place(origin.At(int(t.base)+int(t.lines))).Errorf("%w (at byte %d)", err, t.offset+int64(at)+1)
}
