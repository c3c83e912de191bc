package database

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/store"
	"decant/sources"
)

// digestChars is the length of a digest as text. It stands for 72 bits.
const digestChars = 12

// rowMark is what a position remembers of a row: digests of its key, of its cursor, and of all its cells.
type rowMark struct{ key, cursor, cells string }

// place is a mark without its cells, and row one with only its key. An edit leaves the row, and may leave the place.
func (m rowMark) place() string { return m.key + m.cursor }
func (m rowMark) row() string   { return m.key }

func marksIn(text string) (marks []rowMark) {
	const n = digestChars
	for ; len(text) >= 3*n; text = text[3*n:] {
		marks = append(marks, rowMark{text[:n], text[n : 2*n], text[2*n : 3*n]})
	}
	return marks
}

// digestOf returns the digest of some columns of a row.
func digestOf(b *engine.Batch, row int, columns []int) string {
	packed := make([]byte, 0, 256)
	for _, column := range columns {
		v := b.Columns[column]
		packed = append(binary.AppendUvarint(packed, uint64(v.Cells[row].Size())<<2|uint64(v.Cells[row].Form())), v.Bytes(row)...)
	}
	sum := sha256.Sum256(packed)
	return base64.StdEncoding.EncodeToString(sum[:digestChars/4*3])
}

// overlap tells new rows from those that are read again. Rows may yet come with the cursor's last
// value, or within the lookback, so a position stays below those and remembers each row above it.
type overlap struct {
	rows             *Rows
	taken            []rowMark
	key, cursor, all []int
	// former holds the columns that the taken rows had. Where one is gone, it is nil, and their cells tell nothing.
	former []int
	// ignoresEdits leaves out a row that has other cells in the same place, and counted one that has other cells at all.
	ignoresEdits, counted bool

	// recent holds the rows that the next read gives again, in runs of one cursor, and kept their number.
	recent [][]rowMark
	kept   int
}

func newOverlap(rows *Rows, from sources.Position, cursor string) *overlap {
	o := &overlap{rows: rows, taken: marksIn(from.Taken), cursor: []int{rows.Schema.Index(cursor)}, all: rows.Schema.All()}
	indexes := func(names []string) (columns []int) {
		for _, name := range names {
			columns = append(columns, rows.Schema.Index(name))
		}
		if slices.Contains(columns, -1) {
			return nil
		}
		return columns
	}
	o.former, o.key = indexes(strings.Split(from.Columns, "\x00")), indexes(rows.Key)
	if o.key == nil {
		o.key = o.cursor
	}
	return o
}

// sift reads rows in the cursor's order, and returns the new ones. Those that were counted before an edit go to the log.
func (o *overlap) sift(ctx context.Context, log *engine.Log) (*store.Table, error) {
	fresh, gone, alike, err := o.withoutTaken(ctx)
	if err != nil || len(gone) == 0 || len(alike) == 0 {
		return fresh, err
	}
	var ignored, counted map[string]bool
	placesTell, rowsTell := true, true
	if o.ignoresEdits || o.former == nil {
		ignored, placesTell = edits(gone, alike, rowMark.place)
	}
	if o.counted {
		counted, rowsTell = edits(gone, alike, rowMark.row)
	}
	if !rowsTell || !placesTell && o.former == nil {
		return nil, diag.Errorf("some rows have changed since they were taken, and nothing tells them from the new ones").
			Hintf("give the rows a primary key or a column id, and run with --from-start into a new output")
	}
	rest := store.NewTable(len(o.all))
	return rest, rest.Append(ctx, engine.InOrder(fresh.Rows(), func(b *engine.Batch, emit engine.Emit) error {
		return emitWhere(b, emit, func(row int) (bool, error) {
			switch mark := o.markOf(b, row); {
			case ignored[mark.place()]:
				return false, nil
			case counted[mark.row()]:
				return false, log.Reject(b.Position(row), "the row was edited after it had been counted", engine.RowText(b.Columns, row))
			}
			return true, nil
		})
	}))
}

// withoutTaken stores the rows that have not been taken as they are now. It also returns the marks
// of the taken rows that did not come again, and of the stored rows that have the key of a taken one.
func (o *overlap) withoutTaken(ctx context.Context) (fresh *store.Table, gone, alike []rowMark, err error) {
	due, keys := map[string]int{}, map[string]bool{}
	for _, mark := range o.taken {
		due[mark.cells]++
		keys[mark.key] = true
	}
	sameColumns := slices.Equal(o.former, o.all)
	fresh = store.NewTable(len(o.all))
	err = fresh.Append(ctx, engine.InOrder(o.rows.Stream, func(b *engine.Batch, emit engine.Emit) error {
		return emitWhere(b, emit, func(row int) (bool, error) {
			mark := o.markOf(b, row)
			o.remember(mark)
			cells := mark.cells
			if !sameColumns && o.former != nil {
				cells = digestOf(b, row, o.former)
			}
			if due[cells] > 0 {
				due[cells]--
				return false, nil
			}
			if keys[mark.key] {
				alike = append(alike, mark)
			}
			return true, nil
		})
	}))
	for _, mark := range o.taken {
		if due[mark.cells] > 0 {
			due[mark.cells]--
			gone = append(gone, mark)
		}
	}
	return fresh, gone, alike, err
}

// edits returns the names under which rows have come in the place of some that are gone.
// A name under which more have come than gone is not among them, since it does not tell which are new.
func edits(gone, come []rowMark, nameOf func(rowMark) string) (names map[string]bool, allTell bool) {
	names, allTell = map[string]bool{}, true
	left := map[string]int{}
	for _, mark := range gone {
		left[nameOf(mark)]++
	}
	for _, mark := range come {
		if count, ok := left[nameOf(mark)]; ok {
			left[nameOf(mark)]--
			names[nameOf(mark)], allTell = count > 0, allTell && count > 0
		}
	}
	return names, allTell
}

func (o *overlap) markOf(b *engine.Batch, row int) rowMark {
	return rowMark{digestOf(b, row, o.key), digestOf(b, row, o.cursor), digestOf(b, row, o.all)}
}

// remember adds a row to the recent ones, and forgets those that it leaves behind.
// Rows of one cursor stay together, since a table without transactions may have grown since they were counted.
func (o *overlap) remember(mark rowMark) {
	if len(o.recent) == 0 || o.recent[len(o.recent)-1][0].cursor != mark.cursor {
		o.recent = append(o.recent, nil)
	}
	o.recent[len(o.recent)-1] = append(o.recent[len(o.recent)-1], mark)
	o.kept++
	for len(o.recent) > 1 && o.kept-len(o.recent[0]) >= o.rows.Rereads {
		o.recent, o.kept = o.recent[1:], o.kept-len(o.recent[0])
	}
}

// position returns where the next read starts, once the rows have been sifted.
func (o *overlap) position(from sources.Position) sources.Position {
	if o.kept == 0 {
		return from
	}
	var taken strings.Builder
	for _, mark := range slices.Concat(o.recent...) {
		taken.WriteString(mark.key + mark.cursor + mark.cells)
	}
	names := o.rows.Schema.Names()
	return sources.Position{Column: names[o.cursor[0]], Cursor: o.rows.Next, Taken: taken.String(), Columns: strings.Join(names, "\x00")}
}

// emitWhere passes on the rows that keep picks, asking it once for each, in order.
func emitWhere(b *engine.Batch, emit engine.Emit, keep func(row int) (bool, error)) error {
	var kept []int32
	for row := range b.Rows {
		keeps, err := keep(row)
		if err != nil {
			return err
		}
		if keeps {
			kept = append(kept, int32(row))
		}
	}
	if kept == nil {
		return nil
	}
	out := engine.Batch{Rows: len(kept), Columns: slices.Clone(b.Columns), Positions: engine.Gather(nil, b.Positions, kept)}
	for i, column := range b.Columns {
		out.Columns[i].Cells = engine.Gather(nil, column.Cells, kept)
	}
	return emit(&out)
}
