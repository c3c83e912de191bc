package layout

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxHeaderRows is the most rows that are found to make up a header.
const maxHeaderRows = 5

// span is the indexes of a header's rows. Data starts at end, and with no header, top is that too.
type span struct{ top, end int }

// finder looks for a header among sampled rows, none of which is blank or a rule.
type finder struct {
	rows    []Row
	classes [][]class // of each row, once asked for
	sheet   bool
}

func newFinder(rows []Row, sheet bool) *finder {
	return &finder{rows: rows, classes: make([][]class, len(rows)), sheet: sheet}
}

func (f *finder) classesOf(row int) []class {
	if f.classes[row] == nil {
		for _, cell := range f.rows[row].Cells {
			f.classes[row] = append(f.classes[row], classOf(cell))
		}
	}
	return f.classes[row]
}

func (f *finder) class(row, column int) class {
	if classes := f.classesOf(row); column < len(classes) {
		return classes[column]
	}
	return empty
}

func (f *finder) hasValues(row int) bool { return slices.ContainsFunc(f.classesOf(row), class.isValue) }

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

// find returns where the header is.
func (f *finder) find() span {
	var found *span
	for last := 0; last < len(f.rows)-1; last++ {
		if !f.hasValues(last+1) || !f.namesColumns(last) || f.namesColumns(last+1) && f.isSeries(last+1) {
			continue
		}
		below := f.bodyFrom(last + 1)
		header := span{f.top(last, below), last + 1}
		if !f.onlyTitlesAbove(header, below) {
			continue
		}
		found = &header
		if f.isTable(header, below) {
			break
		}
	}
	if found != nil && f.isTable(*found, f.bodyFrom(found.end)) {
		return *found
	}
	first := f.firstWideRow()
	switch {
	case found != nil && found.end > first:
		return *found
	case f.readsLikeData(first):
		return span{first, first}
	}
	return span{first, first + 1}
}

// namesColumns reports whether a row may be a header's last: it stands out from values below it.
func (f *finder) namesColumns(row int) bool {
	if row+1 >= len(f.rows) {
		return false
	}
	if f.hasValues(row) {
		return f.isSeries(row)
	}
	below := f.bodyFrom(row + 1)
	names, _ := f.contrast(row, below)
	return names > 0 && (f.rows[row].Filled() > 1 || f.rows[row].lead() > 0 || f.rows[row+1].Reach() == 1 && below.reach == 1)
}

// isSeries reports whether a row's values are years, dates or steps such as 1, 2, 3, unlike those of the next row.
func (f *finder) isSeries(row int) bool {
	var columns []int
	for column, class := range f.classesOf(row) {
		if class.isValue() {
			columns = append(columns, column)
		}
	}
	if len(columns) == 0 {
		return false
	}
	all := func(row int, want class) bool {
		return !slices.ContainsFunc(columns, func(column int) bool { return f.class(row, column) != want })
	}
	switch own := f.class(row, columns[0]); {
	case own == year && all(row, own):
		return (len(columns) > 1 || columns[0] > 0) && (f.differsBelow(row, columns) || f.areYearsAboveNumbers(row, columns))
	case own == date && len(columns) > 1 && all(row, own):
		return f.differsBelow(row, columns)
	case (own == date || own == other) && all(row, own):
		return columns[len(columns)-1] > 0 && row+1 < len(f.rows) && all(row+1, numeric) && f.differsBelow(row, columns)
	case own == numeric:
		start, step, ok := f.progression(row, columns)
		_, _, again := f.progression(row+1, columns)
		startsAlike := row+1 < len(f.rows) && f.rows[row+1].cell(columns[0]) == f.rows[row].cell(columns[0])
		return ok && !startsAlike && (!again || step == 1 && start <= 1) || f.risesAboveFractions(row, columns)
	}
	return false
}

// lookBelow is how many rows show what stands below another.
const lookBelow = 40

// differsBelow reports whether the next rows that have text in some columns have another kind there than a row has.
func (f *finder) differsBelow(row int, columns []int) bool {
	own, compared := f.class(row, columns[0]), 0
	for at := row + 1; at < min(row+lookBelow, len(f.rows)) && compared < 3; at++ {
		isFilled := func(column int) bool { return f.class(at, column) != empty }
		differs := func(column int) bool {
			mayBeYear := own == year && len(columns) == 1 && len(f.rows[at].cell(column)) == len("2025")
			return isFilled(column) && f.class(at, column) != own && !mayBeYear
		}
		if slices.ContainsFunc(columns, differs) {
			compared++
		} else if slices.ContainsFunc(columns, isFilled) {
			return false
		}
	}
	return true
}

// areYearsAboveNumbers reports whether a row has several years running, below which some number is no year.
func (f *finder) areYearsAboveNumbers(row int, columns []int) bool {
	for i, column := range columns {
		if number(f.rows[row].cell(column)) != number(f.rows[row].cell(columns[0]))+i {
			return false
		}
	}
	for at := row + 1; at < min(row+lookBelow, len(f.rows)) && len(columns) > 1; at++ {
		if !slices.ContainsFunc(columns, func(column int) bool { return f.class(at, column) != numeric }) {
			return true
		}
	}
	return false
}

// risesAboveFractions reports whether a label is followed by rising whole numbers, below which the next rows have fractions only.
func (f *finder) risesAboveFractions(row int, columns []int) bool {
	if len(columns) < 3 || f.class(row, 0) != word || row+2 >= len(f.rows) {
		return false
	}
	for i, column := range columns {
		hasFraction := func(below Row) bool { return strings.Contains(below.cell(column), ".") }
		if i > 0 && number(f.rows[row].cell(column)) <= number(f.rows[row].cell(columns[i-1])) ||
			!hasFraction(f.rows[row+1]) || !hasFraction(f.rows[row+2]) {
			return false
		}
	}
	return true
}

// progression reports whether at least three of a row's cells rise in equal steps.
func (f *finder) progression(row int, columns []int) (start, step float64, ok bool) {
	if len(columns) < 3 || row >= len(f.rows) {
		return 0, 0, false
	}
	for i, column := range columns {
		value, err := strconv.ParseFloat(f.rows[row].cell(column), 64)
		switch {
		case err != nil, i > 1 && math.Abs(value-start-float64(i)*step) > step/1e6:
			return 0, 0, false
		case i == 0:
			start = value
		case i == 1:
			step = value - start
		}
	}
	return start, step, step > 0
}

// readsLikeData reports whether a row has values, and no name, above the values of the rows below it.
func (f *finder) readsLikeData(row int) bool {
	if row >= len(f.rows) || f.isSeries(row) {
		return false
	}
	if !f.hasValues(row) {
		return f.hasWordsOfData(row)
	}
	if row == len(f.rows)-1 {
		return true
	}
	below := f.bodyFrom(row + 1)
	names, values := f.contrast(row, below)
	hasCorner := f.rows[row].lead() == 1 && below.isFilled(0)
	return values > 0 && names == 0 && !hasCorner
}

var code = regexp.MustCompile(`^(\D{1,4})(\d{3,})$`)

// hasWordsOfData is readsLikeData for a row of words. At least three of them come again in their columns, or one is a code like the next.
func (f *finder) hasWordsOfData(at int) bool {
	row, rest := f.rows[at], f.rows[at+1:]
	if names, _ := f.contrast(at, f.bodyFrom(at+1)); names > 0 || len(rest) < 2 {
		return false
	}
	again := 0
	for column := range row.Cells {
		own, next := code.FindStringSubmatch(row.cell(column)), code.FindStringSubmatch(rest[0].cell(column))
		if own != nil && next != nil && own[1] == next[1] && len(own[2]) == len(next[2]) {
			return true
		}
		repeats := func(other Row) bool {
			return other.cell(column) == row.cell(column) && other.cell(0) != "" && !sameCells(other, row)
		}
		if row.cell(column) != "" && slices.ContainsFunc(rest, repeats) {
			again++
		}
	}
	return again >= 3 && 2*again > row.Filled()
}

// top returns the first row of the header that ends in a row.
func (f *finder) top(last int, below body) int {
	top := last
	for top > 0 && last-top+1 < maxHeaderRows && !f.rows[top].AfterGap && f.groups(top-1, span{top, last + 1}, below) {
		top--
	}
	return top
}

// unit matches a name's unit on a line of its own.
var unit = regexp.MustCompile(`^(?:[(\[（].*[)\]）]|%|°[CF]?|[£$€]'?(?:000s?|m|k)?|[万亿]?元|` +
	`[kmµncM]?(?:m|g|s|V|A|W|Hz|Pa|L|J|N)(?:[/²³].*)?|min|sec|deg|ppm|a\.u\.)$`)

// groups reports whether a row is part of the header below it, and no title.
func (f *finder) groups(at int, header span, below body) bool {
	row, lower := f.rows[at], f.rows[header.top]
	if f.hasValues(at) && !f.isSeries(at) || row.isProse() && !below.spaced || isComment(row.Cells[0]) && row.Cells[0] != "#" ||
		!f.sheet && len(row.Cells) > max(below.cells, len(lower.Cells)) {
		return false
	}
	var filled []int
	for column := range row.Cells {
		if row.cell(column) != "" {
			filled = append(filled, column)
		}
	}
	names := join(f.rows[header.top:header.end], below.reach)
	namesGap := slices.ContainsFunc(filled, func(column int) bool { return column < len(names) && names[column] == "" })
	repeats := hasRepeats(names)
	switch {
	case len(filled) >= max(below.reach, lower.Reach()) && !hasRepeats(row.Cells): // it names every column as it is
		return !slices.ContainsFunc(row.Cells, isCaption) && (header.end-header.top == 1 || f.rows[header.end-1].lead() > 0 && lower.lead() == 0) &&
			f.addsToNames(header.top, below)
	case f.hasValues(header.top) && len(filled) >= lower.Reach()-1 && !hasRepeats(row.Cells): // 1, 2, 3 below names is data
		return false
	case len(filled) == 1:
		return filled[0] > 0 && !isCaption(row.cell(filled[0])) && (namesGap || repeats || f.isSeries(header.top))
	case namesGap && lower.lead() > 0:
		return !isCaption(row.cell(0)) && (len(filled) > 2 || filled[1] > 1 || below.reach <= 3)
	case slices.ContainsFunc(row.Cells, isCaption):
		return false
	}
	return filled[0] > lower.lead() || repeats && filled[len(filled)-1] > 1 || hasRepeats(row.Cells) || spansColumns(filled, below.reach)
}

// spansColumns reports whether at least two cells, the last among them, each stand over several columns.
func spansColumns(filled []int, width int) bool {
	spans := 0
	for i := 1; i < len(filled); i++ {
		if filled[i] > filled[i-1]+1 {
			spans++
		}
	}
	return spans > 0 && filled[len(filled)-1] < width-1
}

// addsToNames reports whether a row of words below a full row of names is their units or second half.
// One or two odd words above values may as well be data.
func (f *finder) addsToNames(at int, below body) bool {
	var words []string
	units, fewest, stands := 0, 1, below.rows > 2 && !f.hasValues(at)
	for column := range below.reach {
		cell := f.rows[at].cell(column)
		if below.holdsWords(column) && f.class(at, column) == word && !unit.MatchString(cell) { // it has a label, as a row of data has
			fewest = 2
		}
		if below.holdsValues(column) && cell != "" {
			words = append(words, cell)
			stands = stands && below.words[column] == 0 && f.class(at, column) == word && below.values[column] > 2
			if unit.MatchString(cell) && f.class(at, column) == word {
				units++
			}
		}
	}
	lacksLabel := f.rows[at].lead() > 0 && below.isFilled(0)
	return 2*units >= len(words) && units >= fewest && !f.hasValues(at) ||
		stands && (lacksLabel && len(words) > 1 || len(slices.Compact(words)) > 2)
}

func hasRepeats(names []string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		name = strings.TrimSpace(name)
		if seen[name] && name != "" {
			return true
		}
		seen[name] = true
	}
	return false
}

func (f *finder) onlyTitlesAbove(header span, below body) bool {
	names := Row{Cells: join(f.rows[header.top:header.end], below.reach), AfterGap: f.rows[header.top].AfterGap}
	for at := range header.top {
		if !f.isTitle(at, header.top, names, below) {
			return false
		}
	}
	return true
}

// isTitle reports whether a row, one of count above a header, is neither another header nor data.
func (f *finder) isTitle(at, count int, header Row, below body) bool {
	row, width := f.rows[at], header.Filled()
	first := row.cell(row.lead())
	switch {
	case isComment(first) && (row.Filled() < width || width == 1 || strings.Contains(first, " ")):
		return true
	case width == 1: // width tells nothing here, and a blank line may be a null
		return header.AfterGap && isPhrase(first) && !f.hasValues(at)
	case 2*row.Filled() <= width && (width > 2 || row.Reach() < header.Reach()), row.isProse() && !below.spaced, header.AfterGap && row.Reach() < header.Reach():
		return true
	case isCaption(first) && (row.Filled() < width || f.hasValues(at) || count > 1 || header.AfterGap):
		return true
	case !f.sheet && len(row.Cells) != below.cells && len(header.Cells) == below.cells && below.rows > 1 && row.Filled() != width:
		return true
	}
	names, values := f.contrast(at, below)
	misplaced := false
	for column, class := range f.classesOf(at) {
		misplaced = misplaced || class.isValue() && below.holdsWords(column)
	}
	isDetail := row.Filled() == 2 && below.holdsValues(0) && f.areDetails(count)
	return isDetail || f.hasValues(at) && !f.isSeries(at) && (misplaced || names >= values && names > 0)
}

// areDetails reports whether the first rows each give a name and what it stands for, as an instrument writes above its readings.
func (f *finder) areDetails(count int) bool {
	stated := 0
	for at := range count {
		if f.class(at, 0) != word {
			return false
		}
		if f.class(at, 1).isValue() {
			stated++
		}
	}
	return count > 1 && stated > 0 && !f.hasValues(count)
}

// isTable reports whether a header has a table below it, and not some details such as an account's number and period.
func (f *finder) isTable(header span, below body) bool {
	if below.reach > 2 {
		return true
	}
	const fewest = 3
	alike := 0
	for at := header.end; at < len(f.rows) && alike < fewest && slices.Equal(f.kinds(at), f.kinds(header.end)); at++ {
		alike++
	}
	return alike == fewest || header.end+alike == len(f.rows) || alike == fewest-1 && f.rows[header.end+alike].AfterGap
}

// kinds is classesOf for which a year is a number.
func (f *finder) kinds(row int) []class {
	kinds := slices.Clone(f.classesOf(row)[:f.rows[row].Reach()])
	for i := range kinds {
		if kinds[i] == year {
			kinds[i] = numeric
		}
	}
	return kinds
}

// firstWideRow goes by width alone, for a table with no values to stand out from. It returns the first row, unless
// that and those after it are titles of a wider one that fits most rows below it.
func (f *finder) firstWideRow() int {
	for at := 1; at < len(f.rows)-1; at++ {
		row, before := f.rows[at], f.rows[at-1]
		if row.Filled() == 1 && len(row.Cells) == 1 && isComment(before.Cells[0]) && !isComment(row.Cells[0]) && f.bodyFrom(at).reach == 1 {
			return at
		}
		if row.Filled() < 2 || row.Filled() <= before.Filled() && !before.isProse() && !isComment(before.Cells[0]) {
			continue
		}
		below := f.bodyFrom(at)
		if !f.onlyTitlesAbove(span{at, at + 1}, below) {
			continue
		}
		if f.startsTable(at, below) {
			return at
		}
	}
	return 0
}

// startsTable reports whether most rows below a row fit it, and it is no odd row of a narrower table.
func (f *finder) startsTable(at int, below body) bool {
	row, before, rest := f.rows[at], f.rows[at-1], f.rows[at+1:]
	fitting := 0
	for _, other := range rest {
		if other.Filled() > 1 && other.Reach() <= len(row.Cells) {
			fitting++
		}
	}
	isSetApart := row.AfterGap || isComment(before.Cells[0])
	switch {
	case 2*fitting <= len(rest), 2*row.Filled() <= below.reach, isComment(row.Cells[0]) && !below.spaced && row.isProse():
		return false
	case f.hasValues(at) && !f.isSeries(at):
		// A header with blank names stands above data as a title does.
		return isSetApart && (at > 1 || isPhrase(f.rows[0].cell(0)) && f.rows[0].Filled() == 1) || at > 1 && before.Filled() == 1 && isPhrase(before.cell(0))
	case isSetApart:
		return true
	case len(rest) < at && !isSentence(before.cell(0)):
		return false
	case len(before.Cells) >= len(row.Cells) || f.sheet:
		return true
	}
	// Words alone may be one column whose cells hold the delimiter: a title has spaces, and "Smith, Ann" has one after the comma.
	return isPhrase(before.Cells[0]) && !row.isProse()
}
