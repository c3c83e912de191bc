package xml

import (
	"bufio"
	"bytes"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
)

const (
	maxDepth     = 100
	maxTextBytes = 64 << 20
)

// declarations are the attributes that describe the markup and hold no data.
var declarations = []string{"xmlns", "xsi:nil", "xsi:schemaLocation", "xsi:noNamespaceSchemaLocation"}

var errLongText = errors.New("a text or tag is larger than the limit of 64 MB")

// converter turns XML's tokens into elements.
type converter struct {
	origin engine.Origin
	out    *bufio.Writer
	// open holds the elements that have not ended, outermost first. Those past its length are kept for their memory.
	open  []*element
	value []byte
}

// allowance ends a token that grows past the limit, since the decoder holds each one whole.
type allowance struct {
	ctx  context.Context
	in   io.Reader
	used int
}

func (a *allowance) Read(p []byte) (int, error) {
	if a.used > maxTextBytes {
		return 0, errLongText
	}
	if err := a.ctx.Err(); err != nil {
		return 0, err
	}
	size, err := a.in.Read(p)
	a.used += size
	return size, err
}

// convert writes XML in UTF-8 as marked JSON, with a document for each root element.
func convert(ctx context.Context, in io.Reader, origin engine.Origin, out io.Writer) error {
	const bufferBytes = 64 << 10
	limited := &allowance{ctx: ctx, in: in}
	decoder := xml.NewDecoder(bufio.NewReaderSize(limited, bufferBytes))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	c := &converter{origin: origin, out: bufio.NewWriterSize(out, bufferBytes)}
	defer c.release()
	for {
		line, _ := decoder.InputPos()
		token, err := decoder.RawToken() // it keeps prefixes, and leaves matching the tags to its caller
		limited.used = 0
		switch token := token.(type) {
		case xml.StartElement:
			err = c.start(token, line)
		case xml.EndElement:
			err = c.end(nameOf(token.Name), line)
		case xml.CharData:
			err = c.text(token, line)
		}
		switch {
		case errors.Is(err, io.EOF) && len(c.open) > 0:
			last := c.open[len(c.open)-1]
			return c.at(line).Errorf("the XML is cut off: <%s> of line %d does not end", last.name, last.line)
		case errors.Is(err, io.EOF):
			return c.out.Flush()
		case err != nil:
			return c.explain(err, line)
		}
	}
}

func (c *converter) at(line int) diag.Place { return c.origin.Place(c.origin.At(line)) }

// explain gives an error of the decoder its place and a hint.
func (c *converter) explain(err error, line int) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	if !isSyntax {
		if errors.Is(err, errLongText) || strings.HasPrefix(err.Error(), "xml: ") {
			return c.at(line).Errorf("%w", err)
		}
		return err
	}
	place := c.at(syntax.Line)
	entity, isEntity := strings.CutPrefix(syntax.Msg, "invalid character entity ")
	switch {
	case isEntity && strings.HasSuffix(entity, ";"):
		return place.Errorf("the entity %s is not one of XML's own, and no other is fetched or expanded", diag.Quote(entity)).
			Hintf("write its text in its place")
	case isEntity:
		return place.Errorf("an & starts no entity").Hintf("XML writes that sign as &amp;")
	case syntax.Msg == "invalid UTF-8":
		return place.Errorf("%w", diag.ErrNotUTF8).Hintf("name its encoding with --encoding")
	case strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		return place.Errorf("the XML is cut off")
	}
	return place.Errorf("the XML is not well formed: %s", syntax.Msg)
}

func nameOf(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

func (c *converter) start(tag xml.StartElement, line int) error {
	depth := len(c.open)
	if depth == maxDepth {
		return c.at(line).Errorf("the XML nests past the depth limit of %d", maxDepth)
	}
	if depth < cap(c.open) && c.open[:depth+1][depth] != nil {
		c.open = c.open[:depth+1]
	} else {
		c.open = append(c.open, &element{})
	}
	e := c.open[depth]
	e.reset(nameOf(tag.Name), line)
	for _, attribute := range tag.Attr {
		name := nameOf(attribute.Name)
		if attribute.Name.Space != "xmlns" && !slices.Contains(declarations, name) {
			e.attributes = append(appendText(appendName(e.attributes, "@"+name), []byte(attribute.Value)), ',')
		}
	}
	return nil
}

func (c *converter) text(text []byte, line int) error {
	blank := isBlank(text)
	if len(c.open) == 0 {
		if blank {
			return nil
		}
		indent := len(text) - len(bytes.TrimLeft(text, space))
		return c.at(line + bytes.Count(text[:indent], []byte{'\n'})).Errorf("there is text outside the XML's root element").
			Hintf("if the file is no XML, name its format")
	}
	e := c.open[len(c.open)-1]
	if blank && len(e.groups) > 0 && isBlank(e.text) {
		return nil
	}
	e.text = append(e.text, text...)
	if len(e.text) > maxTextBytes {
		return errLongText
	}
	return nil
}

func (c *converter) end(name string, line int) error {
	depth := len(c.open) - 1
	if depth < 0 {
		return c.at(line).Errorf("</%s> ends no element", name)
	}
	e := c.open[depth]
	if e.name != name {
		return c.at(line).Errorf("</%s> stands where <%s> of line %d should end", name, e.name, e.line)
	}
	var err error
	if e.out != nil {
		err = e.finish()
	} else {
		c.value = e.appendValue(c.value[:0])
		err = c.place(depth)
	}
	c.open = c.open[:depth]
	if depth == 0 && err == nil {
		_, err = c.out.WriteString("}\n")
	}
	return err
}

// place writes the value of the element that has ended at a depth. A parent that has grown large then starts to be written.
func (c *converter) place(depth int) error {
	out, err := c.slot(depth)
	if err == nil {
		_, err = out.Write(c.value)
	}
	if err != nil || depth == 0 {
		return err
	}
	parent := c.open[depth-1]
	parent.held += len(c.value)
	if parent.out == nil && parent.held > heldBytes && parent.last.count > 1 {
		return c.stream(depth-1, parent.last)
	}
	return nil
}

// slot returns where the value of the open element at a depth goes.
func (c *converter) slot(depth int) (io.Writer, error) {
	e := c.open[depth]
	if depth == 0 {
		_, err := c.out.Write(appendName(append(extract.AppendLine(nil, int64(e.line)), '{'), e.name))
		return c.out, err
	}
	g, err := c.groupOf(depth)
	if err != nil {
		return nil, err
	}
	g.count++
	if g.count > 1 {
		_, err = g.Write(comma)
	}
	return g, err
}

func (c *converter) groupOf(depth int) (*group, error) {
	e, parent := c.open[depth], c.open[depth-1]
	g := parent.group(e.name)
	if g == nil {
		return nil, c.at(e.line).Errorf("<%s> has children of more than %s different names, which is the limit", parent.name, diag.Number(maxNames))
	}
	return g, nil
}

// stream starts to write the open element at a depth, and those around it, with one group of its children first.
func (c *converter) stream(depth int, first *group) error {
	if depth > 0 {
		own, err := c.groupOf(depth)
		if err == nil && c.open[depth-1].out == nil {
			err = c.stream(depth-1, own)
		}
		if err != nil {
			return err
		}
	}
	out, err := c.slot(depth)
	if err != nil {
		return err
	}
	return c.open[depth].begin(out, first)
}

func (c *converter) release() {
	for _, e := range c.open {
		for _, g := range e.groups {
			g.release()
		}
	}
}
