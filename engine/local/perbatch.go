package local

import (
	"cmp"
	"errors"
	"math"
	"runtime"
	"sort"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/formula"
	"decant/engine/sqlgen"
)

// perBatch runs filters and formulas as one query for each batch. Order, bounded
// memory and all cores come for free, and cells that are not computed on never enter DuckDB.
type perBatch struct {
	*fusedQuery
	leaf     *sqlgen.Leaf
	items    []string
	computed []int // the output columns that follow the ordinal in the select list

	mu       sync.Mutex
	prepared []*batchQuery
}

// batchQuery is one worker's statement and memory.
type batchQuery struct {
	gathered
	conn      *duck.Conn
	statement *duck.Statement
	feed      duck.Feed
	block     duck.Block
	pending   *duck.Block
	data      []byte
}

func (c *fusedQuery) planPerBatch() *perBatch {
	p := &perBatch{fusedQuery: c, leaf: c.query.Leaves[0], items: []string{c.query.Leaves[0].Ordinal()}}
	for i, column := range c.query.Result.Columns {
		if column.Leaf == nil {
			p.items = append(p.items, text(column))
			p.computed = append(p.computed, i)
		}
	}
	return p
}

func (c *fusedQuery) perBatch() (engine.Stream, error) {
	p := c.planPerBatch()
	below := c.withPositions()
	below.Log = c.Log.For(p.leaf.Step) // The query may have taken in the last operator of an earlier step.
	in, err := below.open(p.leaf.Node)
	if err != nil {
		return in, err
	}
	// DuckDB plans a prepared query anew each time that it reads a table function, which takes about a millisecond.
	return engine.Map(engine.Coalesce(in, c.uses[p.leaf.Node]), p.emitResult).AfterClose(p.close), nil
}

func (p *perBatch) emitResult(b *engine.Batch, q *batchQuery, emit engine.Emit) error {
	if err := p.prepare(q); err != nil {
		return err
	}
	return b.Bounded(func(part *engine.Batch, _ int) error {
		fault := p.apply(part, q)
		if fault != nil {
			fault = p.upToFault(fault, part, q)
		}
		if len(q.rows) == 0 {
			return fault
		}
		return cmp.Or(emit(&q.batch), fault)
	})
}

func (p *perBatch) prepare(q *batchQuery) (err error) {
	if q.statement != nil {
		return nil
	}
	if q.conn == nil {
		q.conn, err = p.engine.Connect()
		if err != nil {
			return err
		}
		p.mu.Lock()
		p.prepared = append(p.prepared, q)
		p.mu.Unlock()
	}
	q.feed.Columns = feedColumns(p.leaf)
	q.feed.Done = func(*duck.Block) {}
	q.feed.Next = func() (block *duck.Block, _ error) {
		block, q.pending = q.pending, nil
		return block, nil
	}
	q.statement, err = q.conn.Prepare(p.query.SQL(p.items, false, func(*sqlgen.Leaf) string { return q.feed.Open() }))
	return p.blame(err)
}

func (p *perBatch) close() {
	for _, q := range p.prepared {
		if q.statement != nil {
			q.statement.Close()
		}
		q.conn.Close()
		q.feed.Close()
	}
}

// errTooMuchText is for a result that is too large for cells to point into.
var errTooMuchText = &duck.Error{Message: "the formulas make more than 4 GB of text from a few megabytes"}

// apply leaves the result for one batch in q.batch.
func (p *perBatch) apply(b *engine.Batch, q *batchQuery) error {
	q.block.Lender = new(runtime.Pinner)
	defer q.block.Lender.Unpin()
	if err := q.block.Fill(q.feed.Columns, b, p.Pass); err != nil {
		return diag.InStep(err, p.leaf.Step)
	}
	q.feed.Rewind()
	q.pending = &q.block
	result, err := q.statement.Query(p.ctx)
	if err != nil {
		return err
	}
	defer result.Close()
	columns := p.query.Result.Columns
	q.rows, q.data = q.rows[:0], q.data[:0]
	q.cells = engine.Resize(q.cells, len(columns))
	for _, i := range p.computed {
		q.cells[i] = engine.Resize(q.cells[i], b.Rows)
	}
	err = result.Each(func(chunk *duck.Chunk) {
		for item, i := range p.computed {
			q.data = chunk.Texts(item+1).AppendTo(q.data, q.cells[i][len(q.rows):], engine.Bare)
		}
		for _, row := range chunk.Int64s(0) {
			q.rows = append(q.rows, int32(row))
		}
	})
	if len(q.data) > math.MaxUint32 {
		return errTooMuchText
	}
	q.start(b, len(columns), p.positions)
	for i, column := range columns {
		switch {
		case column.Leaf == nil:
			q.blank(i, q.data)
		case len(q.rows) == b.Rows:
			q.batch.Columns[i] = b.Columns[column.Index]
		case p.uses[p.node][i] != 0:
			q.take(i, b.Columns[column.Index])
		}
	}
	return err
}

// upToFault finds the first row that fails, by a binary search over leading parts of the batch, and returns its error.
// Under a limit, it leaves the result for the rows above in q.batch.
func (p *perBatch) upToFault(err error, b *engine.Batch, q *batchQuery) error {
	row := sort.Search(b.Rows-1, func(last int) bool {
		failure := p.apply(b.Slice(0, last+1), q)
		if failure != nil {
			err = failure
		}
		return failure != nil
	})
	if !p.limited || row == 0 || p.apply(b.Slice(0, row), q) != nil {
		q.rows = q.rows[:0]
	}
	if _, ok := errors.AsType[*duck.Error](err); !ok {
		return err
	}
	return p.blame(p.Log.Place(b.Position(row)).Errorf("%w", formula.Reword(err)))
}
