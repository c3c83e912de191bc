package layout

import (
	"fmt"
	"regexp"
	"slices"

	"decant/engine/diag"
)

// totals is what a sieve remembers of the totals that it has met.
type totals struct {
	dropped int
	// names counts the rows that were labelled Total, did not add up and had data below. Total is then one of the names.
	names int
	// gap says that the next row of data starts a section.
	gap bool
	// justAbove is the total that no data has followed yet, and first one that no data came before.
	justAbove, first *entry
}

// needSums makes sure of the sums, and reports whether the pass goes on.
func (s *sieve) needSums() bool {
	switch {
	case s.failure != nil:
	case s.scouting:
		s.failure = errCaughtUp
	case s.sums == nil:
		s.sums, s.failure = s.catchUp()
	}
	return s.failure == nil
}

func (s *sieve) hasNumbers(e entry) bool {
	for i, column := range s.profile.columns {
		if _, _, ok := column.read([]byte(e.Cells[i])); ok && column.summed && i != e.labelAt {
			return true
		}
	}
	return false
}

// lacksLabels reports whether a row leaves empty a column of words or dates that every row of data fills.
func (s *sieve) lacksLabels(e entry) bool {
	for i, column := range s.profile.columns {
		if column.always && (!column.summed || i == 0) && e.cell(i) == "" {
			return true
		}
	}
	return false
}

// fitsReport reports whether more than its numbers speaks for a total: others came before it, or it names the rows above.
func (s *sieve) fitsReport(e entry) bool { return s.totals.dropped > 0 || s.sums.namesSection(e) }

// siftTotal leaves out a labelled row whose numbers are sums of the rows above it, and holds any other.
func (s *sieve) siftTotal(e entry) {
	column, label := e.labelAt, e.label
	if s.endsBreakdown(e) {
		return
	}
	if slices.ContainsFunc(s.held, func(held entry) bool { return held.role != note && held.role != blank }) {
		s.release()
	}
	if !s.needSums() {
		return
	}
	isSure := label == surely || s.lacksLabels(e)
	fitsReport := s.fitsReport(e)
	for from := len(s.sums.marks) - 1; from >= 0 && (isSure || s.totals.names < 2); from-- {
		found := s.sums.compare(e, s.sums.marks[from])
		if found.rows == 0 || found.equal == 0 {
			continue
		}
		mostEqual := 2*found.equal > found.numbers
		proven := mostEqual && fitsReport
		switch label { // companies and products have such words in their names, so there small numbers prove nothing
		case leading:
			proven = proven || found.rows > 1 && (isSure || found.telling && mostEqual)
		case trailing:
			proven = proven || isSure || found.telling
		default:
			proven = proven || isSure || found.telling || mostEqual && (found.rows > 1 || found.equal > 1)
		}
		e.addsUp = e.addsUp || mostEqual && label < plainly
		if proven {
			s.sums.markTotal(from)
			s.dropTotal(e, diag.Quote(e.cell(column))+", whose numbers are the sums of rows above")
			return
		}
	}
	s.hold(e, unproven)
}

func (s *sieve) dropTotal(e entry, what string) {
	const told = 3
	s.detach(&e)
	s.trace.mark(Total, e)
	s.totals.dropped++
	s.totals.justAbove = &e
	note := diag.Countf(1, "more total", "left out %s")
	if s.totals.dropped <= told {
		note = diag.Countf(1, "total", "left out %s on line %d, %s", e.Line, what) // several sheets may have it there
	}
	if s.totals.dropped == 1 && !s.SkipTotals {
		note = note.Hintf("totals: keep reads such rows as data")
	}
	s.log.Add(e.at, note)
}

// settleUnproven keeps a labelled row that is not proven to be a total, unless the recipe skips those.
// If it looks like a total all the same, adding rows up has to wait until the recipe says which it is.
func (s *sieve) settleUnproven(e entry, last bool) {
	column, label := e.labelAt, e.label
	text := diag.Quote(e.cell(column))
	if s.Continued && (label > leading || last || s.lacksLabels(e)) && !s.SkipTotals {
		s.failure = s.log.Place(e.at).Errorf("the row labelled %s may be a total of rows that were taken earlier", text).
			Hintf("add totals: skip to the source to leave such rows out, or totals: keep if they are data")
		return
	}
	if s.sums.rows == 0 && !s.SkipTotals {
		s.keep(e)
		s.detach(&e)
		s.totals.first = &e
		return
	}
	near, rounded := false, false
	for _, mark := range s.sums.marks {
		if found := s.sums.compare(e, mark); found.rows > 1 {
			near, rounded = near || found.near+found.equal > 0, rounded || found.rounded > 0
		}
	}
	isName := s.totals.names >= 2
	doubtful := label == surely || e.addsUp || s.lacksLabels(e) && !isName && (label > leading || near) || last && !isName && (label == plainly || near) ||
		label == plainly && s.totals.dropped >= 2 || rounded && s.fitsReport(e)
	switch {
	case s.SkipTotals && (doubtful || label == plainly):
		s.dropTotal(e, text)
		s.totals.gap = true
		return
	case doubtful:
		s.trace.mark(Doubtful, e)
		hint := "add totals: skip to the source to leave such rows out, or totals: keep if they are data"
		if s.totals.names > 0 && last { // skip would take the other rows of that name too
			hint = fmt.Sprintf("add footer: %d to the source to leave it out, or totals: keep if it is data", s.lastLine-e.Line+1)
		}
		doubt := "the rows above do not add up to it"
		if e.addsUp {
			doubt = "the rows above may add up to it by chance"
		}
		s.log.Add(e.at, diag.Countf(1, "row", "%s labelled %s may be a total, but %s", text, doubt).AsUnsettled().Hintf("%s", hint))
	case label == plainly:
		s.totals.names++
	}
	s.keep(e)
	s.totals.gap = doubtful
}

// checkFirstTotal tells of a total that stands above its rows, which has been passed on by the time that it can be checked.
func (s *sieve) checkFirstTotal() {
	first := s.totals.first
	if first == nil || s.failure != nil {
		return
	}
	column, label := first.labelAt, first.label
	own := checkpoint{rows: 1, values: make([]float64, len(first.Cells))}
	for i, profile := range s.profile.columns {
		own.values[i], _, _ = profile.read([]byte(first.Cells[i]))
	}
	if found := s.sums.compare(*first, own); label == surely || found.rows > 1 && 2*found.equal > found.numbers {
		s.trace.mark(Doubtful, *first)
		s.log.Add(first.at, diag.Notef("the row labelled %s may be the total of those below it", diag.Quote(first.cell(column))).
			AsUnsettled().Hintf("add totals: skip to the source to leave it out, or totals: keep if it is data"))
	}
}

// isBare reports whether a row has nothing but numbers where others start with a label, as a sum below a column has.
func (s *sieve) isBare(e entry) bool {
	if s.KeepTotals || e.cell(0) != "" || !s.profile.columns[0].always || e.flaw.Reason != "" || e.lead() < 0 {
		return false
	}
	for i, column := range s.profile.columns {
		if _, _, ok := column.read([]byte(e.Cells[i])); e.cell(i) != "" && (!ok || !column.summed) {
			return false
		}
	}
	return true
}

// isBareTotal leaves out a last row with no label if all its numbers are the sums of their columns.
func (s *sieve) isBareTotal(e entry) bool {
	if !s.needSums() {
		return false
	}
	found := s.sums.compare(e, s.sums.marks[0])
	if found.rows < 2 || found.equal == 0 || found.equal < found.numbers || !found.telling && found.equal < 2 {
		return false
	}
	s.dropTotal(e, "whose numbers are the sums of the rows above")
	return true
}

var ofWhich = regexp.MustCompile(`(?i)^(?:of which|其中|davon|dont)[:：]?$`)

func (s *sieve) startsBreakdown(e entry) bool {
	return s.totals.justAbove != nil && e.Filled() == 1 && ofWhich.MatchString(e.cell(e.lead()))
}

// endsBreakdown leaves out the rows under "Of which" if a row closes them that repeats the total above them.
func (s *sieve) endsBreakdown(e entry) bool {
	start := slices.IndexFunc(s.held, func(held entry) bool { return held.role == breakdown })
	if start < 0 || s.totals.justAbove == nil || !sameCells(e.Row, s.totals.justAbove.Row) {
		return false
	}
	s.log.Add(s.held[start].at, diag.Notef("left out lines %d-%d, which break the total above down again", s.held[start].Line, e.Line).
		Hintf("totals: keep reads them as data"))
	s.trace.mark(Total, append(s.held[start:], e)...)
	s.held = s.held[:start]
	return true
}
