package sheets

import (
	"cmp"
	"fmt"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/layout"
)

// The bounds on the sample of a sheet whose rows have one cell each, or are very large.
const (
	maxSampleRows  = 10_000
	maxSampleBytes = 64 << 20
)

// Sampler gathers a sheet's first rows that have text.
type Sampler struct {
	sample     layout.Sample
	size, last int
}

// Add takes a row whose cells point into text.
func (s *Sampler) Add(line int, cells []engine.Cell, text []byte) {
	const stringBytes = 16 // what even an empty cell takes
	row, size := layout.Row{Line: line, AfterGap: line > s.last+1}, 0
	for _, cell := range cells {
		row.Cells = append(row.Cells, string(cell.In(text)))
		size += cell.Size()
	}
	if size > 0 {
		s.sample.Add(row)
		s.last = line
		s.size += size + stringBytes*len(cells)
	}
}

// Full reports whether it needs no more rows.
func (s *Sampler) Full() bool {
	return s.sample.Full() || len(s.sample.Rows) >= maxSampleRows || s.size >= maxSampleBytes
}

// Sample returns the rows, given whether they are all that the sheet has.
func (s *Sampler) Sample(whole bool) layout.Sample {
	s.sample.Sheet, s.sample.Whole = true, whole
	return s.sample
}

// Reading is one pass over the rows of a sheet.
type Reading struct {
	table *layout.Table
	log   *engine.Log
	queue engine.Sequencer

	// These belong to the block whose turn it is.
	passed int // the last line so far
	tops   []top
}

// NewReading starts a pass over the sheet that holds a table.
func NewReading(table *layout.Table, log *engine.Log) *Reading {
	return &Reading{table: table, log: log, passed: table.Start - 1, tops: make([]top, len(table.Names))}
}

// Block returns the next block of the sheet. On any core, read adds its rows.
func (r *Reading) Block(merged Merged, read func(*Rows) error) layout.Block {
	turn := r.queue.Join()
	return func(pass func(*layout.Batch, bool) error) error {
		width := len(r.table.Names)
		rows := &Rows{
			Out: engine.NewBuilder(width), reading: r, merged: merged, pass: pass, row: make([]engine.Cell, width),
			wait: turn.Wait, leave: sync.OnceFunc(turn.Leave),
		}
		defer rows.Out.Release()
		defer rows.leave()
		err := read(rows)
		return cmp.Or(rows.flush(err == nil), err)
	}
}

// Rows makes batches of the rows of one block.
type Rows struct {
	// Out holds the text of the cells that are added.
	Out *engine.Builder

	reading     *Reading
	merged      Merged
	pass        func(*layout.Batch, bool) error
	wait, leave func()
	row         []engine.Cell
	flaws       []layout.Flaw
	last        int // the last line in Out
}

// Add adds a row, with its cells from the sheet's first column to its last value. Rows that are left out, or have no cells,
// are blank rows if a value follows them. At the sheet's end they are nothing but formatting.
func (r *Rows) Add(line int, cells []engine.Cell) error {
	const shortGap = 16 // a longer one is passed on in batches of its own
	table := r.reading.table
	if line < table.Range.First {
		r.wait()
		r.reading.passOver(line, cells, r.Out.Data)
	}
	if line < table.Start || len(cells) == 0 {
		return nil
	}
	if r.Out.Rows() > 0 && line > r.last+shortGap {
		if err := r.flush(false); err != nil {
			return err
		}
	}
	clear(r.row)
	for blank := r.last + 1; blank < line && r.Out.Rows() > 0; blank++ {
		r.Out.AddRow(r.row, table.Origin.At(blank))
	}
	r.place(line, cells)
	r.last = line
	if !r.Out.Full() {
		return nil
	}
	defer r.Out.Reset()
	return r.flush(false)
}

// place adds the cells that are in the table's columns. One with text beside those makes a flaw.
func (r *Rows) place(line int, cells []engine.Cell) {
	table, stray := r.reading.table, -1
	for column, cell := range cells {
		if at := column - table.Left; at >= 0 && at < len(r.row) {
			r.row[at] = cell
		} else if cell.Size() > 0 && stray < 0 && table.Range.Holds(column, line) {
			stray = column
		}
	}
	if stray >= 0 {
		whole := make([]engine.Vector, len(cells))
		for i := range whole {
			whole[i] = engine.Vector{Data: r.Out.Data, Cells: cells[i : i+1]}
		}
		reason := fmt.Sprintf("cell %s%d is outside the header's columns, %s to %s",
			layout.ColumnName(stray), line, layout.ColumnName(table.Left), layout.ColumnName(table.Left+len(r.row)-1))
		r.flaws = append(r.flaws, layout.Flaw{Row: r.Out.Rows(), Reason: reason, Text: []byte(engine.RowText(whole, 0))})
	}
	r.Out.AddRow(r.row, table.Origin.At(line))
}

// flush passes the rows on, after the blank ones above them. It keeps the text, which may have that of a row still to be added.
func (r *Rows) flush(last bool) error {
	r.wait()
	if r.Out.Rows() > 0 {
		if err := r.passBlanks(int(r.Out.Batch().Positions[0].Line())); err != nil {
			return err
		}
		r.reading.passed = r.last
		first, count, err := r.reading.repeat(r.Out, r.merged)
		if err != nil {
			return err
		}
		r.reading.log.Add(first, diag.Countf(count, "merged cell", "filled %s with the text above"))
	}
	if last {
		r.leave()
	}
	err := r.pass(&layout.Batch{Batch: *r.Out.Batch(), Flaws: r.flaws}, last)
	text := r.Out.Data
	r.Out.Reset()
	r.Out.Data, r.flaws = text, nil
	return err
}

// passBlanks passes on blank rows up to a line.
func (r *Rows) passBlanks(end int) error {
	if r.reading.passed+1 >= end {
		return nil
	}
	blanks, row := engine.NewBuilder(len(r.row)), make([]engine.Cell, len(r.row))
	defer blanks.Release()
	for line := r.reading.passed + 1; line < end; line++ {
		blanks.AddRow(row, r.reading.table.Origin.At(line))
		if blanks.Full() || line == end-1 {
			if err := r.pass(&layout.Batch{Batch: *blanks.Batch()}, false); err != nil {
				return err
			}
			blanks.Reset()
		}
	}
	return nil
}
