package local

import (
	"bytes"
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
)

func (r run) pivot(node *rel.Pivot) (engine.Stream, error) {
	plan := pivotPlan(node)
	return r.including(plan).open(plan)
}

// pivotPlan brings each group's rows together, spreads them into one, and puts the groups back in
// their order. Both sorts spill, and the cells ride through them unread, so they keep their forms.
func pivotPlan(node *rel.Pivot) rel.Node {
	var rows rel.Node = &numbered{Unary: rel.Over(node.Input)}
	if len(node.By) > 0 {
		grouped := &rel.Sort{Unary: rel.Over(rows)}
		for _, column := range node.ByKeys {
			grouped.Keys = append(grouped.Keys, rel.SortKey{Expr: rel.Cell{Index: column}})
		}
		rows = grouped
	}
	rows = &spread{Unary: rel.Over(rows), pivot: node}
	if len(node.By) > 0 {
		rows = &rel.Sort{Unary: rel.Over(rows), Keys: []rel.SortKey{{Expr: rel.Cell{Index: len(node.Columns)}}}}
	}
	return rel.NewProject(rows, node.Columns.Refs(node.Columns.All()))
}

var rowNumber = rel.Column{Name: "row", Type: rel.Of(rel.Text)}

// numbered adds each row's ordinal as a last column.
type numbered struct{ rel.Unary }

func (n *numbered) Schema() rel.Schema { return append(slices.Clip(n.Input.Schema()), rowNumber) }

func (*numbered) Needs(out []rel.Use) [][]rel.Use { return [][]rel.Use{slices.Clone(out[:len(out)-1])} }

func (*numbered) String() string { return "number the rows" }

func (r run) number(node *numbered) (engine.Stream, error) {
	in, err := r.input(node.Input)
	if err != nil {
		return engine.Stream{}, err
	}
	return in.numbered().Stream, nil
}

// spread makes one row of each run of numbered rows that are of one group. Its last column is the number of the run's first row.
type spread struct {
	rel.Unary
	pivot *rel.Pivot
}

func (s *spread) Schema() rel.Schema { return append(slices.Clip(s.pivot.Columns), rowNumber) }

func (s *spread) Needs(out []rel.Use) [][]rel.Use {
	return [][]rel.Use{append(s.pivot.Needs(out)[0], rel.UseCell)}
}

func (s *spread) String() string { return s.pivot.String() }

func (r run) spread(node *spread) (engine.Stream, error) {
	in, err := r.withPositions().open(node.Input)
	if err != nil {
		return in, err
	}
	return engine.Produce(r.ctx, func(ctx context.Context, send func(engine.Morsel) error) error {
		s := newSpreader(node.pivot, r.Pass, send)
		if err := engine.Each(ctx, in, s.add); err != nil {
			return err
		}
		s.endGroup()
		return send(s.out.Morsel())
	}), nil
}

type spreader struct {
	*rel.Pivot
	log     *engine.Log
	send    func(engine.Morsel) error
	keys    map[string]int
	nullKey int // -1 if there is none

	out *engine.Builder
	// These describe the group at hand. Its cells are in out.Data.
	open   bool
	row    []engine.Cell
	group  []engine.Cell // its keys
	place  engine.Position
	filled []bool // for each key
}

func newSpreader(node *rel.Pivot, pass engine.Pass, send func(engine.Morsel) error) *spreader {
	s := &spreader{Pivot: node, log: pass.Log, send: send, keys: map[string]int{}, nullKey: -1}
	keyer := cells.NewKeyer(node.Input.Schema()[node.Key].Type, rel.Grouping, pass.Zone)
	for k, key := range node.Keys {
		if key.Null {
			s.nullKey = k
		} else {
			s.keys[string(keyer.Key([]byte(key.Text)))] = k
		}
	}
	s.row, s.filled = make([]engine.Cell, len(node.Columns)+1), make([]bool, len(node.Keys))
	s.group = make([]engine.Cell, len(node.By))
	s.out = engine.NewBuilder(len(s.row))
	return s
}

func (s *spreader) add(b *engine.Batch) error {
	var dropped rowCount
	for row := range b.Rows {
		if !s.continues(b, row) {
			if err := s.startGroup(b, row); err != nil {
				return err
			}
		}
		k, listed := s.keys[string(b.Columns[s.KeyKeys].Bytes(row))]
		if b.Columns[s.Key].Cells[row].IsNull() {
			k, listed = s.nullKey, s.nullKey >= 0
		}
		switch {
		case !listed && s.DropOthers:
			dropped.add(b, row)
		case !listed:
			return s.complain(b, row, []int{s.Key}, "%s, which is not among keys", "add it there, or set drop_others")
		case s.filled[k]:
			return s.complain(b, row, append(slices.Clip(s.By), s.Key),
				"a second row for one cell, where %s", "give an op, such as sum or first, or more columns under by")
		default:
			s.filled[k] = true
			for v, column := range s.Values {
				s.row[s.ColumnOf(v, k)] = s.adopt(b, column, row)
			}
		}
	}
	s.log.Add(dropped.first, diag.Countf(dropped.rows, "value", "left out %s whose key is not among keys"))
	return nil
}

func (s *spreader) complain(b *engine.Batch, row int, columns []int, format, hint string) error {
	err := s.log.Place(b.Position(row)).Errorf(format, showCells(s.Input.Schema(), b, columns, row))
	return diag.InStep(err.Hintf("%s", hint), s.log.Step())
}

func (s *spreader) adopt(b *engine.Batch, column, row int) engine.Cell {
	return s.out.Adopt(b.Columns[column].Cells[row], b.Columns[column].Data)
}

// continues reports whether a row is of the group at hand.
func (s *spreader) continues(b *engine.Batch, row int) bool {
	if !s.open {
		return false
	}
	for i, column := range s.ByKeys {
		key := s.group[i]
		if key.IsNull() != b.Columns[column].Cells[row].IsNull() || !bytes.Equal(key.In(s.out.Data), b.Columns[column].Bytes(row)) {
			return false
		}
	}
	return true
}

func (s *spreader) endGroup() {
	if s.open {
		s.out.AddRow(s.row, s.place)
	}
}

func (s *spreader) startGroup(b *engine.Batch, row int) error {
	s.endGroup()
	if s.out.Full() {
		if err := s.send(s.out.Morsel()); err != nil {
			return err
		}
		s.out = engine.NewBuilder(len(s.row))
	}
	var fill engine.Cell
	if s.Fill != nil {
		fill = s.out.AddString(*s.Fill, engine.Bare)
	}
	for i := range s.row {
		s.row[i] = fill
	}
	for i, column := range s.By {
		s.row[i] = s.adopt(b, column, row)
		s.group[i] = s.row[i]
		if s.ByKeys[i] != column {
			s.group[i] = s.adopt(b, s.ByKeys[i], row)
		}
	}
	s.row[len(s.row)-1] = s.adopt(b, len(b.Columns)-1, row)
	s.open, s.place = true, b.Position(row)
	clear(s.filled)
	return nil
}
