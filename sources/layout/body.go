package layout

// body is what the rows from some row on are like.
type body struct {
	rows          int
	values, words []int // how many cells of each column are such
	cells         int   // the commonest length of a row
	reach         int
	spaced        bool // cells start with spaces, so that is no sign of prose
}

// bodyFrom describes the rows from an index on, up to a gap that has names below it.
func (f *finder) bodyFrom(first int) (b body) {
	lengths, prose := map[int]int{}, 0
	for at := first; at < len(f.rows) && b.rows < lookBelow; at++ {
		row := f.rows[at]
		if at > first && row.AfterGap && f.hasValues(at-1) && !f.hasValues(at) {
			break
		}
		if at > first && row.Filled() == 1 && b.reach > 1 { // a heading or a note
			continue
		}
		for len(b.values) < len(row.Cells) {
			b.values, b.words = append(b.values, 0), append(b.words, 0)
		}
		for column, class := range f.classesOf(at) {
			if class.isValue() {
				b.values[column]++
			} else if class == word {
				b.words[column]++
			}
		}
		if row.isProse() {
			prose++
		}
		b.rows, b.reach = b.rows+1, max(b.reach, row.Reach())
		lengths[len(row.Cells)]++
		if lengths[len(row.Cells)] > lengths[b.cells] {
			b.cells = len(row.Cells)
		}
	}
	b.spaced = 2*prose > b.rows
	return b
}

func (b body) holdsValues(column int) bool {
	return column < len(b.values) && b.values[column] > 0 && b.values[column] >= b.words[column]
}

func (b body) holdsWords(column int) bool {
	return column < len(b.words) && b.words[column] > b.values[column]
}

func (b body) isFilled(column int) bool {
	return column < len(b.values) && b.values[column]+b.words[column] == b.rows && b.rows > 0
}

// contrast counts a row's cells that are words above values, and those that are values above values.
func (f *finder) contrast(row int, below body) (names, values int) {
	for column, class := range f.classesOf(row) {
		switch {
		case !below.holdsValues(column):
		case class == word:
			names++
		case class.isValue():
			values++
		}
	}
	return names, values
}
