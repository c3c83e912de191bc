package html

import (
	"errors"
	"io"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/formats/decode"
)

// maxTokenBytes bounds one tag or run of text, which is held in memory.
const maxTokenBytes = 64 << 20

// tokens steps through the tags and the text that a browser shows.
type tokens struct {
	z      *html.Tokenizer
	origin engine.Origin
	// start and end are the offsets of the last token.
	start, end int64
	err        error

	// These are about the last token, which is text or else a tag.
	text          []byte
	tag           atom.Atom
	closes        bool
	hasAttributes bool
}

// newTokens reads a page from an offset, and lets it forget what has been read.
func newTokens(page content.Content, origin engine.Origin, from int64) *tokens {
	z := html.NewTokenizer(&pageReader{page, from})
	z.SetMaxBuf(maxTokenBytes)
	return &tokens{z: z, origin: origin, end: from}
}

type pageReader struct {
	page content.Content
	at   int64
}

func (r *pageReader) Read(p []byte) (int, error) {
	n, err := r.page.ReadAt(p, r.at)
	r.at += int64(n)
	r.page.Forget(r.at)
	return n, err
}

// next moves to the next token, and reports whether there is one. If not, err may say why.
func (t *tokens) next() bool {
	var unseen atom.Atom // the element whose content is being passed over
	for t.err == nil {
		kind := t.z.Next()
		t.start, t.end = t.end, t.end+int64(len(t.z.Raw()))
		switch kind {
		case html.ErrorToken:
			if err := t.z.Err(); errors.Is(err, html.ErrBufferExceeded) {
				t.err = t.origin.Errorf("one tag or text is longer than the limit of %d MB", maxTokenBytes>>20)
			} else if !errors.Is(err, io.EOF) {
				t.err = err
			}
			return false
		case html.TextToken:
			if unseen == 0 {
				t.text, t.tag = t.z.Text(), 0
				return true
			}
		case html.StartTagToken, html.SelfClosingTagToken, html.EndTagToken:
			var name []byte
			name, t.hasAttributes = t.z.TagName()
			t.text, t.tag, t.closes = nil, atom.Lookup(name), kind == html.EndTagToken
			switch {
			case unseen == 0 && kind == html.SelfClosingTagToken && isUnseen(t.tag):
				t.z.NextIsNotRawText()
			case unseen == 0 && !t.closes && isUnseen(t.tag):
				unseen = t.tag
			case unseen == 0:
				return true
			case t.closes && t.tag == unseen:
				unseen = 0
			}
		default:
		}
	}
	return false
}

func isUnseen(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Template, atom.Title, atom.Noscript, atom.Noframes, atom.Noembed, atom.Iframe:
		return true
	default:
		return false
	}
}

func (t *tokens) opens(tag atom.Atom) bool { return t.tag == tag && !t.closes }

// attributes yields the names and values of the last tag's attributes, once.
func (t *tokens) attributes(yield func(name, value []byte) bool) {
	for t.hasAttributes {
		var name, value []byte
		name, value, t.hasAttributes = t.z.TagAttr()
		if !yield(name, value) {
			return
		}
	}
}

// checkText refuses text that is not UTF-8.
func checkText(text []byte, place diag.Place) error {
	if utf8.Valid(text) {
		return nil
	}
	return decode.NotUTF8(place)
}
