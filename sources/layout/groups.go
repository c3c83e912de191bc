package layout

import (
	"regexp"
	"slices"
	"strings"
)

// This file finds the upper rows of a header, which group its columns.

// maxHeaderRows is the most rows that are found to make up a header.
const maxHeaderRows = 5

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
