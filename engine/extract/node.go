package extract

import (
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine"
)

// node is a JSON value. One that fits a window is on a tape. A larger container is
// only a position in the input, and is read again, a member at a time, when visited.
// The rest of the package treats the two alike.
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
	marked bool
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

// isContainer reports whether the value is an object or an array. '[' and '{' differ only in the bit 0x20.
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
	t := &tape{marked: in.marked}
	t.reset(make([]byte, end.offset-start.offset), start.offset, start.line)
	if size, err := in.ReadAt(t.data, start.offset); size < len(t.data) {
		return n, err
	}
	_, err = t.parse(0, 0, true)
	return node{tape: t}, err
}

func (in *input) tooLarge(line int64) error {
	return in.origin.Place(in.origin.At(int(line))).
		Errorf("one JSON value is larger than the limit of %d MB for a cell", engine.MaxCellBytes>>20).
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
	m.value = node{tape: m.tape, token: m.at}
	m.at = m.tape.tokens[m.at].next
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
	t.data = slices.Clone(t.data[:t.tokens[n.token].end])
	t.tokens = slices.Clone(t.tokens)
	t.open = nil
	return node{tape: &t, token: n.token}
}

func (m *members) close() error {
	if m.cursor != nil {
		m.cursor.release()
		m.cursor = nil
	}
	return m.err
}
