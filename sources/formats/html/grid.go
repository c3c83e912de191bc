package html

import (
	"slices"

	"golang.org/x/net/html/atom"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// grid is one table of a page.
type grid struct {
	start int64
	// watches says that it was taken for the only table without a look at the whole page.
	watches bool
}

func (g grid) open(page content.Content, origin engine.Origin, options layout.Options) (*formats.Table, error) {
	sample, heads, err := g.sample(page, origin, options.Start())
	if err != nil {
		return nil, err
	}
	if options.Header == (layout.Lines{}) && !options.NoHeader && options.Range.Lines == (layout.Lines{}) {
		options.Header = markedHeader(sample.Rows, heads)
	}
	table, err := layout.Find(sample, origin, options)
	if err != nil {
		return nil, err
	}
	return table.Describe(func(page content.Content, log *engine.Log) (layout.Blocks, error) {
		return g.blocks(page, table, log), nil
	}), nil
}

// sample returns the table's first rows from a row on, and the lines of those that are marked as headings.
func (g grid) sample(page content.Content, origin engine.Origin, from int) (_ layout.Sample, heads map[int]bool, _ error) {
	var sampler sheets.Sampler
	heads = map[int]bool{}
	r := newRowReader(newTokens(page, origin, g.start))
	for !sampler.Full() {
		if !r.nextRow() {
			return sampler.Sample(true), heads, r.err
		}
		if r.line >= from && len(r.cells) > 0 {
			sampler.Add(r.line, r.cells, r.row.text)
			heads[r.line] = r.heads
		}
	}
	return sampler.Sample(false), heads, nil
}

// markedHeader returns the headings that a table starts with, without the titles above and below them.
// It returns no lines if the marks tell nothing, as when every row has them.
func markedHeader(rows []layout.Row, heads map[int]bool) layout.Lines {
	const mostRows = 5
	wide := slices.ContainsFunc(rows, func(row layout.Row) bool { return row.Filled() > 1 })
	isTitle := func(row layout.Row) bool { return wide && row.Reach() == 1 }
	for len(rows) > 0 && isTitle(rows[0]) {
		rows = rows[1:]
	}
	end := 0
	for end < len(rows) && heads[rows[end].Line] && !isTitle(rows[end]) {
		end++
	}
	if end == 0 || end > mostRows || end == len(rows) && end > 1 {
		return layout.Lines{}
	}
	return layout.Lines{First: rows[0].Line, Last: rows[end-1].Line}
}

// blockBytes is about how much of a page makes one block.
const blockBytes = 1 << 20

// block is some rows, which share their text and their cells.
type block struct {
	text  []byte
	cells []engine.Cell
	rows  []rowEnd
	// tops has the line at which a merged cell starts, by the column and line of each cell below that.
	tops map[[2]int]int
}

type rowEnd struct{ line, text, cells int }

func (g grid) blocks(page content.Content, table *layout.Table, log *engine.Log) layout.Blocks {
	const mostCells = 128 << 10
	r, reading := newRowReader(newTokens(page, table.Origin, g.start)), sheets.NewReading(table, log)
	var spare engine.FreeList[block]
	return func() (layout.Block, bool, error) {
		b, final := spare.Get(), false
		*b = block{text: b.text[:0], cells: b.cells[:0], rows: b.rows[:0], tops: map[[2]int]int{}}
		for from := r.end; r.end-from < blockBytes && len(b.cells)+len(b.tops) < mostCells; {
			final = !r.nextRow()
			if final {
				g.finish(r, log)
				break
			}
			b.text, b.cells = append(b.text, r.row.text...), append(b.cells, r.cells...)
			b.rows = append(b.rows, rowEnd{r.line, len(b.text), len(b.cells)})
			for _, cell := range r.covered {
				b.tops[[2]int{cell.column, r.line}] = r.line - cell.up
			}
		}
		failure, tops := r.err, b.tops
		merged := func(column, top, line int) (bool, error) { return tops[[2]int{column, line}] == top, nil }
		return reading.Block(merged, func(out *sheets.Rows) error {
			defer spare.Put(b)
			if err := b.addTo(out); err != nil {
				return err
			}
			return failure
		}), final, nil
	}
}

func (b *block) addTo(out *sheets.Rows) error {
	var before rowEnd
	for _, row := range b.rows {
		cells := b.cells[before.cells:row.cells]
		for i, cell := range cells {
			if !cell.IsNull() {
				cells[i] = out.Out.Adopt(cell, b.text[before.text:row.text])
			}
		}
		if err := out.Add(row.line, cells); err != nil {
			return err
		}
		before = row
	}
	return nil
}

// finish tells of a table that does not end, and of one that the survey did not reach.
func (g grid) finish(r *rowReader, log *engine.Log) {
	if r.unclosed && r.err == nil {
		log.Add(r.origin.At(r.line), diag.Warnf("the page ends inside the table").Hintf("was it cut off?"))
	}
	for more := g.watches && !r.unclosed; more; more = r.next() {
		if r.opens(atom.Table) && r.start > surveyBytes {
			log.Add(r.origin.At(r.line), diag.Warnf("the page has more tables below this one, which were not read").
				Hintf(`sheet or --sheet names one by its number, and "*" stacks them all`))
			return
		}
	}
}
