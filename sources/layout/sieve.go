package layout

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
	"sync/atomic"
	"unsafe"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/content"
)

// maxHeld is the most rows that wait for a later one to tell whether they are data.
const maxHeld = 1000

// sieve tells the data of one pass from what else stands in and below a table. It sees the batches one at a time, in order.
type sieve struct {
	*Table
	log    *engine.Log
	screen *screen
	trace  *Trace // usually nil

	// sums is nil until a total needs it, if catchUp can then make it.
	sums     *sums
	catchUp  func() (*sums, error)
	scouting bool

	// delayed is the rows that are within the footer's lines of the latest. held is the rows that are notes unless data follows.
	delayed, held []entry
	afterGap      bool
	lastLine      int // of the rows taken that are not blank
	totals        totals
	failure       error
	pastRange     atomic.Bool

	// These are about the batch that is being sifted.
	batch *Batch
	out   *sifted
}

// entry is a row that has needed a closer look.
type entry struct {
	Row
	at engine.Position
	// index is its place in the batch that is being sifted. A row of an earlier one has cells of its own instead.
	index int
	own   []engine.Cell
	flaw  Flaw
	role  role
	// label says whether it is called a total, and labelAt its column.
	label   label
	labelAt int
	// addsUp says that its numbers are sums of the rows above, which may be chance.
	addsUp bool
}

// role is what a held row is taken for.
type role uint8

const (
	note role = iota
	// unproven is a row that is labelled as a total and not proven to be one, and bare one that has nothing but numbers.
	unproven
	bare
	// breakdown is a row under "Of which", which the total above has counted already.
	breakdown
	// blank is an empty row that the recipe keeps.
	blank
)

// sifted is the data of one batch.
type sifted struct {
	odd []int32
	// earlier holds the rows of earlier batches that have turned out to be data, and kept the indexes of this one's.
	earlier *engine.Builder
	kept    []int32
	batch   engine.Batch
	// cells and positions are the memory of a batch that leaves rows out.
	cells     [][]engine.Cell
	positions []engine.Position
}

func (o *sifted) emit(rows *Batch, uses []rel.Use, emit engine.Emit) error {
	if earlier := o.earlier; earlier != nil {
		o.earlier = nil
		if err := earlier.Morsel()(emit); err != nil {
			return err
		}
	}
	if len(o.kept) == 0 {
		return nil
	}
	o.cells = engine.Resize(o.cells, len(rows.Columns))
	o.batch = engine.Batch{
		Rows: len(o.kept), Positions: keptOf(rows.Positions, o.kept, &o.positions), Columns: engine.Resize(o.batch.Columns, len(rows.Columns)),
	}
	clear(o.batch.Columns)
	for i, use := range uses {
		if use != 0 {
			column := rows.column(i)
			o.batch.Columns[i] = engine.Vector{Data: column.Data, Cells: keptOf(column.Cells, o.kept, &o.cells[i])}
		}
	}
	return emit(&o.batch)
}

// keptOf returns some rows of all, which are copied to spare unless they are its first.
func keptOf[T any](all []T, kept []int32, spare *[]T) []T {
	if int(kept[len(kept)-1]) == len(kept)-1 {
		return all[:len(kept)]
	}
	*spare = engine.Gather(*spare, all, kept)
	return *spare
}

func newSieve(t *Table, log *engine.Log) *sieve {
	return &sieve{Table: t, log: log, screen: newScreen(t), sums: newSums(t.profile)}
}

// sift finds the data in a batch, of which out.odd lists the rows that need a closer look.
func (s *sieve) sift(rows *Batch, out *sifted, final bool) error {
	s.batch, s.out, out.kept = rows, out, out.kept[:0]
	if s.failure != nil || s.pastRange.Load() {
		return s.failure
	}
	s.trace.reach(rows)
	end := rows.Rows
	if s.Range.Last > 0 {
		end, _ = slices.BinarySearch(rows.Positions, s.Origin.At(s.Range.Last+1))
		final = final || end < rows.Rows
		s.pastRange.Store(end < rows.Rows)
	}
	from := 0
	for _, row := range out.odd {
		if int(row) < end && s.failure == nil {
			s.run(from, int(row))
			s.take(int(row))
			from = int(row) + 1
		}
	}
	s.run(from, end)
	if final && s.failure == nil {
		s.finish()
	}
	for _, entries := range [][]entry{s.held, s.delayed} {
		for i := range entries {
			s.detach(&entries[i])
		}
	}
	return s.failure
}

// run takes some rows that the screen has passed. Only those at its ends can be notes.
func (s *sieve) run(from, to int) {
	for from < to && (len(s.held) > 0 || s.afterGap || s.totals.justAbove != nil || len(s.delayed) > 0 && to-from <= s.Footer) && s.failure == nil {
		s.take(from)
		from++
	}
	tail := max(to-s.Footer, from)
	for tail > from && to-tail < maxHeld && s.mayEnd(s.entryAt(tail-1)) {
		tail--
	}
	if tail > from && s.failure == nil {
		s.undelay(len(s.delayed))
		s.release()
		s.keepRun(from, tail)
	}
	for row := tail; row < to && s.failure == nil; row++ {
		s.take(row)
	}
}

// entryAt returns a row of the batch. Its cells are views, until it is detached.
func (s *sieve) entryAt(index int) entry {
	e := entry{at: s.batch.Positions[index], index: index}
	e.Line, e.Cells = int(e.at.Line()), make([]string, len(s.Names))
	for i := range e.Cells {
		text := s.batch.text(i, index)
		e.Cells[i] = unsafe.String(unsafe.SliceData(text), len(text))
	}
	if at, found := slices.BinarySearchFunc(s.batch.Flaws, index, func(flaw Flaw, row int) int { return flaw.Row - row }); found {
		e.flaw = s.batch.Flaws[at]
	}
	return e
}

// detach copies what an entry has of the batch, whose memory is about to be used again.
func (s *sieve) detach(e *entry) {
	if e.own != nil {
		return
	}
	for i := range e.Cells {
		e.Cells[i] = strings.Clone(e.Cells[i])
		e.own = append(e.own, s.batch.Columns[i].Cells[e.index])
	}
	e.flaw.Text = bytes.Clone(e.flaw.Text)
}

func (s *sieve) take(index int) {
	e := s.entryAt(index)
	if e.lead() < 0 && e.flaw.Reason == "" && (!s.KeepBlank || e.flaw.Short) {
		s.afterGap = true
		s.noteBlank(e)
		return
	}
	e.AfterGap, s.afterGap, s.lastLine = s.afterGap, false, e.Line
	s.delayed = append(s.delayed, e)
	settled := slices.IndexFunc(s.delayed, func(other entry) bool { return other.Line > e.Line-s.Footer })
	s.undelay(cmp.Or(settled+1, len(s.delayed)+1) - 1)
}

func (s *sieve) noteBlank(e entry) {
	s.trace.mark(Blank, e)
	if e.flaw.Short {
		s.log.Add(e.at, diag.Countf(1, "blank line", "skipped %s"))
		return
	}
	s.log.Add(e.at, diag.Countf(1, "blank row", "skipped %s").Hintf("blank_rows: keep reads such rows as nulls"))
}

// undelay sifts the first rows that were delayed, which are now known to be above the footer.
func (s *sieve) undelay(count int) {
	for _, e := range s.delayed[:count] {
		if s.failure == nil {
			s.siftRow(e)
		}
	}
	s.delayed = slices.Delete(s.delayed, 0, count)
}

// siftRow keeps a row, leaves it out, or holds it until a later one tells.
func (s *sieve) siftRow(e entry) {
	e.labelAt, e.label = labelOf(e.Row, s.profile.labelColumns)
	switch {
	case e.lead() < 0 && e.flaw.Reason == "":
		s.hold(e, blank)
	case !s.KeepBlank && s.isHeaderAgain(e):
		s.dropNotes("between pages")
		s.release()
		s.totals.gap = true
		s.trace.mark(Header, e)
		s.log.Add(e.at, diag.Countf(1, "line", "left out %s with the header again"))
	case !s.KeepBlank && e.isRule() && !s.isRuleData(e):
		s.totals.gap, s.afterGap = true, true
		s.trace.mark(Rule, e)
		s.log.Add(e.at, diag.Countf(1, "line", "left out %s of dashes"))
	case e.label != unlabelled && !s.KeepTotals && e.flaw.Reason == "" && s.hasNumbers(e):
		s.siftTotal(e)
	case s.startsBreakdown(e), len(s.held) > 0 && s.held[len(s.held)-1].role == breakdown:
		s.hold(e, breakdown)
	case !s.KeepNotes && s.isNote(e):
		s.hold(e, note)
	default:
		s.release()
		if s.isBare(e) {
			s.hold(e, bare)
		} else {
			s.keep(e)
		}
	}
}

func (s *sieve) isHeaderAgain(e entry) bool {
	e.Cells = slices.Concat([]string{strings.Trim(e.Cells[0], content.BOM+`"`)}, e.Cells[1:])
	mayBeData := len(s.Names) == 1 && !s.profile.columns[0].values
	return !mayBeData && slices.ContainsFunc(s.header, func(row Row) bool { return sameCells(row, e.Row) })
}

// isRuleData reports whether dashes stand for missing values, as they may in a table's only column.
func (s *sieve) isRuleData(e entry) bool {
	return len(s.Names) == 1 && len(e.cell(0)) < len("----") && e.Line != s.Start
}

func (s *sieve) hold(e entry, role role) {
	if len(s.held) == maxHeld {
		s.release()
	}
	e.role = role
	s.held = append(s.held, e)
}

// release keeps the held rows, since data follows them.
func (s *sieve) release() {
	held := s.held
	s.held = s.held[:0]
	for _, e := range held {
		if e.role == unproven {
			s.settleUnproven(e, false)
		} else {
			s.keep(e)
		}
	}
}

// dropNotes leaves out the held rows that are taken for notes.
func (s *sieve) dropNotes(where string) {
	s.held = slices.DeleteFunc(s.held, func(e entry) bool {
		if e.role == note {
			s.trace.mark(Note, e)
			s.log.Add(e.at, diag.Countf(1, "line", "left out %s of notes %s", where).Hintf("footer: 0 reads them as rows"))
		}
		return e.role == note
	})
}

// finish settles the rows that end the table.
func (s *sieve) finish() {
	if len(s.delayed) > 0 {
		s.trace.mark(Note, s.delayed...)
		s.log.Add(s.delayed[0].at, diag.Countf(len(s.delayed), "line", "left out %s as the footer"))
	}
	s.dropNotes("below the table")
	for _, e := range s.held {
		switch {
		case e.role == unproven:
			s.settleUnproven(e, true)
		case e.role != bare || !s.isBareTotal(e):
			s.keep(e)
		}
	}
	s.held, s.delayed = nil, nil
	s.checkFirstTotal()
}

// keep passes a row on as data, unless it is a bad row.
func (s *sieve) keep(e entry) {
	switch {
	case s.failure != nil:
		return
	case e.flaw.Reason != "" && !s.Reject:
		s.failure = s.log.Place(e.at).Errorf("%s", e.flaw.Reason).Hintf("on_bad_row: reject leaves such rows out")
		return
	case e.flaw.Reason != "":
		s.trace.mark(Bad, e)
		if !s.scouting {
			s.failure = s.log.Reject(e.at, e.flaw.Reason, string(e.flaw.Text))
		}
		return
	case e.flaw.Short && s.Range.Right == 0: // a range may be wider than its rows
		s.log.Add(e.at, diag.Countf(1, "short row", "padded %s with nulls").AsWarning())
	}
	s.totals.gap = s.totals.gap || e.AfterGap
	if e.own == nil {
		s.keepRun(e.index, e.index+1)
		return
	}
	if s.out.earlier == nil {
		s.out.earlier = engine.NewBuilder(len(s.Names))
	}
	for i, cell := range e.own {
		e.own[i] = s.out.earlier.AddString(e.Cells[i], cell.Form())
	}
	s.out.earlier.AddRow(e.own, e.at)
	rows := s.out.earlier.Batch()
	s.count(func(i int) engine.Vector { return rows.Columns[i] }, rows.Rows-1, rows.Rows)
}

func (s *sieve) keepRun(from, to int) {
	kept := slices.Grow(s.out.kept, to-from)[:len(s.out.kept)+to-from]
	added := kept[len(s.out.kept):]
	for i := range added {
		added[i] = int32(from + i)
	}
	s.out.kept = kept
	s.count(s.batch.column, from, to)
}

// count adds some rows of data to the sums, if those are kept.
func (s *sieve) count(column func(int) engine.Vector, from, to int) {
	if s.sums != nil && !s.KeepTotals {
		if s.totals.gap {
			s.sums.mark(0)
		}
		s.sums.add(column, from, to)
	}
	s.totals.gap, s.totals.justAbove = false, nil
}
