package file

import (
	"context"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/atomicfile"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// split makes an output write a file for each value. The rows come sorted by it, so one file is open at a time.
func (o *Output) split(output *sources.Output, encoder formats.Encoder, env sources.Env) (*sources.Output, error) {
	pattern, err := parsePattern(output.Writes, env.Params.Folder, o.SplitBy)
	if err != nil {
		return nil, err
	}
	output.Atomic, output.Overwrites = true, true
	output.Order = func(schema rel.Schema) (keys []rel.SortKey, err error) {
		columns, err := pattern.columnsIn(schema)
		for _, at := range columns {
			keys = append(keys, rel.SortKey{Expr: rel.Cell{Index: at}})
		}
		return keys, err
	}
	splitter := splitter{output, pattern, encoder.Encode}
	output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		if env.Staging != nil {
			return splitter.stage(ctx, env.Staging, schema, rows, pass)
		}
		var alone sources.Staging
		defer alone.Close()
		if err := splitter.stage(ctx, &alone, schema, rows, pass); err != nil {
			return err
		}
		return alone.Commit()
	}
	return output, nil
}

type splitter struct {
	output  *sources.Output
	pattern pathPattern
	encode  sources.Encode
}

func (s splitter) stage(ctx context.Context, staging *sources.Staging, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
	columns, err := s.pattern.columnsIn(schema)
	if err != nil {
		return err
	}
	files := &atomicfile.Set{}
	prepare := func() error {
		if err := files.Sync(); err != nil {
			return err
		}
		return ctx.Err() // syncing many files takes long enough to be interrupted
	}
	staging.Add(sources.Staged{Prepare: prepare, Commit: files.Commit, Close: files.Close, Rank: sources.Rename})
	groups := newGroups(ctx, rows, columns)
	defer groups.close()
	names := newNamer(s.pattern, pass.Log)
	if !groups.more() && groups.failure == nil {
		pass.Log.Add(0, diag.Notef("there are no rows, so no file is written for %s", s.output.Name))
	}
	for groups.more() {
		key, group := groups.next()
		path := names.pathOf(key)
		if err := s.output.Claim(path); err != nil {
			return err
		}
		packedAs := path
		if content.Uncompressed(s.output.Writes) == s.output.Writes { // a cell that ends in .gz compresses nothing
			packedAs = s.output.Writes
		}
		err := files.Add(path, 0o666, func(w io.Writer) error {
			return content.Compress(w, packedAs, func(w io.Writer) error { return s.encode(ctx, w, schema, group, pass) })
		})
		if err != nil {
			return err
		}
	}
	return groups.failure
}
