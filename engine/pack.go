package engine

import "encoding/binary"

// A packed row is its cells one after another, each behind a varint of its size
// and form. Operators hold rows in this way.

// PackedBytes returns the most room that packing takes, Slack included.
func PackedBytes(rows, columns, textBytes int) int {
	return rows*(binary.MaxVarintLen64+columns*binary.MaxVarintLen32) + textBytes + Slack
}

// PackRow writes one row of columns at out[at:] and returns its end.
func PackRow(out []byte, at int, columns []Vector, row int) int {
	for i := range columns {
		column := &columns[i]
		cell := column.Cells[row]
		if head := uint32(cell); head < 0x80 {
			out[at] = byte(head)
			at++
		} else {
			at += binary.PutUvarint(out[at:], uint64(head))
		}
		at = CopyCell(out, at, column.Data, cell)
	}
	return at
}

// UnpackRow sets one row of columns to views of the packed row at data[at:], and returns its end.
func UnpackRow(data []byte, at int, columns []Vector, row int) int {
	for i := range columns {
		head, width := uint64(data[at]), 1
		if head >= 0x80 {
			head, width = binary.Uvarint(data[at:])
		}
		at += width
		columns[i].Cells[row] = Cell(head).Shift(at)
		at += int(head >> formBits)
	}
	return at
}

// PackedSize returns the room that one row of columns takes.
func PackedSize(columns []Vector, row int) (size int) {
	for i := range columns {
		head := uint32(columns[i].Cells[row])
		size += 1 + int(head>>formBits)
		for ; head >= 0x80; head >>= 7 {
			size++
		}
	}
	return size
}

// AppendTexts adds bytes that are the same for two rows just when their cells have the same texts and nulls, whatever their forms.
func AppendTexts(out []byte, columns []Vector, row int) []byte {
	for i := range columns {
		size := uint64(0)
		if cell := columns[i].Cells[row]; !cell.IsNull() {
			size = uint64(cell.Size()) + 1
		}
		out = append(binary.AppendUvarint(out, size), columns[i].Bytes(row)...)
	}
	return out
}
