package csv

import (
	"decant/engine"
	"decant/sources/formats/decode"
)

// maxListedBytes bounds the memory of a block's stops. Only a very long row makes a block larger.
const maxListedBytes = 16 * decode.BlockBytes

// listedRows stores rows from at on by their stops, until one needs anyRow.
func (b *block) listedRows(at int, positions []engine.Position) (int, []engine.Position) {
	offsets, signs := b.stops.offsets, b.stops.signs
	if len(signs) == 0 {
		return at, positions
	}
	first, sign := b.nextStop, b.nextSign
	for first < len(offsets) && int(offsets[first]) < at {
		first++
	}
	for sign < len(signs) && int(signs[sign]) < first {
		sign++
	}
	data, firsts, line := b.data, b.firsts, b.line
	delimiters, trailing := b.columns-1, b.table.Trailing
	row := len(positions)
	positions = positions[:b.capacity]
	for ; row < len(positions) && sign < len(signs); row++ {
		last := int(signs[sign])
		if data[offsets[last]] == '"' {
			last = b.quotedRow(row, first)
			if last == 0 {
				break
			}
			for int(signs[sign]) < last {
				sign++
			}
			firsts[row] = stored
		} else if last-first == delimiters && offsets[last]-offsets[last-trailing] == uint32(trailing) {
			firsts[row] = uint32(first)
		} else {
			break
		}
		if end := int(offsets[last]); decode.AfterBreak(data, end) > end+1 {
			last, sign = last+1, sign+1
		}
		first, sign = last+1, sign+1
		positions[row] = line
		line++
		at = int(offsets[last]) + 1
	}
	b.nextStop, b.nextSign, b.line = first, sign, line
	return at, positions[:row]
}

// quotedRow stores a row whose quotes stand around whole cells, given its first stop, and returns its last.
// It returns 0 for any other row, such as one with a quote or a line break inside a cell.
func (b *block) quotedRow(row, stop int) int {
	if !b.usual || b.table.Trailing > 0 {
		return 0
	}
	data, offsets, slab, capacity := b.data, b.stops.offsets, b.slab, b.capacity
	delimiter, simple := b.delimiter[0], b.simpleForm()
	for slot := row; stop < len(offsets); stop++ {
		start, end := offsets[stop-1]+1, offsets[stop]
		cell := cellBetween(start, end, simple)
		if data[start] == '"' {
			form := simple
			for stop++; stop < len(offsets) && data[offsets[stop]] == delimiter; stop++ {
				form = engine.Bare
			}
			if stop+1 >= len(offsets) || data[offsets[stop]] != '"' || offsets[stop+1] != offsets[stop]+1 {
				return 0
			}
			size := int(offsets[stop] - start - 1)
			if size == 0 {
				form = engine.Bare
			}
			cell = engine.NewCell(int(start)+1, size, form)
			stop++
			end = offsets[stop]
		}
		slab[slot] = cell
		slot += capacity
		if isLast := slot >= len(slab); isLast && isBreak(data[end]) {
			return stop
		} else if isLast || data[end] != delimiter {
			return 0
		}
	}
	return 0
}

// fill implements layout.Batch.Fill.
func (b *block) fill(column, from, to int) {
	cells, form := b.batch.Columns[column].Cells[from:to], b.simpleForm()
	offsets := b.stops.offsets[min(b.table.Left+column, len(b.stops.offsets)):]
	for i, first := range b.firsts[from:to] {
		if first != stored {
			cells[i] = cellBetween(offsets[first-1]+1, offsets[first], form)
		}
	}
}

func cellBetween(start, end uint32, form engine.Form) engine.Cell {
	cell := engine.NewCell(int(start), int(end-start), form)
	if start == end {
		cell = 0
	}
	return cell
}
