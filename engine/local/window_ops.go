package local

import (
	"bytes"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/local/records"
	"decant/engine/rel"
)

// The ops that serve other operators.
const (
	firstCell rel.WindowOp = "first cell" // the cell of the group's first row
	firstSeen rel.WindowOp = "first seen" // the row's own cell if it is the group's first, and otherwise null
)

// windowRows is a batch as a windowState sees it.
type windowRows struct {
	groups  []int32
	count   int // of groups so far
	arg     records.Part
	ranking *records.Keys
}

// windowState keeps what one added column has to know of each group's rows so far.
type windowState interface {
	// advance adds each row's result.
	advance(in windowRows, out *result) error
}

func newWindowState(column sliding, account *records.Account) windowState {
	switch column.Op {
	case rel.Rank, rel.DenseRank:
		return &ranks{dense: column.Op == rel.DenseRank, account: account}
	case rel.RunningSum:
		return &runningSums{sums{of: column.arg.as.Type}}
	case rel.Difference, rel.RelativeChange:
		return &changes{offset: column.Offset, relative: column.Op == rel.RelativeChange, of: column.arg.as.Type, account: account}
	case rel.MovingSum, rel.MovingMean, rel.MovingMin, rel.MovingMax:
		return &moving{op: column.Op, rows: column.Rows, of: column.arg.as.Type, account: account}
	case rel.Lag:
		return &lags{offset: column.Offset, account: account}
	case rel.FillDown, firstCell:
		return &fills{keepsFirst: column.Op == firstCell, account: account}
	case firstSeen:
		return &firstAppearances{}
	default:
		return &rowNumbers{}
	}
}

type rowNumbers struct{ rows records.Array[int64] }

func (n *rowNumbers) advance(in windowRows, out *result) error {
	n.rows.Extend(in.count, 0)
	out.values = engine.Resize(out.values, len(in.groups))
	for row, group := range in.groups {
		rows := n.rows.At(group)
		*rows++
		out.values[row] = cells.Int(*rows)
	}
	return nil
}

type ranks struct {
	dense   bool
	account *records.Account
	states  records.Array[rankState]
}

type rankState struct {
	rows, rank int64
	key        []byte // of the last row
}

func (r *ranks) advance(in windowRows, out *result) error {
	r.states.Extend(in.count, rankState{})
	for row, group := range in.groups {
		s, key := r.states.At(group), in.ranking.At(row)
		s.rows++
		if s.rows == 1 || !bytes.Equal(s.key, key) {
			r.account.Use(max(0, len(key)-cap(s.key)))
			s.key = append(s.key[:0], key...)
			s.rank++
			if !r.dense {
				s.rank = s.rows
			}
		}
		out.addValue(cells.Int(s.rank))
	}
	return nil
}

type runningSums struct{ sums }

func (s *runningSums) advance(in windowRows, out *result) error {
	s.grow(in.count)
	out.values = engine.Resize(out.values, len(in.groups))
	clear(out.values) // those below a fault are not set
	return s.add(in.groups, in.arg.Values, out.values)
}

// lags keeps each group's last cells in a ring.
type lags struct {
	offset  int
	account *records.Account
	rings   records.Array[ring]
}

type ring struct {
	cells  []heldCell
	oldest int
}

func (l *lags) advance(in windowRows, out *result) error {
	const heldBytes = 64
	l.rings.Extend(in.count, ring{})
	for row, group := range in.groups {
		r := l.rings.At(group)
		if len(r.cells) < l.offset {
			r.cells = append(r.cells, heldCell{})
			l.account.Use(heldBytes)
		}
		held := &r.cells[r.oldest]
		out.addCell(held.cell, held.text)
		held.set(in.arg.Text, row, l.account)
		r.oldest++
		if r.oldest == l.offset {
			r.oldest = 0
		}
	}
	return nil
}

// fills keeps each group's last cell that is not null, or its first.
type fills struct {
	keepsFirst bool
	account    *records.Account
	fillers    records.Array[filler]
	batches    int
}

// filler is a held cell with its copy in some batch, so that a long one is not copied again for each row that it fills.
type filler struct {
	heldCell
	batch  int
	copied engine.Cell
}

func (f *fills) advance(in windowRows, out *result) error {
	f.fillers.Extend(in.count, filler{})
	f.batches++
	for row, group := range in.groups {
		held := f.fillers.At(group)
		if !in.arg.Text.Cells[row].IsNull() && (!f.keepsFirst || held.cell.IsNull()) {
			held.set(in.arg.Text, row, f.account)
		} else if held.batch == f.batches {
			out.cells.Cells = append(out.cells.Cells, held.copied)
			continue
		}
		out.addCell(held.cell, held.text)
		held.batch, held.copied = f.batches, out.cells.Cells[row]
	}
	return nil
}

// firstAppearances works out firstSeen. A group is new just when its id is the next one, so it needs no state for each.
type firstAppearances struct{ seen int32 }

func (n *firstAppearances) advance(in windowRows, out *result) error {
	for row, group := range in.groups {
		if group == n.seen {
			n.seen++
			out.addCell(in.arg.Text.Cells[row], in.arg.Text.Bytes(row))
		} else {
			out.addCell(0, nil)
		}
	}
	return nil
}
