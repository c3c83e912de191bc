package fixed

import (
	"bytes"
	"slices"

	"decant/engine"
	"decant/sources/formats/decode"
)

// wordColumns says of each column but the last whether it holds numbers. It is nil unless each of their cells is one word.
// Programs such as ps push the rest of a line aside for a value that is too wide, and the words still tell the cells.
type wordColumns []bool

// wordColumnsOf goes by the lines of a text that have a number and fit their edges.
func (c cutter) wordColumnsOf(text []byte) wordColumns {
	if !c.Aligned || len(c.Edges) < 3 || IsDrawn(text) {
		return nil
	}
	numbers, rows := slices.Repeat(wordColumns{true}, len(c.Edges)-1), 0
	for _, line := range decode.Lines(text) {
		cells, fault := c.cut(nil, line, 0)
		if fault != "" || !slices.ContainsFunc(cells, func(cell engine.Cell) bool { return isNumeric(cell.In(line)) }) {
			continue
		}
		for column := range numbers {
			cell := cells[column].In(line)
			if len(bytes.Fields(cell)) != 1 {
				return nil
			}
			numbers[column] = numbers[column] && isNumeric(cell)
		}
		rows++
		if rows == sampleLines {
			break
		}
	}
	// Only a number before the last column shows that no cell has had two words.
	if rows < 2 || !numbers[len(numbers)-1] {
		return nil
	}
	return numbers
}

// cut returns the words of a line that starts at an offset, and then its rest. It returns nil unless the numbers are in their places.
func (w wordColumns) cut(line []byte, offset int) (cells []engine.Cell) {
	from, end := trim(line, 0, len(line))
	for _, isNumber := range w {
		size := bytes.IndexAny(line[from:end], " \t")
		if size < 0 || isNumber && !isNumeric(line[from:from+size]) {
			return nil
		}
		cells = append(cells, engine.NewCell(offset+from, size, engine.Bare))
		from, _ = trim(line, from+size, end)
	}
	if cells == nil {
		return nil
	}
	return append(cells, engine.NewCell(offset+from, end-from, engine.Bare))
}
