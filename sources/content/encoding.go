package content

import (
	"bytes"
	"context"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"decant/engine"
	"decant/engine/diag"
)

// CommonEncodings are those to offer when text is not UTF-8. LookUpEncoding knows more.
var CommonEncodings = []struct{ Name, About string }{
	{"gb18030", "Simplified Chinese, GBK and GB2312 too (简体中文)"},
	{"big5", "Traditional Chinese (繁體中文)"},
	{"shift_jis", "Japanese"},
	{"euc-kr", "Korean"},
	{"windows-1252", "Western European, Latin-1 too"},
	{"windows-1250", "Central European"},
	{"windows-1251", "Cyrillic"},
	{"utf-16le", "UTF-16 without a byte order mark"},
}

// Encoding is a way to write text as bytes. The zero Encoding is UTF-8.
type Encoding struct {
	encoding.Encoding
	Name string
}

// LookUpEncoding returns the encoding that web browsers know by a name. No name means UTF-8.
func LookUpEncoding(name string) (Encoding, error) {
	if name == "" {
		return Encoding{}, nil
	}
	found, err := htmlindex.Get(name)
	if err != nil || found == encoding.Replacement {
		known := []string{"utf-8", "gbk"}
		for _, common := range CommonEncodings {
			known = append(known, common.Name)
		}
		return Encoding{}, diag.Unknown("encoding", name, known)
	}
	name, err = htmlindex.Name(found)
	if name == "utf-8" {
		return Encoding{}, nil
	}
	return Encoding{found, name}, err
}

// IsUTF8 reports whether e is UTF-8.
func (e Encoding) IsUTF8() bool { return e.Encoding == nil }

// IsUTF16 reports whether e is UTF-16, in either byte order.
func (e Encoding) IsUTF16() bool { return strings.HasPrefix(e.Name, "utf-16") }

// Encode returns text in the encoding. It fails if that lacks one of the characters.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	if e.IsUTF8() {
		return text, nil
	}
	return e.NewEncoder().Bytes(text)
}

// BOM is the byte order mark.
const BOM = "\ufeff"

// Decode returns c as UTF-8 without a byte order mark. A mark overrules the named encoding.
// Text that is taken for UTF-8 is left for its parser to check. Closing the result closes c.
func Decode(ctx context.Context, c Content, origin engine.Origin, e Encoding) (Content, error) {
	start, err := Start(c, 4)
	if err != nil {
		return nil, err
	}
	for _, marked := range []string{"utf-8", "utf-16le", "utf-16be", e.Name} {
		candidate, _ := LookUpEncoding(marked) // each is known
		if mark, err := candidate.Encode([]byte(BOM)); err == nil && bytes.HasPrefix(start, mark) {
			c = skipping{c, int64(len(mark))}
			e = candidate
			break
		}
	}
	if e.IsUTF8() {
		return c, nil
	}
	decoder := &strictDecoder{Transformer: e.NewDecoder(), name: e.Name, place: origin.Place(origin.At(1))}
	decoder.replacement, _ = e.Encode(replacement) // it stays empty in an encoding that lacks the character
	return derive(ctx, c, transform.NewReader(Reader(c), decoder)), nil
}

var replacement = []byte("\ufffd")

// strictDecoder fails where x/text would put U+FFFD for bytes that mean nothing.
type strictDecoder struct {
	transform.Transformer
	name        string
	replacement []byte // a real U+FFFD in the encoding
	place       diag.Place
}

func (d *strictDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	written, read, err = d.Transformer.Transform(dst, src, atEOF)
	at := bytes.Index(dst[:written], replacement)
	if at >= 0 && (len(d.replacement) == 0 || bytes.Count(dst[:written], replacement) > bytes.Count(src[:read], d.replacement)) {
		place := d.place
		place.Line += int64(bytes.Count(dst[:at], []byte{'\n'}))
		return at, read, place.Errorf("the text is not valid %s", d.name).Hintf("is that its encoding?")
	}
	d.place.Line += int64(bytes.Count(dst[:written], []byte{'\n'}))
	return written, read, err
}

type skipping struct {
	Content
	skip int64
}

func (s skipping) ReadAt(p []byte, offset int64) (int, error) {
	return s.Content.ReadAt(p, offset+s.skip)
}

func (s skipping) Forget(before int64) { s.Content.Forget(before + s.skip) }
