package extract

import (
	"bytes"
	"errors"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// LooksLikeLines reports whether the start of a text is JSON Lines, though some lines may be bad.
func LooksLikeLines(start []byte) bool {
	var t tape
	good, all := 0, 0
	for line := range bytes.Lines(start) {
		trimmed := bytes.TrimSpace(line)
		if len(trimmed) == 0 {
			continue
		}
		if all == 0 && strings.IndexByte("[{", trimmed[len(trimmed)-1]) >= 0 { // it opens one document
			return false
		}
		all++
		if line[0]|0x20 == '{' && t.parseAll(line) == nil {
			good++
		}
	}
	return all > 1 && 2*good >= all
}

// parseLine puts the documents of one line on the tape.
func (t *tape) parseLine(line []byte, start position) (err error) {
	t.reset(bytes.TrimRight(line, space), start.offset, start.line)
	for at := t.skipSpace(0); at < len(t.data) && err == nil; {
		at, err = t.parse(at, 0, true)
		at = t.skipSpace(at)
	}
	return err
}

// isMalformed reports whether an error is about the text, and not about reading it.
func isMalformed(err error) bool {
	_, isSyntax := errors.AsType[*syntaxError](err)
	return isSyntax || errors.Is(err, errShort)
}

// badLine returns the error for the document that starts at from, some lines into a tape's data. cause has its place.
func (t *tape) badLine(from int, lines uint32, cause error, origin engine.Origin) error {
	line, rest, _ := bytes.Cut(t.data[from:], []byte{'\n'})
	if len(rest) > 0 && strings.IndexByte(space, rest[0]) >= 0 { // it is indented over several lines, which rejecting would lose
		return cause
	}
	var alone tape
	if err := alone.parseLine(line, position{t.offset + int64(from), t.base + int64(lines)}); err != nil {
		cause = alone.located(err, origin)
	}
	failure := diag.From(cause)
	if failure.Hint != "" {
		return failure
	}
	return failure.Hintf("on_bad_row: reject leaves such lines out")
}

// sendLines sends a block in which each line that is no JSON is rejected, in the order of the text.
func (d *documents) sendLines(b *block, start position) error {
	type refusal struct {
		line   int64
		reason error
		text   []byte
	}
	turn := d.rejecting.Join()
	return d.send(func(emit engine.Emit) (err error) {
		defer d.spare.Put(b)
		defer turn.Leave()
		w := d.walker(func(full *engine.Builder) error { return full.Morsel()(emit) })
		var refused []refusal
		t, at := &b.tape, start
		for line := range bytes.Lines(b.data) {
			if reason := t.parseLine(line, at); reason != nil {
				refused = append(refused, refusal{at.line, reason, t.data})
				t.tokens = t.tokens[:0]
			}
			for root := uint32(0); int(root) < len(t.tokens); root = t.tokens[root].next {
				if err := d.visit(w, node{tape: t, token: root}); err != nil {
					return err
				}
			}
			at = position{at.offset + int64(len(line)), at.line + 1}
		}
		if err := w.finish(); err != nil {
			return err
		}
		turn.Wait()
		for _, r := range refused {
			if err := d.log.Reject(d.input.origin.At(int(r.line)), r.reason.Error(), string(r.text)); err != nil {
				return err
			}
		}
		return nil
	})
}
