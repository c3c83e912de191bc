package local

import (
	"context"
	"encoding/binary"
	"io"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/sqlgen"
)

// wholeQuery streams all rows through one query that sorts, groups or joins, and
// that spills when it must. Columns that it only carries go packed as one value.
type wholeQuery struct {
	*crossing
	items    []string
	computed []int        // the output columns that lead the select list
	cargo    []cargo      // what follows them
	formed   []int        // the output columns whose forms end the select list
	pumps    []*duck.Pump // one for each leaf

	conn      *duck.Conn
	statement *duck.Statement
	result    *duck.Result
	spare     engine.FreeList[fetched]
}

type cargo struct {
	leaf    *sqlgen.Leaf
	column  duck.FeedColumn
	outputs []int // the output column of each packed one
}

func (c *crossing) planWhole() *wholeQuery {
	w := &wholeQuery{crossing: c}
	result, uses := c.query.Result, c.uses[c.node]
	for i, column := range result.Columns {
		if column.Leaf == nil && uses[i] != 0 {
			w.items, w.computed = append(w.items, text(column)), append(w.computed, i)
		}
	}
	for n, leaf := range result.Leaves {
		load := cargo{leaf: leaf, column: duck.FeedColumn{Name: leaf.Name + "_cargo", Reading: duck.Cargo, Places: c.positions && n == 0}}
		for i, column := range result.Columns {
			if column.Leaf == leaf && uses[i] != 0 {
				load.column.Packed, load.outputs = append(load.column.Packed, column.Index), append(load.outputs, i)
			}
		}
		if load.outputs != nil || load.column.Places {
			load.column.Hold = &duck.Hold{Room: &c.engine.holdRoom}
			w.items, w.cargo = append(w.items, load.column.Name), append(w.cargo, load)
		}
	}
	for _, i := range w.computed { // in a column of JSON's mixed kinds, only its form tells "7" from 7
		if quoted := result.Columns[i].Quoted; quoted != nil && (uses[i].Typed() || c.Detailed) {
			w.items, w.formed = append(w.items, quoted()), append(w.formed, i)
		}
	}
	if w.items == nil { // only the number of rows matters
		w.items = []string{"1"}
	}
	return w
}

func (c *crossing) wholeQuery() (engine.Stream, error) {
	w := c.planWhole()
	ctx, cancel := context.WithCancel(c.ctx)
	w.ctx = ctx
	stream := engine.Stream{Next: w.next, OnFinish: w.finish, OnClose: func() {
		cancel()
		w.close()
	}}
	for _, leaf := range c.query.Leaves {
		rows, err := w.withPositions().open(leaf.Node)
		if err != nil {
			stream.Close()
			return engine.Stream{}, err
		}
		columns := feedColumns(leaf)
		for _, load := range w.cargo {
			if load.leaf == leaf {
				columns = append(columns, load.column)
			}
		}
		pump := w.pump(leaf.Step, columns, rows)
		pump.Sequential, w.pumps = leaf.Sequential, append(w.pumps, pump)
	}
	return stream, nil
}

func (w *wholeQuery) start() (err error) {
	w.conn, err = w.engine.Connect()
	if err != nil {
		return err
	}
	sql := w.query.SQL(w.items, true, func(leaf *sqlgen.Leaf) string { return w.pumps[slices.Index(w.query.Leaves, leaf)].Open() })
	w.statement, err = w.conn.Prepare(sql)
	if err != nil {
		return err
	}
	// An input may be a query itself, which needs the threads that would sit waiting for it here.
	for _, pump := range w.pumps {
		pump.AwaitRows()
	}
	w.result, err = w.statement.Query(w.ctx)
	return err
}

func (w *wholeQuery) next() (engine.Morsel, error) {
	const chunksInMorsel = 4
	if w.result == nil {
		if err := w.start(); err != nil {
			return nil, w.explain(err)
		}
	}
	var chunks []*duck.Chunk
	for len(chunks) < chunksInMorsel {
		chunk, err := w.result.Next()
		if err != nil {
			closeChunks(chunks)
			return nil, w.explain(err)
		}
		if chunk == nil {
			break
		}
		chunks = append(chunks, chunk)
	}
	if chunks == nil {
		return nil, io.EOF
	}
	return func(emit engine.Emit) error {
		defer closeChunks(chunks)
		f := w.spare.Get()
		defer w.spare.Put(f)
		return emit(w.unload(chunks, f))
	}, nil
}

func closeChunks(chunks []*duck.Chunk) {
	for _, chunk := range chunks {
		chunk.Close()
	}
}

func (w *wholeQuery) explain(err error) error {
	for _, pump := range w.pumps {
		if failure := pump.Failure(); failure != nil {
			return failure
		}
	}
	return w.blame(err)
}

func (w *wholeQuery) finish() error {
	for _, pump := range w.pumps {
		if err := pump.Finish(); err != nil {
			return err
		}
	}
	return w.reportJoins()
}

func (w *wholeQuery) close() {
	if w.result != nil {
		w.result.Close()
	}
	if w.statement != nil {
		w.statement.Close()
	}
	if w.conn != nil {
		w.conn.Close()
	}
	for _, pump := range w.pumps {
		pump.Close()
	}
	for _, load := range w.cargo {
		load.column.Hold.Close()
	}
	w.closeTallies()
}

// fetched is the memory of one batch of the result.
type fetched struct {
	batch  engine.Batch
	data   []byte
	packed []engine.Vector
	starts []int
}

func (w *wholeQuery) unload(chunks []*duck.Chunk, f *fetched) *engine.Batch {
	b := &f.batch
	b.Rows, b.Columns, f.data = 0, engine.Resize(b.Columns, len(w.query.Result.Columns)), f.data[:0]
	for _, chunk := range chunks {
		b.Rows += chunk.Rows
	}
	for i, use := range w.uses[w.node] {
		if use != 0 {
			b.Columns[i].Cells = engine.Resize(b.Columns[i].Cells, b.Rows)
		}
	}
	first := 0
	for _, chunk := range chunks {
		for item, i := range w.computed {
			f.data = chunk.Texts(item).AppendTo(f.data, b.Columns[i].Cells[first:], engine.Bare)
		}
		for n := range w.cargo {
			f.unpack(&w.cargo[n], chunk.Texts(len(w.computed)+n), first, chunk.Rows)
		}
		for n, i := range w.formed {
			chunk.RestoreForms(len(w.computed)+len(w.cargo)+n, b.Columns[i].Cells[first:])
		}
		first += chunk.Rows
	}
	for i := range b.Columns {
		b.Columns[i].Data = f.data
	}
	return b
}

func (f *fetched) unpack(load *cargo, packed duck.Texts, first, rows int) {
	b := &f.batch
	f.packed = f.packed[:0]
	for _, i := range load.outputs {
		f.packed = append(f.packed, b.Columns[i])
	}
	if load.column.Places {
		b.Positions = engine.Resize(b.Positions, b.Rows)
		clear(b.Positions[first : first+rows])
	}
	f.starts = engine.Resize(f.starts, rows)
	f.data = load.column.Hold.Unload(packed, f.data, f.starts)
	for row, at := range f.starts {
		if at < 0 { // the side that an outer join did not find
			for _, column := range f.packed {
				column.Cells[first+row] = 0
			}
			continue
		}
		if load.column.Places {
			b.Positions[first+row], at = engine.Position(binary.LittleEndian.Uint64(f.data[at:])), at+duck.PlaceBytes
		}
		engine.UnpackRow(f.data, at, f.packed, first+row)
	}
}

// pump feeds a stream to DuckDB for a step.
func (r run) pump(step diag.Step, columns []duck.FeedColumn, rows engine.Stream) *duck.Pump {
	return duck.StartPump(r.ctx, columns, rows, r.passFor(step))
}

// passFor returns the run's pass, with a log that files under another step.
func (r run) passFor(step diag.Step) engine.Pass {
	r.Log = r.Log.For(step)
	return r.Pass
}
