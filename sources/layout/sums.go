package layout

import (
	"math"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// sums adds up the columns of a table's data. They are only evidence, so floats will do.
type sums struct {
	profile
	checkpoint
	// latest holds the numbers of the last row.
	latest []float64
	// opening and closing hold the cells that are not summed of the first and the last row since the latest mark.
	opening, closing []string
	// headed says that the first of those rows has no numbers, like a heading.
	headed bool
	// marks is where a total's rows may start: the table's start, and then ever lower levels.
	marks []checkpoint
}

// checkpoint is the sums of the rows above some place.
type checkpoint struct {
	rows   int64
	values []float64
	// level is 0 for a gap, 1 for a total of rows, 2 for one of such totals, and so on.
	level int
}

func newSums(p profile) *sums {
	s := &sums{profile: p, latest: make([]float64, len(p.columns))}
	s.opening, s.closing = make([]string, len(p.columns)), make([]string, len(p.columns))
	s.values = make([]float64, len(p.columns))
	s.mark(math.MaxInt)
	return s
}

func (s *sums) mark(level int) {
	s.marks = slices.DeleteFunc(s.marks, func(mark checkpoint) bool { return mark.level <= level })
	s.marks = append(s.marks, checkpoint{rows: s.rows, values: slices.Clone(s.values), level: level})
}

// markTotal records a total whose rows start at a mark.
func (s *sums) markTotal(from int) {
	level := 1
	if from+1 < len(s.marks) {
		level = s.marks[from+1].level + 1
	}
	s.mark(level)
}

func (s *sums) add(cellsOf func(column int) engine.Vector, from, to int) {
	if s.sectionRows() == 0 {
		s.copyWords(s.opening, cellsOf, from)
		s.headed = s.lacksNumbers(cellsOf, from)
	}
	s.copyWords(s.closing, cellsOf, to-1)
	s.rows += int64(to - from)
	for i, column := range s.columns {
		if !column.summed {
			continue
		}
		vector, short := cellsOf(i), cells.ReadsShort(column.typ)
		var units float64
		for _, cell := range vector.Cells[from:to] {
			if short {
				if value, ok := cells.Short(vector.Data, cell, column.typ.Scale); ok {
					units += float64(value)
					continue
				}
			}
			if cell.Size() > 0 {
				value, _, _ := column.read(cell.In(vector.Data))
				s.values[i] += value
			}
		}
		s.values[i] += units / math.Pow10(column.typ.Scale)
		s.latest[i], _, _ = column.read(vector.Bytes(to - 1))
	}
}

// copyWords copies a row's cells that are not summed, of the columns in which a label may stand.
func (s *sums) copyWords(into []string, cellsOf func(column int) engine.Vector, row int) {
	for i, column := range s.columns[:min(s.labelColumns, len(s.columns))] {
		if !column.summed {
			vector := cellsOf(i)
			into[i] = string(cells.Trim(vector.Bytes(row)))
		}
	}
}

func (s *sums) lacksNumbers(cellsOf func(column int) engine.Vector, row int) bool {
	for i, column := range s.columns {
		if column.summed && cellsOf(i).Cells[row].Size() > 0 {
			return false
		}
	}
	return true
}

// sectionRows returns the number of rows since the latest mark.
func (s *sums) sectionRows() int64 { return s.rows - s.marks[len(s.marks)-1].rows }

// namesSection reports whether a label repeats the heading of the rows above it, or the name that several of them have,
// as "Total for North" repeats North. One row would not do, since Colgate Total may follow Colgate.
func (s *sums) namesSection(e entry) bool {
	label, name := e.cell(e.labelAt), s.opening[e.labelAt]
	return s.sectionRows() > 1 && (s.headed || name == s.closing[e.labelAt]) && name != "" && name != label &&
		(strings.HasPrefix(label, name) || strings.HasSuffix(strings.TrimRight(label, ":：)"), name)) && !s.hasOwnKey(e)
}

// hasOwnKey reports whether a row has an id, a date or a name beside its label that the row above lacks, as a record does.
func (s *sums) hasOwnKey(e entry) bool {
	for i, column := range s.columns[:min(s.labelColumns, len(s.columns))] {
		value, _, _ := column.read([]byte(e.Cells[i]))
		differs := !column.summed && e.cell(i) != s.closing[i] || column.summed && i < e.labelAt && value != s.latest[i]
		if differs && column.always && i != e.labelAt && e.cell(i) != "" {
			return true
		}
	}
	return false
}

// read returns a cell's number or seconds, and the size of its last digit.
func (c columnProfile) read(cell []byte) (value, unit float64, ok bool) {
	text := cells.Trim(cell)
	if c.typ.Kind == rel.Duration {
		reader := cells.NewReader(c.typ, nil)
		span, ok := reader.Duration(text)
		return span.Seconds(), 1, ok
	}
	number, ok := parseAmount(text, cells.DecimalMark(c.typ.Spelling))
	if !ok && len(text) > 0 {
		number, ok = parseAmount(text, '.'+','-cells.DecimalMark(c.typ.Spelling))
	}
	if !ok {
		return 0, 0, false
	}
	return number.Float(), math.Pow10(-number.Scale), true
}

// evidence is how a row's numbers compare with the sums of some rows.
type evidence struct {
	rows int64
	// numbers leaves out zeros, and those that repeat the row above, as a year does.
	numbers, equal, near int
	// rounded counts the near ones that rounding each row would explain.
	rounded int
	// telling says that an equal one has too many digits to be so by chance, and is no copy of the row above.
	telling bool
}

// compare sets a row's numbers against the sums since a checkpoint. One before its label that is no sum is a code or a row's number.
func (s *sums) compare(row entry, since checkpoint) evidence {
	found := evidence{rows: s.rows - since.rows}
	for i, column := range s.columns {
		value, unit, ok := column.read([]byte(row.Cells[i]))
		if !column.summed || !ok || value == 0 {
			continue
		}
		sum := s.values[i] - since.values[i]
		slack := math.Abs(s.values[i]) / 1e12
		if unit < 1 && math.Abs(value) >= 1000*unit { // each row's decimals may have been rounded for display
			slack += unit * math.Ceil(math.Sqrt(float64(found.rows))/2)
		}
		switch off := math.Abs(value - sum); {
		case off <= slack:
			found.equal++
			found.telling = found.telling || math.Abs(value) >= 100*unit && value != s.latest[i]
		case i < row.labelAt:
			continue
		case off <= math.Abs(sum)/10:
			found.near++
			if off <= slack+unit*float64(found.rows)/2 {
				found.rounded++
			}
		case value == s.latest[i]:
			continue
		}
		found.numbers++
	}
	return found
}
