package extract

import (
	"bytes"
	"context"
	"errors"
	"io"

	"decant/engine"
)

const (
	defaultWindow = 512 << 10
	space         = " \t\r\n"
)

// Text is JSON in UTF-8: one document, JSON Lines, or documents back to back.
type Text struct {
	io.ReaderAt
	Origin engine.Origin
	// Passed, if set, is told the offset before which nothing is read again.
	Passed func(offset int64)
	// Lines says that each line is meant to be a document. With Reject, one that is not is left out.
	Lines, Reject bool
	// MayReshape says that its reader takes a Table for rows.
	MayReshape bool
	// Marked says that the JSON was made from another text, whose lines AppendLine tells. Only documents end in a line break.
	Marked bool
	// XML says that the other text is XML, in which any value may be a list of one and no value has a type.
	XML bool

	window int
}

func (t Text) input(ctx context.Context) *input {
	in := &input{ReaderAt: t.ReaderAt, origin: t.Origin, marked: t.Marked, window: t.window, ends: map[int64]position{}, stopped: ctx.Err}
	if in.window == 0 {
		in.window = defaultWindow
	}
	return in
}

// Documents returns the rows of a text's documents. If outline is set, it sees each of them.
func (r *Run) Documents(ctx context.Context, text Text, outline *Outline) engine.Stream {
	return engine.Produce(ctx, func(ctx context.Context, send func(engine.Morsel) error) error {
		d := &documents{Run: r, text: text, input: text.input(ctx), outline: outline, at: position{line: 1}, send: send}
		for !d.ended {
			if err := d.advance(); err != nil {
				return err
			}
			clear(d.input.ends)
			if text.Passed != nil {
				text.Passed(d.at.offset)
			}
		}
		return nil
	})
}

type documents struct {
	*Run
	text      Text
	input     *input
	outline   *Outline
	send      func(engine.Morsel) error
	at        position
	ended     bool
	spare     engine.FreeList[block]
	rejecting engine.Sequencer
}

// block is a window's worth of whole documents.
type block struct {
	data []byte
	tape tape
}

// advance reads on by about a window. Whole documents go to another core, and a larger one is walked here.
func (d *documents) advance() error {
	b := d.spare.Get()
	b.tape.marked = d.text.Marked
	size, err := d.fill(b)
	d.ended = errors.Is(err, io.EOF)
	if !d.ended {
		if err != nil {
			return err
		}
		if d.text.Reject || d.text.Marked {
			size = bytes.LastIndexByte(b.data[:size], '\n') + 1
		} else {
			size = lastBoundary(b.data[:size])
		}
		if size == 0 {
			d.spare.Put(b)
			return d.walkHere()
		}
	}
	b.data = b.data[:size]
	start := d.at
	last := d.ended
	d.at = position{start.offset + int64(size), start.line + int64(bytes.Count(b.data, []byte{'\n'}))}
	if size == 0 {
		return nil
	}
	if d.text.Reject {
		return d.sendLines(b, start)
	}
	return d.send(func(emit engine.Emit) error {
		defer d.spare.Put(b)
		return d.walkBlock(b, start, last, emit)
	})
}

// fill reads a window. Where lines may be rejected, it reads on until it has a whole one.
func (d *documents) fill(b *block) (int, error) {
	for want := d.input.window; want <= engine.MaxCellBytes; want *= 2 {
		b.data = engine.Resize(b.data, want)
		size, err := d.input.ReadAt(b.data, d.at.offset)
		if err != nil || !d.text.Reject || bytes.IndexByte(b.data, '\n') >= 0 {
			return size, err
		}
	}
	return 0, d.input.tooLarge(d.at.line)
}

// lastBoundary returns where the last document starts that can be told without parsing, or 0.
// In valid JSON an opening bracket follows a closing one only between documents or inside a
// string, and a string neither holds a line break nor has a letter after its closing quote.
func lastBoundary(data []byte) int {
	for at := len(data) - 3; at > 0; at-- {
		if data[at]|0x20 != '{' {
			continue
		}
		before := bytes.TrimRight(data[:at], space)
		if len(before) == 0 || before[len(before)-1]|0x20 != '}' {
			continue
		}
		if bytes.IndexByte(data[len(before):at], '\n') >= 0 || data[at+1] == '"' && (data[at+2]|0x20)-'a' < 26 {
			return at
		}
	}
	return 0
}

func (d *documents) walker(pass func(*engine.Builder) error) *walker {
	w := d.Run.walker(pass)
	w.inSource, w.xml = true, d.text.XML
	w.positionOf = func(n node) engine.Position { return d.input.origin.Start + engine.Position(n.line()) }
	return w
}

func (d *documents) visit(w *walker, root node) error {
	if err := w.document(root); err != nil || d.outline == nil {
		return err
	}
	return d.outline.add(root, d.text.XML)
}

func (d *documents) walkBlock(b *block, start position, last bool, emit engine.Emit) error {
	w := d.walker(func(full *engine.Builder) error { return full.Morsel()(emit) })
	t := &b.tape
	t.reset(b.data, start.offset, start.line)
	for at := t.skipSpace(0); at < len(b.data); at = t.skipSpace(at) {
		var err error
		t.tokens, t.spaced = t.tokens[:0], false
		from, lines := at, t.lines
		at, err = t.parse(at, 0, true)
		if err != nil && d.text.Lines {
			return t.badLine(from, lines, t.located(err, d.input.origin), d.input.origin)
		}
		if errors.Is(err, errShort) && !last {
			return t.located(errors.New("a document starts before the last one has ended"), d.input.origin)
		}
		if err != nil {
			return t.located(err, d.input.origin)
		}
		w.alone = start.offset == 0 && last && w.root == node{} && len(bytes.TrimLeft(b.data[at:], space)) == 0
		if err := d.visit(w, node{tape: t}); err != nil {
			return err
		}
	}
	return w.finish()
}

func (d *documents) walkHere() error {
	w := d.walker(func(full *engine.Builder) error {
		if full.Rows() == 0 {
			return nil
		}
		return d.send(full.Morsel())
	})
	c := d.input.cursor(nil, d.at)
	defer c.release()
	for start := d.at.offset; !d.ended && c.at.offset-start < int64(d.input.window/2); {
		_, root, err := c.next()
		d.ended = !root.exists()
		if err == nil && !d.ended {
			w.alone = start == 0 && w.root == node{} && root.large != nil
			err = d.visit(w, root)
		}
		if err != nil {
			return err
		}
		if err := c.settle(); err != nil {
			return err
		}
	}
	d.at = c.at
	return w.finish()
}
