package fixed

import (
	"bytes"
	"cmp"
	"slices"

	"decant/engine"
	"decant/sources/content"
	"decant/sources/formats/decode"
	"decant/sources/layout"
)

// row is cut for any line of the file. A rule or a sentence across the columns is one cell, for package layout to judge.
func (t *table) row(cells []engine.Cell, line []byte, offset int, afterGap bool) (_ []engine.Cell, fault string, lone bool) {
	cells, fault = t.cut(cells[:0], line, offset)
	if fault != "" {
		if words := t.words.cut(line, offset); words != nil {
			return words, "", false
		}
	}
	switch from, to := trim(line, 0, len(line)); {
	case from == to:
	case isRule(line):
		return append(cells[:0], engine.NewCell(offset+from, 0, engine.Bare)), "", true
	case fault != "" && t.isProse(line, afterGap):
		return append(cells[:0], engine.NewCell(offset+from, to-from, engine.Bare)), fault, true
	}
	return cells, fault, false
}

// rule stands for a line that is only drawn, in whatever signs.
const rule = "----"

// sample returns the first rows of a text, and what is wrong with each line that does not fit.
func (t *table) sample(text []byte) (sample layout.Sample, faults map[int]string) {
	faults = map[int]string{}
	number, gap := int(t.start.Line.Line())-1, false
	for at, line := range decode.Lines(text) {
		number++
		if sample.Full() {
			return sample, faults
		}
		cells, fault, lone := t.row(nil, line, at, gap)
		row := layout.Row{Line: number, AfterGap: gap}
		for _, cell := range cells {
			row.Cells = append(row.Cells, string(cell.In(text)))
		}
		if lone && fault == "" {
			row.Cells[0] = rule
		} else if !lone && fault != "" && t.Aligned && len(sample.Rows) < maxTitles && !slices.ContainsFunc(sample.Rows, t.isFull) {
			row.Cells = []string{string(bytes.TrimSpace(line))} // a title with its page number or date at the right
		}
		faults[number], gap = fault, row.Filled() == 0
		if !gap {
			sample.Add(row)
		}
	}
	sample.Whole = true
	return sample, faults
}

const maxTitles = 100

func (t *table) isFull(row layout.Row) bool { return row.Filled() == len(t.Edges) }

// block is some whole lines and the memory for their cells.
type block struct {
	data  []byte
	cells []engine.Cell
	batch layout.Batch
}

// maxBatchCells bounds a batch, which short lines in a wide table would blow up.
const maxBatchCells = 1 << 20

func (t *table) blocks(file content.Content) layout.Blocks {
	var spare engine.FreeList[block]
	at := t.start
	return func() (_ layout.Block, final bool, err error) {
		b, first := spare.Get(), at.Line
		b.data, final, err = at.Next(file, t.Origin, b.data, decode.LinesEnd)
		if err := cmp.Or(err, decode.Check(b.data, t.Origin, first)); err != nil {
			return nil, false, err
		}
		return func(pass func(*layout.Batch, bool) error) error {
			defer spare.Put(b)
			return t.parse(b, first, pass)
		}, final, nil
	}
}

func (t *table) parse(b *block, position engine.Position, pass func(*layout.Batch, bool) error) error {
	rows, size := &b.batch, len(b.data)
	b.data = slices.Grow(append(b.data, rule...), engine.Slack)
	rows.Columns = engine.Resize(rows.Columns, len(t.Names))
	empty := func() {
		rows.Rows, rows.Positions, rows.Flaws = 0, rows.Positions[:0], rows.Flaws[:0]
		for i := range rows.Columns {
			rows.Columns[i] = engine.Vector{Data: b.data, Cells: rows.Columns[i].Cells[:0]}
		}
	}
	empty()
	gap := false
	for at, line := range decode.Lines(b.data[:size]) {
		if rows.Rows*len(t.Names) >= maxBatchCells {
			if err := pass(rows, false); err != nil {
				return err
			}
			empty()
		}
		cells, fault, lone := t.row(b.cells, line, at, gap)
		b.cells, gap = cells, len(bytes.TrimSpace(line)) == 0
		if lone && fault == "" {
			cells[0] = engine.NewCell(size, len(rule), engine.Bare)
		} else if !lone {
			cells = cells[min(t.Left, len(cells)):]
		}
		if fault != "" || gap {
			rows.Flaws = append(rows.Flaws, layout.Flaw{Row: rows.Rows, Short: gap || lone, Reason: fault, Text: line})
		}
		for i := range rows.Columns {
			var cell engine.Cell
			if i < len(cells) {
				cell = cells[i]
			}
			rows.Columns[i].Cells = append(rows.Columns[i].Cells, cell)
		}
		rows.Rows, rows.Positions, position = rows.Rows+1, append(rows.Positions, position), position+1
	}
	return pass(rows, true)
}
