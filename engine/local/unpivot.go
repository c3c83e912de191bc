package local

import (
	"slices"
	"strings"
	"unsafe"

	"decant/engine"
	"decant/engine/rel"
)

// maxOutputCells bounds a batch that an operator has multiplied.
const maxOutputCells = 1 << 20

type unpivoter struct {
	*rel.Unpivot
	uses      []rel.Use
	positions bool
	labelData []byte
	labels    [][]engine.Cell // for each label column, its cell in each turn
}

type unpivotScratch struct {
	gathered
	turns   []int32 // for each output row, its turn
	sources [][]engine.Vector
	pools   []engine.DataPool
	shifted [][]engine.Cell
	nulls   []engine.Cell
}

func (r run) unpivot(node *rel.Unpivot) (engine.Stream, error) {
	in, err := r.open(node.Input)
	if err != nil {
		return in, err
	}
	u := &unpivoter{Unpivot: node, uses: r.uses[node], positions: r.positions}
	u.labels = make([][]engine.Cell, len(node.Turns[0].Labels))
	for _, turn := range node.Turns {
		for i, label := range turn.Labels {
			form := engine.Bare
			if label != "" && !strings.ContainsAny(label, ",\"\r\n") {
				form |= engine.Simple
			}
			u.labels[i] = append(u.labels[i], engine.NewCell(len(u.labelData), len(label), form))
			u.labelData = append(u.labelData, label...)
		}
	}
	u.labelData = slices.Grow(u.labelData, engine.Slack)
	step := max(1, maxOutputCells/(len(node.Turns)*len(node.Columns)))
	return engine.Map(in, func(b *engine.Batch, s *unpivotScratch, emit engine.Emit) error {
		u.findSources(b, s)
		for from := 0; from < b.Rows; from += step {
			u.turn(b, from, min(from+step, b.Rows), s)
			if len(s.rows) == 0 {
				continue
			}
			if err := emit(&s.batch); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

// findSources sets, for each value column, the vector that each turn reads, all over one Data.
func (u *unpivoter) findSources(b *engine.Batch, s *unpivotScratch) {
	values := len(u.Turns[0].Values)
	s.sources = engine.Resize(s.sources, values)
	s.pools = engine.Resize(s.pools, values)
	s.nulls = engine.Resize(s.nulls, b.Rows)
	s.shifted = engine.Resize(s.shifted, values*len(u.Turns))
	for v := range values {
		sources := engine.Resize(s.sources[v], len(u.Turns))
		shared := true
		for t, turn := range u.Turns {
			sources[t] = engine.Vector{Cells: s.nulls}
			if turn.Values[v] >= 0 {
				sources[t] = b.Columns[turn.Values[v]]
			}
			shared = shared && unsafe.SliceData(sources[t].Data) == unsafe.SliceData(sources[0].Data)
		}
		s.sources[v] = sources
		if shared {
			continue
		}
		pool := &s.pools[v]
		pool.Data = pool.Data[:0]
		pool.Forget()
		for t, source := range sources {
			moved := &s.shifted[v*len(sources)+t]
			*moved = pool.Adopt((*moved)[:0], source)
			sources[t].Cells = *moved
		}
		sources[0].Data = pool.Data
	}
}

// turn makes the output batch for the input rows in [from, to).
func (u *unpivoter) turn(b *engine.Batch, from, to int, s *unpivotScratch) {
	rows, turns := engine.Resize(s.rows, (to-from)*len(u.Turns)), engine.Resize(s.turns, (to-from)*len(u.Turns))
	n := 0
	for row := from; row < to; row++ {
		for t := range u.Turns {
			rows[n], turns[n] = int32(row), int32(t)
			if !u.DropNulls || slices.ContainsFunc(s.sources, func(v []engine.Vector) bool { return !v[t].Cells[row].IsNull() }) {
				n++
			}
		}
	}
	s.rows, s.turns = rows[:n], turns[:n]
	s.start(b, len(u.Columns), u.positions)
	for i, column := range u.Keep {
		if u.uses[i] != 0 {
			s.take(i, b.Columns[column])
		}
	}
	for i, labels := range u.labels {
		engine.Gather(s.blank(len(u.Keep)+i, u.labelData), labels, s.turns)
	}
	for v, sources := range s.sources {
		out := s.blank(len(u.Keep)+len(u.labels)+v, sources[0].Data)
		for i := range out {
			out[i] = sources[turns[i]].Cells[rows[i]]
		}
	}
}
