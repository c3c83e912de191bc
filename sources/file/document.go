package file

import (
	"bytes"
	"cmp"
	"context"
	"errors"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// document is a file, or a member of a zip. Each pass unpacks it afresh, so nothing unpacked has to be kept.
type document struct {
	env    sources.Env
	origin engine.Origin
	// short is the name that tells the format by its extension, and fills the file column.
	short string
	// stored opens its bytes as they are stored. With keep, a pipe keeps them for a later pass.
	stored   func(ctx context.Context, keep bool) (content.Content, error)
	encoding content.Encoding
	format   *formats.Format // nil until it is known
	detected spec.Map[string]
}

func documentOf(env sources.Env, c content.Content, origin engine.Origin, short string) document {
	return document{env: env, origin: origin, short: short, stored: func(_ context.Context, keep bool) (content.Content, error) {
		return content.Borrow(c, keep), nil
	}}
}

// open returns the document decompressed and, if it is text, as UTF-8.
func (d *document) open(ctx context.Context, keep bool) (content.Content, error) {
	stored, err := d.stored(ctx, keep)
	if err != nil {
		return nil, err
	}
	plain, err := content.Decompress(ctx, stored, d.origin.Name)
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	}
	if d.format == nil || d.format.Binary {
		return plain, nil
	}
	text, err := content.Decode(ctx, plain, d.origin, d.encoding)
	if err != nil {
		return nil, errors.Join(err, plain.Close())
	}
	return text, nil
}

// peek passes look the open document, and keeps a pipe's bytes.
func peek[T any](ctx context.Context, d document, look func(content.Content) (T, error)) (seen T, err error) {
	c, err := d.open(ctx, true)
	if err != nil {
		return seen, err
	}
	seen, err = look(c)
	d.env.Files.Rewind(d.origin.Name)
	return seen, cmp.Or(err, c.Close())
}

// lookAhead is how many bytes of a file are looked at to tell its format.
const lookAhead = 4096

func (d *document) start(ctx context.Context) ([]byte, error) {
	return peek(ctx, *d, func(c content.Content) ([]byte, error) { return content.Start(c, lookAhead) })
}

// unread are kinds of file that would otherwise be reported as text in an unknown encoding.
var unread = []struct {
	offset            int
	magic, what, hint string
}{
	{0, "\xd0\xcf\x11\xe0", "an old .xls workbook, or is locked with a password", "save it as a plain .xlsx"},
	{0, "\xfd7zXZ\x00", "compressed with xz", "pipe it in through xzcat"},
	{4, "1AY&SY", "compressed with bzip2", "pipe it in through bzcat"},
	{0, "7z\xbc\xaf", "a 7z archive", "unpack it first"},
	{0, "Rar!\x1a", "a RAR archive", "unpack it first"},
	{256, "\x00ustar", "a tar archive", "unpack it first"},
}

// identify returns a file with its format, or else the members of the zip that it is.
func (s *Source) identify(ctx context.Context, d document, mayBeZip bool) ([]document, error) {
	var isZip bool
	signed, err := peek(ctx, d, func(c content.Content) (*formats.Format, error) {
		start, err := content.Start(c, lookAhead)
		if err != nil {
			return nil, err
		}
		isZip = bytes.HasPrefix(start, []byte(content.ZipMagic))
		return signedFormat(formats.Probe{Content: c, Name: d.origin.Name, Start: start, Stated: s.Format != ""})
	})
	named := FormatOf(string(s.Format), d.short)
	switch {
	case err != nil:
		return nil, err
	case signed != nil:
		d.format = signed
	case isZip && mayBeZip:
		return s.members(ctx, d)
	case isZip:
		return nil, diag.Errorf("%s is a zip inside a zip", d.origin.Name).Hintf("unpack it first")
	case named != nil && named.NewReader == nil:
		return nil, diag.Usagef("%s: %s is written but not read", d.origin.Name, named.Title).Hintf("if it is something else, name its format")
	case named != nil:
		d.format = named
	default:
		d.format, err = s.resembledFormat(ctx, d)
		if err != nil {
			return nil, err
		}
		d.detected = spec.Map[string]{{Key: "format", Value: d.format.Name}}
	}
	return []document{d}, nil
}

// signedFormat returns the format whose signature a file bears, or nil.
func signedFormat(file formats.Probe) (*formats.Format, error) {
	for _, kind := range unread {
		if bytes.HasPrefix(file.Start[min(kind.offset, len(file.Start)):], []byte(kind.magic)) {
			return nil, diag.Errorf("%s is %s", file.Name, kind.what).Hintf("%s", kind.hint)
		}
	}
	for _, format := range all {
		if format.Signed == nil {
			continue
		}
		if signed, err := format.Signed(file); err != nil || signed {
			return format, err
		}
	}
	return nil, nil
}

// resembledFormat returns the format of a text whose name tells none.
func (s *Source) resembledFormat(ctx context.Context, d document) (*formats.Format, error) {
	d.format = all[0] // so that it is opened as text
	start, err := d.start(ctx)
	if err != nil {
		return nil, err
	}
	insisted, _ := s.insisted()
	resembled := findFormat(func(f *formats.Format) bool { return f.Resembles != nil && f.Resembles(start) })
	return cmp.Or(insisted, resembled, d.format), nil
}
