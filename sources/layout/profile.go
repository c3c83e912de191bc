package layout

import (
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/rel"
)

// profile is what a table's first rows of data are like. Rows that are no data stand out against it.
type profile struct {
	columns []columnProfile
	// filled is how many cells of a usual row have text.
	filled int
	// loneValues is how many rows hold one value and nothing else.
	loneValues   int
	labelColumns int
}

type columnProfile struct {
	values bool // most cells are numbers, dates or the like
	words  bool
	always bool // no row leaves it empty
	summed bool // it holds numbers or durations, or nothing yet
	typ    rel.Type
	// likeNotes says that its first cell starts as a note does, as in a list of pages.
	likeNotes bool
}

// profileOf describes a finder's rows from an index on.
func profileOf(f *finder, first int, names []string) profile {
	const enough = 200
	width := len(names)
	p := profile{columns: make([]columnProfile, width), labelColumns: labelColumnsOf(names)}
	var rows []Row
	var filled []int
	for _, row := range f.rows[first:min(first+enough, len(f.rows))] {
		if _, label := labelOf(row, p.labelColumns); label <= leading && (row.Filled() > 1 || width == 1) {
			rows, filled = append(rows, row), append(filled, row.Filled())
		}
		if row.Filled() == 1 && slices.ContainsFunc(row.Cells, func(cell string) bool { return classOf(cell).isValue() }) {
			p.loneValues++
		}
	}
	if len(filled) > 0 {
		slices.Sort(filled)
		p.filled = filled[len(filled)/2]
	}
	for column := range p.columns {
		p.columns[column] = profileColumn(rows, column)
	}
	return p
}

func profileColumn(rows []Row, column int) columnProfile {
	guesser := cells.Guesser{Hint: cells.Hint{Marks: rel.EitherMark}}
	var vector engine.Vector
	for _, row := range rows {
		if cell := row.cell(column); cell != "" {
			vector.Cells = append(vector.Cells, engine.NewCell(len(vector.Data), len(cell), engine.Bare))
			vector.Data = append(vector.Data, cell...)
		}
	}
	guesser.Add(vector)
	t := guesser.Type()
	isWords := t.Kind == rel.Text && t.Spelling != rel.Padded
	return columnProfile{
		values: !isWords && t.Kind != rel.Unknown, words: isWords, typ: t,
		likeNotes: len(rows) > 0 && noteStart.MatchString(rows[0].cell(column)),
		always:    len(rows) > 1 && len(vector.Cells) >= len(rows)-1 && (len(vector.Cells) == len(rows) || rows[len(rows)-1].cell(column) == ""),
		summed:    t.Kind.IsNumber() || t.Kind == rel.Duration || t.Kind == rel.Unknown,
	}
}
