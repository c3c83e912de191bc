// Package layout finds the table in a grid of cells, for delimited text, aligned text, workbooks and HTML alike.
//
// A format gives Find a Sample of the grid's first rows, and gets the Table: its columns, and the line at which its
// rows start. It then gives Table.Rows all rows from there on, as Blocks. What is not data is left out there.
package layout

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// Table is where a table lies in a grid. Its Header and NoHeader hold what was given or found.
type Table struct {
	Options
	Origin engine.Origin
	Names  []string
	// Left is the index of the grid's column that is the table's first.
	Left int
	// Start is the line on which its rows start.
	Start int
	// Trailing is how many empty cells may end a row without being in a column.
	Trailing int
	// Notes is what each pass tells. A format may add its own.
	Notes engine.Notes

	// spare lists the columns that have no name, and no value in the sample.
	spare   []int
	header  []Row
	profile profile
	sheet   bool
}

// Locate returns the index of a sample's first row that is no title, for a format that tries out ways to cut its cells.
func Locate(sample Sample) int {
	f := newFinder(withoutRules(sample.Rows), sample.Sheet)
	if len(f.rows) == 0 {
		return 0
	}
	line := f.rows[f.find().top].Line
	return slices.IndexFunc(sample.Rows, func(row Row) bool { return row.Line == line })
}

// withoutRules leaves out the rules, each of which parts rows as a gap does.
func withoutRules(rows []Row) (others []Row) {
	gap := false
	for _, row := range rows {
		row.AfterGap = row.AfterGap || gap
		gap = row.isRule()
		if !gap {
			others = append(others, row)
		}
	}
	return others
}

// Find returns the table of a grid whose sample starts at options.Start. A grid with no text has no columns.
func Find(sample Sample, origin engine.Origin, options Options) (*Table, error) {
	if options.Uncut {
		return uncutTable(sample, origin, options), nil
	}
	t := &Table{Options: options, Origin: origin, Left: options.Range.Left, Start: options.Start(), sheet: sample.Sheet}
	whole := sample.Whole || t.Range.Last > 0 && len(sample.Rows) > 0 && sample.Rows[len(sample.Rows)-1].Line >= t.Range.Last
	rows := t.Range.cut(sample.Rows)
	if t.Header == (Lines{}) {
		rows = withoutRules(rows)
	}
	if margin := marginOf(rows); margin > 0 && t.Range.Right == 0 && (sample.Sheet || whole && t.Header == Lines{} && !t.NoHeader) {
		t.Left += margin
		rows = Range{Left: margin}.cut(rows)
	}
	f := newFinder(rows, sample.Sheet)
	header, err := t.locate(f)
	if err != nil || len(rows) == 0 {
		return t, err
	}
	if t.Range == (Range{}) && options.Header == (Lines{}) {
		if tables := f.tablesIn(header, whole); tables != nil {
			return nil, t.choice(tables)
		}
	}
	t.header, t.NoHeader = rows[header.top:header.end], header.top == header.end
	data := rows[header.end:]
	t.place(rows[header.top], options)
	written := t.writtenNames(data)
	t.Names, err = uniqueNames(written, origin, &t.Notes)
	if err != nil {
		return nil, err
	}
	t.nameBlanks(written, data)
	t.profile = profileOf(f, header.end, t.Names)
	return t, nil
}

// marginOf returns the number of columns that are empty at the left of all rows.
func marginOf(rows []Row) int {
	if len(rows) < 2 {
		return 0
	}
	return slices.MinFunc(rows, func(a, b Row) int { return a.lead() - b.lead() }).lead()
}

func (t *Table) locate(f *finder) (header span, err error) {
	lineAt := func(line int) int {
		at, _ := slices.BinarySearchFunc(f.rows, line, func(row Row, line int) int { return row.Line - line })
		return at
	}
	switch {
	case t.NoHeader:
		return span{}, nil
	case t.Header.First > 0:
		header = span{lineAt(t.Header.First), lineAt(t.Header.Last + 1)}
		header.end = min(max(header.end, header.top+1), len(f.rows))
		if header.top == len(f.rows) && t.Header.First > 1 {
			return header, diag.Usagef("%s has no line %d near its start to be the header", t.Origin.Name, t.Header.First)
		}
	case len(f.rows) == 0:
	case t.Expected != nil && slices.Equal(t.Expected, Unnamed(len(t.Expected))):
		first := f.firstWideRow()
		return span{first, first}, nil
	default:
		header = f.find()
	}
	if t.Expected != nil && len(f.rows) > 0 {
		header = f.findExpected(t.Expected, header)
	}
	return header, nil
}

func (t *Table) choice(tables []Range) error {
	choice := &sources.Choice{Name: t.Origin.Name, What: "tables", Field: "range"}
	for _, table := range tables {
		table.Left, table.Right = table.Left+t.Left, table.Right+t.Left
		choice.Options = append(choice.Options, table.String())
	}
	return choice.Needed()
}

// place sets the lines of the header and the data, given the table's first row, and tells what is above.
func (t *Table) place(first Row, given Options) {
	from := max(t.Range.First, 1)
	above := "header"
	if t.NoHeader {
		above = "first row"
		t.Header, t.Start = Lines{}, first.Line
		if t.KeepBlank && given.NoHeader {
			t.Start = from
		}
		if !given.NoHeader && t.Expected == nil {
			t.Notes.Add(t.Origin.At(first.Line), diag.Notef("this line reads like those below it, so it is data, under column_1 and so on").
				Hintf("if it names the columns, give %d as header or --header", first.Line))
		}
	} else {
		last := t.header[len(t.header)-1]
		t.Header, t.Start = Lines{first.Line, last.Line}, last.Line+last.Breaks+1
		if len(t.header) > 1 && given.Header != t.Header {
			t.Notes.Add(t.Origin.At(first.Line), diag.Notef("joined lines %s into the columns' names", t.Header).
				Hintf("header or --header names other lines"))
		}
		isNumber := func(cell string) bool { return classOf(cell) == numeric }
		if len(t.header) == 1 && given.Header != t.Header && t.Expected == nil && slices.ContainsFunc(first.Cells, isNumber) {
			t.Notes.Add(t.Origin.At(first.Line), diag.Notef("this line is taken for the header, although it has numbers").
				Hintf("if it is data, give false as header or --header"))
		}
	}
	t.Notes.Add(t.Origin.At(from), diag.Countf(min(first.Line, t.Start)-from, "line", "skipped %s above the %s", above))
}

// writtenNames returns a cell for each column, which is blank if the header has no name for it. It sets Trailing.
func (t *Table) writtenNames(data []Row) Row {
	reach := 0
	for _, row := range data {
		if t.sheet || t.Range.Right > 0 {
			reach = max(reach, row.Reach())
		}
	}
	if t.NoHeader {
		if !t.sheet {
			reach = max(reach, usualLength(data))
		}
		names := Row{Line: data[0].Line, Cells: make([]string, reach)}
		if t.Expected != nil {
			copy(names.Cells, t.Expected)
		}
		return names
	}
	names := Row{Line: t.header[0].Line, Cells: join(t.header, max(reach, t.Range.Right-t.Range.Left))}
	if len(t.header) == 1 {
		names.Quoted = t.header[0].Quoted
	}
	if t.Range.Right > 0 {
		return names
	}
	if t.sheet {
		names.Cells = names.Cells[:max(names.Reach(), reach)]
		return names
	}
	if len(data) == 1 && len(data[0].Cells) > len(names.Cells) && data[0].Reach() <= len(names.Cells) {
		t.Trailing = len(data[0].Cells) - len(names.Cells)
	} else if len(data) > 1 {
		t.widen(&names, data)
	}
	if t.Trailing > 0 {
		t.Notes.Add(t.Origin.At(t.Start), TrailingNote())
	}
	return names
}

// usualLength returns the greatest length of some rows that is the first row's, or that too many have for them to be strays.
func usualLength(rows []Row) int {
	lengths := make([]int, len(rows))
	for i, row := range rows {
		lengths[i] = len(row.Cells)
	}
	slices.Sort(lengths)
	const rowsPerStray = 10
	return max(len(rows[0].Cells), lengths[max(len(rows)-2-len(rows)/rowsPerStray, 0)])
}

// widen gives a header that is shorter than every row the cells that it lacks. In a few rows only, they are strays.
func (t *Table) widen(names *Row, data []Row) {
	named := len(names.Cells)
	data = slices.DeleteFunc(slices.Clone(data), func(row Row) bool { return row.Filled() == 1 && named > 1 || sameCells(row, *names) })
	if len(data) == 0 {
		return
	}
	length, reach := len(data[0].Cells), 0
	for _, row := range data {
		if len(row.Cells) != length {
			length = min(length, len(row.Cells))
			reach = named
			break
		}
		reach = max(reach, row.Reach())
	}
	isText := named == 1 && classOf(data[0].cell(1)) == word || data[0].isProse() && !t.header[0].isProse()
	if length <= named || isText || len(data) == 1 && reach > named {
		return
	}
	extra := make([]string, max(reach-named, 0))
	t.Trailing = length - named - len(extra)
	if len(extra) == 1 && hasRowNames(*names, data) {
		names.Cells, names.Quoted = slices.Concat(extra, names.Cells), slices.Insert(slices.Clone(names.Quoted), 0, false)
		return
	}
	names.Cells = append(names.Cells, extra...)
	isDigits := func(cell string) bool { return cell != "" && strings.Trim(cell, "-0123456789") == "" }
	isCut := len(extra) == 1 && !slices.ContainsFunc(data, func(row Row) bool { return !isDigits(row.cell(named-1)) || !isDigits(row.cell(named)) })
	if isCut {
		t.Notes.Add(t.Origin.At(t.Start), diag.Warnf("every row has one cell more than the header, and ends in two whole numbers").
			Hintf("if that is one number with a decimal comma, it needs quotes"))
	}
}

// nameBlanks tells of the columns that got a name for want of one, and finds the spare ones.
func (t *Table) nameBlanks(written Row, data []Row) {
	if t.NoHeader {
		return
	}
	for column := len(t.Names) - 1; column > 0 && written.cell(column) == "" && len(data) > 0; column-- {
		if slices.ContainsFunc(data, func(row Row) bool { return row.cell(column) != "" }) {
			break
		}
		t.spare = append(t.spare, column)
	}
	for column, name := range t.Names {
		if written.cell(column) == "" && !slices.Contains(t.spare, column) {
			t.Notes.Add(t.Origin.At(written.Line), UnnamedNote(column, name))
		}
	}
	lone := t.header[0]
	if len(t.Names) == 1 && len(data) > 1 && isPhrase(lone.Cells[0]) && data[0].AfterGap && classOf(data[0].Cells[0]) == word &&
		!cells.IsPlaceholder([]byte(data[0].Cells[0])) {
		t.Notes.Add(t.Origin.At(lone.Line), diag.Notef("%s is taken for the column's name", diag.Quote(lone.Cells[0])).
			Hintf("if it is a title, give %d as header or --header", data[0].Line))
	}
}

// Describe returns the table as package file takes it. open gives the grid's blocks, from the line Start on.
func (t *Table) Describe(open func(content.Content, *engine.Log) (Blocks, error)) *formats.Table {
	return &formats.Table{
		Columns: rel.Untyped(t.Names), Spare: t.spare, Rejects: t.Reject,
		Rows: func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
			blocks, err := open(file, pass.Log)
			if err != nil {
				return engine.Stream{}, err
			}
			var again func() (Blocks, error)
			if content.IsFile(file) && !t.sheet { // a workbook costs far more to read than to add up
				again = func() (Blocks, error) { return open(file, pass.Log.Fresh()) }
			}
			return pass.Bound(t.usedRows(ctx, blocks, again, pass.Log, uses)), nil
		},
	}
}

// Growth returns how a text that starts with this table is read while it grows, given the recipe's fields.
// No later part is searched for titles, and none has an end at which notes could stand.
func (t *Table) Growth(given Fields) *formats.Growth {
	growth := &formats.Growth{HeaderLines: t.Header.Last}
	settle := func(field, value string) {
		growth.Settled = append(growth.Settled, spec.Entry[string]{Key: field, Value: value})
	}
	settle("footer", "0")
	switch {
	case len(t.Names) == 0:
		growth.HeaderLines = 1
		settle("header", cmp.Or(given.Header, "1"))
	case !t.NoHeader:
		settle("header", t.Header.String())
	case given.Header == "" && t.Start > 1:
		growth.HeaderLines = t.Start - 1
		settle("range", Range{Lines: Lines{First: t.Start}, Left: t.Left}.String())
		fallthrough
	default:
		settle("header", "false")
	}
	return growth
}
