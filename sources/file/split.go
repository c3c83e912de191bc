package file

import (
	"context"
	"io"
	"slices"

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

// keyCell is one cell of what a file's rows have in common.
type keyCell struct {
	text string
	null bool
}

// groups cuts a sorted stream into one stream for each key.
type groups struct {
	columns []int
	// A batch is only lent: its sender waits until it comes back through returned.
	batches  chan *engine.Batch
	returned chan struct{}
	cancel   func()
	// rest is the rows of the lent batch that no group has taken, or nil if none is lent.
	rest *engine.Batch
	// failure is set once batches is closed.
	failure error
}

func newGroups(ctx context.Context, rows engine.Stream, columns []int) *groups {
	ctx, cancel := context.WithCancel(ctx)
	g := &groups{columns: columns, batches: make(chan *engine.Batch), returned: make(chan struct{}), cancel: cancel}
	go func() {
		defer close(g.batches)
		g.failure = diag.Catch(func() error {
			return engine.Each(ctx, rows, func(b *engine.Batch) error {
				g.batches <- b
				<-g.returned
				return nil
			})
		})
	}()
	return g
}

// more waits for a row that no group has taken, and reports whether there is one.
func (g *groups) more() bool {
	if g.rest != nil && g.rest.Rows == 0 {
		g.returned <- struct{}{}
		g.rest = nil
	}
	if g.rest == nil {
		g.rest = <-g.batches
	}
	return g.rest != nil
}

// next returns the key and the rows of the group that more has found. The rows have to be read before more is called again.
func (g *groups) next() ([]keyCell, engine.Stream) {
	key := make([]keyCell, len(g.columns))
	for i, at := range g.columns {
		key[i] = keyCell{string(g.rest.Columns[at].Bytes(0)), g.rest.Columns[at].Cells[0].IsNull()}
	}
	hasKey := func(row int) bool {
		return slices.EqualFunc(key, g.columns, func(cell keyCell, at int) bool {
			column := &g.rest.Columns[at]
			return cell.null == column.Cells[row].IsNull() && cell.text == string(column.Bytes(row))
		})
	}
	return key, engine.Morsels(func(emit engine.Emit) error {
		for g.more() {
			end := 0
			for end < g.rest.Rows && hasKey(end) {
				end++
			}
			if end == 0 {
				return nil
			}
			if err := emit(g.rest.Slice(0, end)); err != nil {
				return err
			}
			g.rest = g.rest.Slice(end, g.rest.Rows)
		}
		return g.failure
	})
}

// close stops the reading, and waits for its end.
func (g *groups) close() {
	g.cancel()
	for g.more() {
		g.rest = &engine.Batch{}
	}
}
