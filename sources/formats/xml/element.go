package xml

import (
	"bytes"
	"io"
	"os"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/extract"
	"decant/engine/rel"
	"decant/internal/scratch"
)

const (
	// heldBytes is how much of an element is held before it is written as it comes. It is more than extract's window.
	heldBytes = 1 << 20
	// waitingBytes is how much of a group waits in memory for its turn.
	waitingBytes = 256 << 10
	maxNames     = rel.MaxColumns
	fewNames     = 16
	space        = " \t\r\n"
)

var comma = []byte{','}

// element is an XML element that has not ended. Its children are grouped by name, since repeats need not be adjacent.
type element struct {
	name       string
	line       int
	attributes []byte // as JSON members, each followed by a comma
	text       []byte
	groups     []*group
	byName     map[string]*group // instead of a search, when there are many groups
	last       *group
	held       int
	// out is set once the element is too large to hold. One group is then written as it comes, and the others wait.
	out io.Writer
}

// group is the values of an element's children that have one name, with commas between them.
type group struct {
	name   string
	count  int
	parent *element
	data   []byte
	direct bool
	spill  *os.File // has what came before data
}

func (e *element) reset(name string, line int) {
	*e = element{name: name, line: line, attributes: e.attributes[:0], text: e.text[:0], groups: e.groups[:0]}
}

// group returns the children with a name, or nil if there are too many names.
func (e *element) group(name string) *group {
	e.last = e.byName[name]
	for _, g := range e.groups[:min(len(e.groups), fewNames)] {
		if g.name == name {
			e.last = g
		}
	}
	count := len(e.groups)
	if e.last != nil || count == maxNames {
		return e.last
	}
	if count < cap(e.groups) && e.groups[:count+1][count] != nil {
		e.groups = e.groups[:count+1]
	} else {
		e.groups = append(e.groups, &group{})
	}
	e.last = e.groups[count]
	*e.last = group{name: name, parent: e, data: e.last.data[:0]}
	if count == fewNames {
		e.byName = map[string]*group{}
	}
	if count >= fewNames {
		e.byName[name] = e.last
	}
	return e.last
}

func (g *group) Write(p []byte) (_ int, err error) {
	if g.direct {
		return g.parent.out.Write(p)
	}
	g.data = append(g.data, p...)
	if g.parent.out == nil || len(g.data) < waitingBytes {
		return len(p), nil
	}
	if g.spill == nil {
		g.spill, err = scratch.File()
		if err != nil {
			return 0, err
		}
	}
	_, err = g.spill.Write(g.data)
	g.data = g.data[:0]
	return len(p), err
}

func (g *group) release() {
	if g.spill != nil {
		_ = g.spill.Close() // it has no name, so nothing is lost
		g.spill = nil
	}
}

// appendOpening appends what goes before a group's values, and appendClosing what goes after them.
func (g *group) appendOpening(out []byte) []byte {
	out = appendName(out, g.name)
	if g.count > 1 || g.direct {
		return append(out, '[')
	}
	return out
}

func (g *group) appendClosing(out []byte) []byte {
	if g.count > 1 || g.direct {
		out = append(out, ']')
	}
	return append(out, ',')
}

// appendValue appends an element that is held whole.
func (e *element) appendValue(out []byte) []byte {
	out = extract.AppendLine(out, int64(e.line))
	if len(e.attributes) == 0 && len(e.groups) == 0 {
		if len(e.text) == 0 || isBlank(e.text) && bytes.IndexByte(e.text, '\n') >= 0 {
			return append(out, "null"...)
		}
		return appendText(out, e.text)
	}
	out = append(append(out, '{'), e.attributes...)
	for _, g := range e.groups {
		out = g.appendClosing(append(g.appendOpening(out), g.data...))
	}
	return e.appendEnd(out)
}

// appendEnd ends an object, given text that ends in the comma after its last member.
func (e *element) appendEnd(out []byte) []byte {
	if isBlank(e.text) {
		return append(out[:len(out)-1], '}')
	}
	return append(appendText(appendName(out, extract.TextKey), e.text), '}')
}

// begin writes the element up to what it has of one group.
func (e *element) begin(out io.Writer, first *group) error {
	e.out, first.direct = out, true
	start := append(append(extract.AppendLine(nil, int64(e.line)), '{'), e.attributes...)
	_, err := out.Write(append(first.appendOpening(start), first.data...))
	return err
}

// finish writes the rest of an element that has begun.
func (e *element) finish() error {
	rest := []byte("],")
	for _, g := range e.groups {
		if g.direct {
			continue
		}
		rest = g.appendOpening(rest)
		if g.spill != nil {
			if _, err := io.Copy(e.out, io.MultiReader(bytes.NewReader(rest), io.NewSectionReader(g.spill, 0, 1<<62))); err != nil {
				return err
			}
			g.release()
			rest = rest[:0]
		}
		rest = g.appendClosing(append(rest, g.data...))
	}
	_, err := e.out.Write(e.appendEnd(rest))
	return err
}

func isBlank(text []byte) bool { return len(bytes.TrimLeft(text, space)) == 0 }

// appendName appends a member's name. XML's names have nothing that JSON escapes.
func appendName(out []byte, name string) []byte {
	return append(append(append(out, '"'), name...), '"', ':')
}

// appendText appends text as a JSON number if it is spelt as a short and plain one, so that filters and json cells can compute on it.
func appendText(out, text []byte) []byte {
	const exactDigits = 15
	whole, fraction, hasPoint := bytes.Cut(bytes.TrimPrefix(text, []byte{'-'}), []byte{'.'})
	if len(text) <= exactDigits && isDigits(whole) && (whole[0] != '0' || len(whole) == 1) && (!hasPoint || isDigits(fraction)) {
		return append(out, text...)
	}
	out, _ = jsontext.AppendQuote(out, text) // the decoder refuses what is not UTF-8
	return out
}

func isDigits(text []byte) bool {
	return len(text) > 0 && !bytes.ContainsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
}
