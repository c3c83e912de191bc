package local

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// stacked works out a projection that applies one formula to many columns. DuckDB takes about half a second to plan
// 2,000 formulas, and does so for each batch. So the columns of each set in rel.Project.Alike go to it as one tall column.
type stacked struct {
	run
	node   *rel.Project
	stacks []stack
}

type stack struct {
	query   *perBatch // the formula of the first column
	columns []int
	shared  []int // the other columns that the formula reads
}

type stackedScratch struct {
	queries []batchQuery
	results []engine.Vector
	out     engine.Batch
	pool    engine.DataPool
	cells   []engine.Cell
}

func (r run) stacked(node *rel.Project) (engine.Stream, error) {
	p := &stacked{run: r, node: node}
	for _, columns := range node.Alike {
		query, err := p.queryFor(columns[0])
		if err != nil {
			return engine.Stream{}, err
		}
		reads := rel.Reads(make([]rel.Use, len(node.Fields)), node.Fields[columns[0]].Expr)
		shared := slices.DeleteFunc(node.Schema().Except(columns[0]), func(at int) bool { return reads[at] == 0 })
		p.stacks = append(p.stacks, stack{query: query, columns: columns, shared: shared})
	}
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.Map(engine.Coalesce(in, r.uses[node.Input]), p.apply).AfterClose(p.close), nil
}

// queryFor returns the query that gives just one of the fields.
func (p *stacked) queryFor(column int) (*perBatch, error) {
	one := rel.NewProject(p.node.Input, p.node.Fields[column:column+1])
	one.Alike = [][]int{{0}} // so that its input is not drawn into the query
	c, err := p.compile(one)
	if err != nil {
		return nil, err
	}
	return c.planPerBatch(), nil
}

func (p *stacked) close() {
	for _, stack := range p.stacks {
		stack.query.close()
	}
}

func (p *stacked) apply(b *engine.Batch, s *stackedScratch, emit engine.Emit) error {
	s.queries, s.results = engine.Resize(s.queries, len(p.stacks)), engine.Resize(s.results, len(p.stacks))
	failure := p.evaluate(b, s)
	if failure == nil {
		return emit(&s.out)
	}
	row := sort.Search(b.Rows-1, func(last int) bool { return p.evaluate(b.Slice(0, last+1), s) != nil })
	fault := cmp.Or(p.faultOf(b.Slice(row, row+1), s), diag.InStep(failure, p.Log.Step()))
	if p.limited && row > 0 && p.evaluate(b.Slice(0, row), s) == nil {
		return cmp.Or(emit(&s.out), fault)
	}
	return fault
}

// evaluate leaves the result for a batch in s.out.
func (p *stacked) evaluate(b *engine.Batch, s *stackedScratch) error {
	s.out = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: append(s.out.Columns[:0], b.Columns...)}
	for i, stack := range p.stacks {
		if err := s.evaluate(i, stack, b); err != nil {
			return err
		}
		result := s.results[i]
		for n, column := range stack.columns {
			s.out.Columns[column] = engine.Vector{Data: result.Data, Cells: result.Cells[n*b.Rows:][:b.Rows:b.Rows]}
		}
	}
	return nil
}

// faultOf returns the error for a batch of one row. It comes from the query of the column at fault, and so names that.
func (p *stacked) faultOf(row *engine.Batch, s *stackedScratch) error {
	for i, stack := range p.stacks {
		columns := stack.columns
		at := sort.Search(len(columns), func(last int) bool {
			stack.columns = columns[:last+1]
			return s.evaluate(i, stack, row) != nil
		})
		if at == len(columns) {
			continue
		}
		query, err := p.queryFor(columns[at])
		if err != nil {
			return err
		}
		err = query.emitResult(row, &batchQuery{}, func(*engine.Batch) error { return nil })
		query.close()
		if err != nil {
			return diag.From(err).Hintf("cell is column %q", p.node.Fields[columns[at]].Name)
		}
	}
	return nil
}

// evaluate leaves the results for the columns of stack i in s.results[i], one below the other.
func (s *stackedScratch) evaluate(i int, stack stack, b *engine.Batch) error {
	q, result := &s.queries[i], &s.results[i]
	if err := stack.query.prepare(q); err != nil {
		return err
	}
	result.Data, result.Cells = result.Data[:0], result.Cells[:0]
	return s.pile(b, stack).Bounded(func(part *engine.Batch, _ int) error {
		if err := stack.query.apply(part, q); err != nil {
			return err
		}
		computed := q.batch.Columns[0]
		if len(result.Data)+len(computed.Data) > math.MaxUint32 {
			return errTooMuchText
		}
		for _, cell := range computed.Cells {
			result.Cells = append(result.Cells, cell.Shift(len(result.Data)))
		}
		result.Data = append(result.Data, computed.Data...)
		return nil
	})
}

// pile returns a batch in which the stack's first column holds all of its columns, one below the other.
func (s *stackedScratch) pile(b *engine.Batch, stack stack) *engine.Batch {
	tall := &engine.Batch{Rows: b.Rows * len(stack.columns), Columns: make([]engine.Vector, len(b.Columns))}
	s.pool.Forget()
	s.pool.Data, s.cells = s.pool.Data[:0], s.cells[:0]
	for _, column := range stack.columns {
		s.cells = s.pool.Adopt(s.cells, b.Columns[column])
	}
	if len(s.cells) == tall.Rows { // columns have no cells if the formula does not read them
		tall.Columns[stack.columns[0]] = engine.Vector{Data: s.pool.Data, Cells: s.cells}
	}
	for _, column := range stack.shared {
		from := b.Columns[column]
		tall.Columns[column] = engine.Vector{Data: from.Data, Cells: slices.Repeat(from.Cells, len(stack.columns))}
	}
	return tall
}
