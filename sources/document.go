package sources

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources/content"
	"decant/sources/formats/parquet"
	"decant/sources/formats/xlsx"
)

// Choice is the error for a workbook with several sheets, or a zip with several members, when the recipe names none.
type Choice struct {
	Name string
	// Field is the source's field that takes one of the Options.
	Field   string
	Options []string
}

func (e *Choice) Error() string {
	return fmt.Sprintf("%s has several %ss: %s; name one as the source's %[2]s, or with --%[2]s", e.Name, e.Field, diag.List(e.Options))
}

// document is a file, or a member of a zip. Each pass unpacks it afresh, so nothing unpacked has to be kept.
type document struct {
	// name is for messages. short tells the format by its extension, and fills the file column.
	name, short string
	// stored opens its bytes as they are stored. With keep, a pipe keeps them for a later pass.
	stored   func(ctx context.Context, keep bool) (content.Content, error)
	encoding content.Encoding
	format   string
	detected spec.Map[string]
}

func documentOf(c content.Content, name, short string) document {
	return document{name: name, short: short, stored: func(_ context.Context, keep bool) (content.Content, error) {
		return content.Borrow(c, keep), nil
	}}
}

func (d *document) isJSON() bool { return d.format == "json" || d.format == "jsonl" }

func (d *document) pin(field, value string) {
	d.detected = append(slices.Clip(d.detected), spec.Entry[string]{Key: field, Value: value})
}

// open returns the document decompressed and, if it is text, as UTF-8.
func (d *document) open(ctx context.Context, keep bool) (content.Content, error) {
	stored, err := d.stored(ctx, keep)
	if err != nil {
		return nil, err
	}
	plain, err := content.Decompress(ctx, stored, d.name)
	if err != nil {
		return nil, errors.Join(err, stored.Close())
	} else if d.format == "" || d.format == "xlsx" || d.format == "parquet" {
		return plain, nil
	}
	text, err := content.Decode(ctx, plain, d.name, d.encoding)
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
	content.Rewind(d.name)
	return seen, cmp.Or(err, c.Close())
}

func (d *document) start(ctx context.Context) ([]byte, error) {
	const lookAhead = 4096
	return peek(ctx, *d, func(c content.Content) ([]byte, error) { return content.Start(c, lookAhead) })
}

// unread are kinds of file that would otherwise be reported as text in an unknown encoding.
var unread = []struct {
	offset        int
	magic, advice string
}{
	{0, "\xd0\xcf\x11\xe0", "an old .xls workbook, or is locked with a password; save it as a plain .xlsx"},
	{0, "\xfd7zXZ\x00", "compressed with xz; pipe it in through xzcat"},
	{4, "1AY&SY", "compressed with bzip2; pipe it in through bzcat"},
	{0, "7z\xbc\xaf", "a 7z archive; unpack it first"},
	{0, "Rar!\x1a", "a RAR archive; unpack it first"},
	{256, "\x00ustar", "a tar archive; unpack it first"},
}

// identify returns a file with its format, or else the members of the zip that it is.
func (s *fileSource) identify(ctx context.Context, d document, mayBeZip bool) ([]document, error) {
	start, err := d.start(ctx)
	if err != nil {
		return nil, err
	}
	for _, kind := range unread {
		if bytes.HasPrefix(start[min(kind.offset, len(start)):], []byte(kind.magic)) {
			return nil, fmt.Errorf("%s is %s", d.name, kind.advice)
		}
	}
	switch named := cmp.Or(s.Format, formatOf(d.short)); {
	case bytes.HasPrefix(start, []byte(content.ZipMagic)):
		isWorkbook, err := peek(ctx, d, func(c content.Content) (bool, error) { return xlsx.Is(c, d.name) })
		if err != nil {
			return nil, err
		} else if !isWorkbook && mayBeZip {
			return s.members(ctx, d)
		} else if !isWorkbook {
			return nil, fmt.Errorf("%s is a zip inside a zip; unpack it first", d.name)
		}
		d.format = "xlsx"
	case bytes.HasPrefix(start, []byte(parquet.Magic)) && s.Format == "":
		d.format = "parquet"
	case named == "markdown":
		return nil, diag.Usagef("%s: Markdown is written but not read; if it is something else, name its format", d.name)
	case named != "":
		d.format = named
	default:
		d.format = "csv"
		if start, err = d.start(ctx); err != nil {
			return nil, err
		}
		start = bytes.TrimSpace(start)
		if bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) || s.Fields != nil || s.Rows != "" {
			d.format = "json"
		}
		d.pin("format", d.format)
	}
	return []document{d}, nil
}

// members returns the files in a zip that the source asks for, in name order.
func (s *fileSource) members(ctx context.Context, archive document) ([]document, error) {
	stored, err := archive.stored(ctx, true) // it is borrowed from the input, so it needs no closing
	if err != nil {
		return nil, err
	}
	listing, err := content.OpenZip(stored, archive.name)
	if err != nil {
		return nil, err
	}
	nameOf := func(member *zip.File) string { return memberName(member.Name, archive.encoding) }
	files := slices.DeleteFunc(listing.File, func(member *zip.File) bool { return member.Mode().IsDir() || content.IsLitter(member.Name) })
	slices.SortStableFunc(files, func(a, b *zip.File) int { return cmp.Compare(nameOf(a), nameOf(b)) })
	names := make([]string, len(files))
	for i, member := range files {
		names[i] = nameOf(member)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no file", archive.name)
	} else if len(names) > 1 && s.Member == "" {
		return nil, diag.Usagef("%w", &Choice{archive.name, "member", names})
	}
	var documents []document
	for i, member := range files {
		if !memberMatches(cmp.Or(s.Member, "*"), names, i) {
			continue
		}
		d := document{name: archive.name + "/" + names[i], short: archive.short + "/" + names[i], encoding: archive.encoding}
		d.stored = func(ctx context.Context, _ bool) (content.Content, error) {
			return content.OpenMember(ctx, member, archive.name)
		}
		found, err := s.identify(ctx, d, false)
		if err != nil {
			return nil, err
		}
		documents = append(documents, found...)
	}
	if documents == nil {
		return nil, fmt.Errorf("%s: %w", archive.name, diag.Unknown("member", s.Member, names))
	}
	return documents, nil
}

// memberMatches reports whether one of some sorted names is asked for: exactly, or else by a glob for its path or its last part.
func memberMatches(pattern string, names []string, i int) bool {
	if _, exact := slices.BinarySearch(names, pattern); exact {
		return names[i] == pattern
	}
	// A malformed glob matches nothing, and the error lists the members.
	whole, _ := path.Match(pattern, names[i])
	last, _ := path.Match(pattern, path.Base(names[i]))
	return whole || last
}

// memberName returns a member's name as UTF-8. Windows writes it in the same encoding as the text.
func memberName(name string, encoding content.Encoding) string {
	if utf8.ValidString(name) {
		return name
	} else if !encoding.IsUTF8() {
		if decoded, err := encoding.NewDecoder().String(name); err == nil {
			return decoded
		}
	}
	return strings.Trim(strconv.QuoteToASCII(name), `"`)
}

// pinCommon pins what was detected alike in all documents.
func (in *Input) pinCommon(documents []document) {
	for _, entry := range documents[0].detected {
		if !slices.ContainsFunc(documents, func(d document) bool { return !slices.Contains(d.detected, entry) }) {
			in.pin(entry.Key, entry.Value)
		}
	}
}
