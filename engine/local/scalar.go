package local

import (
	"errors"
	"math/bits"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/scalar"
)

// callsScalars reports whether a projection computes with the functions of package scalar, and with nothing else.
func callsScalars(node *rel.Project) (calls bool) {
	for _, field := range node.Fields {
		switch field.Expr.(type) {
		case rel.Ref:
		case *scalar.Call:
			calls = true
		default:
			return false
		}
	}
	return calls
}

// scalars is how such a projection is worked out. Each expression has a slot for its column, and is worked out once.
type scalars struct {
	run
	node     *rel.Project
	schema   rel.Schema // the input's
	slots    map[rel.Expr]int
	operands []operand
	readInto []int // the slot of each operand
	calls    []slottedCall
	results  []int // the slot of each field that is computed
	changed  changedCells
}

type slottedCall struct {
	*scalar.Call
	args []int
	out  int
}

type scalarScratch struct {
	reading
	slots, args []scalar.Column
	spelt       []speltValue
	batch       engine.Batch
}

func (r run) scalars(node *rel.Project) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	p := &scalars{run: r, node: node, schema: node.Input.Schema(), slots: map[rel.Expr]int{}, results: make([]int, len(node.Fields))}
	for i, field := range node.Fields {
		if _, passed := field.Expr.(rel.Ref); !passed {
			p.results[i] = p.slot(field.Expr)
		}
	}
	rows := engine.Map(in, p.apply)
	if slices.ContainsFunc(p.calls, func(call slottedCall) bool { return call.Counted }) {
		rows = p.changed.tellAfter(rows, r.Log)
	}
	return rows, nil
}

// slot returns the slot of an expression. A call comes after those that it reads.
func (p *scalars) slot(e rel.Expr) int {
	if known, ok := p.slots[e]; ok {
		return known
	}
	if call, ok := e.(*scalar.Call); ok {
		var args []int
		for _, arg := range call.Args() {
			args = append(args, p.slot(arg))
		}
		p.calls = append(p.calls, slottedCall{Call: call, args: args, out: len(p.slots)})
	} else {
		p.operands, p.readInto = append(p.operands, operandOf(e, p.schema)), append(p.readInto, len(p.slots))
	}
	slot := len(p.slots)
	p.slots[e] = slot
	return slot
}

func (p *scalars) apply(b *engine.Batch, s *scalarScratch, emit engine.Emit) error {
	if _, err := p.read(p.operands, b, &s.reading); err != nil {
		return err
	}
	err := p.evaluate(s)
	if errors.Is(err, scalar.ErrTooLong) && b.Rows > 1 {
		if err := p.apply(b.Slice(0, b.Rows/2), s, emit); err != nil {
			return err
		}
		return p.apply(b.Slice(b.Rows/2, b.Rows), s, emit)
	}
	if err != nil {
		return diag.InStep(p.Log.Place(b.Position(0)).Errorf("%w", err), p.Log.Step())
	}
	for _, call := range p.calls {
		if call.Counted {
			p.changed.add(s.slots[call.args[0]].Vector, s.slots[call.out].Vector)
		}
	}
	s.batch = engine.Batch{Rows: b.Rows, Positions: b.Positions, Columns: engine.Resize(s.batch.Columns, len(p.node.Fields))}
	for i, field := range p.node.Fields {
		if ref, passed := field.Expr.(rel.Ref); passed {
			s.batch.Columns[i] = b.Columns[ref.Index]
			continue
		}
		result := &s.slots[p.results[i]]
		if t := field.Expr.Type(); !t.Kind.IsText() {
			p.spell(result, t, s)
		}
		s.batch.Columns[i] = result.Vector
	}
	return emit(&s.batch)
}

func (p *scalars) evaluate(s *scalarScratch) error {
	s.slots = engine.Resize(s.slots, len(p.slots))
	for i, slot := range p.readInto {
		s.slots[slot] = scalar.Column{Vector: s.parts[i].Text, Values: s.parts[i].Values}
	}
	for _, call := range p.calls {
		s.args = s.args[:0]
		for _, arg := range call.args {
			s.args = append(s.args, s.slots[arg])
		}
		if err := call.Run(&s.slots[call.out], s.args, p.Zone); err != nil {
			return err
		}
	}
	return nil
}

type speltValue struct {
	value cells.Value
	cell  engine.Cell
}

// spell gives a column of values its cells. Such results repeat a lot, so rows with one value mostly share their text.
func (p *scalars) spell(column *scalar.Column, t rel.Type, s *scalarScratch) {
	const mostBits, scatter = 10, 0x9e3779b97f4a7c15
	size := min(bits.Len(uint(len(column.Values))), mostBits)
	s.spelt = slices.Grow(s.spelt[:0], 1<<size)[:1<<size]
	for i := range s.spelt {
		s.spelt[i] = speltValue{value: cells.NoValue()}
	}
	column.Data, column.Cells = column.Data[:0], engine.Resize(column.Cells, len(column.Values))
	for row, value := range column.Values {
		known := &s.spelt[value.Low*scatter>>(64-size)]
		if known.value != value {
			*known = speltValue{value: value}
			if start := len(column.Data); !value.IsNull() {
				column.Data = value.Append(column.Data, t, p.Zone)
				known.cell = engine.NewCell(start, len(column.Data)-start, engine.Bare|engine.Simple)
			}
		}
		column.Cells[row] = known.cell
	}
}
