package file

import (
	"cmp"
	"context"
	"errors"

	"decant/engine"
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
	stored func(ctx context.Context, keep bool) (content.Content, error)
	// file is the regular file that those bytes are in, if any.
	file     *content.Snapshot
	encoding content.Encoding
	format   *formats.Format // nil until it is known
	detected spec.Map[string]
	// partitions holds the columns that the names of its folders give.
	partitions spec.Map[string]
}

func documentOf(env sources.Env, c content.Content, origin engine.Origin, short string) document {
	file, _ := c.(*content.Snapshot)
	return document{env: env, origin: origin, short: short, file: file, stored: func(_ context.Context, keep bool) (content.Content, error) {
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

// peek opens a document, calls look and closes it again. A pipe keeps its bytes, and the reads count as no progress.
func peek[T any](ctx context.Context, d document, look func(content.Content) (T, error)) (seen T, err error) {
	c, err := d.open(ctx, true)
	if err != nil {
		return seen, err
	}
	seen, err = look(c)
	d.env.Files.Rewind(d.origin.Name)
	return seen, cmp.Or(d.orChanged(err), c.Close())
}
