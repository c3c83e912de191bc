// Package sheets is what workbooks and web pages have in common: choosing among the grids of one file,
// and giving a grid's rows to package layout, with the text of merged cells repeated.
package sheets

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/layout"
)

// Fields is the options of every format whose files hold sheets.
type Fields struct {
	Sheet       []string `label:"Sheets" help:"The sheet or web page's table to read, by name or number; several, or a pattern such as *, are stacked by column name"`
	SheetColumn string   `label:"Add sheet's name as" help:"The name of a column to add, which tells each row's sheet"`
	layout.Fields
}

// Named returns the names, numbers and patterns that are given. A parameter may have left one empty.
func (f Fields) Named() []string {
	return slices.DeleteFunc(slices.Clone(f.Sheet), func(name string) bool { return name == "" })
}

// Only makes a format read one sheet, whichever are given.
func (f *Fields) Only(sheet string) { f.Sheet = []string{sheet} }

// Sheet is one grid of a file.
type Sheet struct {
	Name string
	// ID is another name that chooses it, if it has one.
	ID string
	// Aside says why it is read only when it is named, as in "hidden". It is empty for most.
	Aside string
	// Sample returns its first rows.
	Sample func(engine.Origin) (layout.Sample, error)
	// Open finds its table.
	Open func(engine.Origin) (*formats.Table, error)
}

// Index returns the index of the sheet that has a name, an ID or a number, or -1.
func Index(all []Sheet, name string) int {
	if at := slices.IndexFunc(all, func(s Sheet) bool { return s.Name == name }); at >= 0 {
		return at
	}
	if number, err := strconv.Atoi(name); err == nil && 1 <= number && number <= len(all) {
		return number - 1
	}
	return slices.IndexFunc(all, func(s Sheet) bool { return s.ID == name })
}

// chooser opens the sheets of one file that a recipe asks for.
type chooser struct {
	origin engine.Origin
	all    []Sheet
	book   *formats.Book
	notes  engine.Notes
}

// Choose returns the table of a file that has at least one sheet: the sheets that are named, or else the only one with a table.
func (f Fields) Choose(origin engine.Origin, all []Sheet) (*formats.Table, error) {
	c := &chooser{origin: origin, all: all, book: &formats.Book{Column: f.SheetColumn}}
	table := &formats.Table{Book: c.book}
	names := f.Named()
	if len(names) == 0 {
		only, err := c.only()
		if err != nil {
			return nil, err
		}
		names = []string{only.Name}
		if len(all) > 1 {
			table.Detect("sheet", only.Name)
		}
	}
	for _, name := range names {
		if err := c.addNamed(name); err != nil {
			return nil, err
		}
	}
	first := c.book.Sheets[0].Table
	rows, notes := first.Rows, c.notes // not c, which would keep the file's shared strings in memory
	first.Rows = func(ctx context.Context, file content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
		pass.Log.Merge(&notes)
		return rows(ctx, file, pass, uses)
	}
	return table, nil
}

// look is what the first rows of a sheet show.
type look struct {
	Sheet
	// first is the text of its first row, which is empty only if the sheet is.
	first string
	// wide says that some row has several cells, which a sheet of mere notes does not.
	wide bool
}

// survey looks at some sheets, and passes over those that are aside.
func (c *chooser) survey(some []Sheet) (looks []look, err error) {
	aside := map[string][]string{}
	for _, sheet := range some {
		if sheet.Aside != "" {
			aside[sheet.Aside] = append(aside[sheet.Aside], sheet.Name)
			continue
		}
		sample, err := sheet.Sample(c.origin.Part(sheet.Name))
		if err != nil {
			return nil, err
		}
		seen := look{Sheet: sheet, wide: slices.ContainsFunc(sample.Rows, func(row layout.Row) bool { return row.Filled() > 1 })}
		if len(sample.Rows) > 0 {
			seen.first = strings.Join(sample.Rows[0].Cells, "")
		}
		looks = append(looks, seen)
	}
	for reason, names := range aside {
		c.passOver(names, reason)
	}
	return looks, nil
}

func (c *chooser) passOver(names []string, reason string) {
	if len(names) > 0 {
		note := diag.Notef("passed over %s (%s): %s", diag.Count(len(names), "sheet"), reason, diag.List(names))
		c.notes.Add(c.origin.Start, note.Hintf("a sheet is read if sheet or --sheet has its name"))
	}
}

// only returns the only sheet that shows a table.
func (c *chooser) only() (Sheet, error) {
	if len(c.all) == 1 {
		return c.all[0], nil
	}
	looks, err := c.survey(c.all)
	if err != nil {
		return Sheet{}, err
	}
	var filled, tables []Sheet
	for _, seen := range looks {
		if seen.first != "" {
			filled = append(filled, seen.Sheet)
		}
		if seen.wide {
			tables = append(tables, seen.Sheet)
		}
	}
	switch {
	case len(looks) == 0:
		return Sheet{}, c.choice(c.all)
	case len(filled) == 0:
		return looks[0].Sheet, nil
	case len(filled) == 1:
		return filled[0], nil
	case len(tables) != 1:
		return Sheet{}, c.choice(filled)
	}
	warning := diag.Warnf("read sheet %q, the only one of %s with several columns", tables[0].Name, diag.List(namesOf(filled)))
	c.notes.Add(c.origin.Start, warning.Hintf("sheet or --sheet names one"))
	return tables[0], nil
}

func (c *chooser) choice(among []Sheet) error {
	choice := &sources.Choice{Name: c.origin.Name, What: "sheets", Field: "sheet", Options: namesOf(among)}
	return diag.Usagef("%w", choice).Hintf(`name one as the source's sheet, or with --sheet; "*" stacks them all`)
}

var wildcards = strings.NewReplacer(`\*`, ".*", `\?`, ".")

func (c *chooser) addNamed(name string) error {
	if at := Index(c.all, name); at >= 0 {
		return c.add(c.all[at])
	}
	pattern, err := regexp.Compile("(?s)^" + wildcards.Replace(regexp.QuoteMeta(name)) + "$")
	if err != nil {
		return diag.About(name, "sheet: %v", err)
	}
	matched := slices.DeleteFunc(slices.Clone(c.all), func(s Sheet) bool { return !pattern.MatchString(s.Name) })
	if len(matched) == 0 {
		return c.origin.Errorf("%w", diag.Unknown("sheet", name, namesOf(c.all)))
	}
	return c.addTables(matched)
}

// addTables adds those of some sheets that hold a table. Beside wider tables, one column is a table only if they have it too.
func (c *chooser) addTables(some []Sheet) error {
	looks, err := c.survey(some)
	if err != nil {
		return err
	}
	if len(looks) == 0 {
		return c.choice(some)
	}
	start := len(c.book.Sheets)
	columns := map[string]bool{}
	for _, seen := range looks {
		if seen.wide {
			if err := c.add(seen.Sheet); err != nil {
				return err
			}
		}
	}
	for _, sheet := range c.book.Sheets {
		for _, column := range sheet.Columns {
			columns[column.Name] = true
		}
	}
	var others []string
	allEmpty := !slices.ContainsFunc(looks, func(seen look) bool { return seen.first != "" })
	for _, seen := range looks {
		if !seen.wide && !allEmpty && (seen.first == "" || len(columns) > 0 && !columns[strings.TrimSpace(seen.first)]) {
			others = append(others, seen.Name)
		} else if err := c.add(seen.Sheet); err != nil {
			return err
		}
	}
	c.passOver(others, "no table")
	slices.SortFunc(c.book.Sheets[start:], func(a, b formats.Sheet) int { return Index(some, a.Name) - Index(some, b.Name) })
	return nil
}

// add opens a sheet, unless an earlier name has chosen it too.
func (c *chooser) add(sheet Sheet) error {
	if slices.ContainsFunc(c.book.Sheets, func(added formats.Sheet) bool { return added.Name == sheet.Name }) {
		return nil
	}
	origin := c.origin.Part(sheet.Name)
	table, err := sheet.Open(origin)
	c.book.Sheets = append(c.book.Sheets, formats.Sheet{Name: sheet.Name, Origin: origin, Table: table})
	return err
}

func namesOf(some []Sheet) []string {
	names := make([]string, len(some))
	for i, sheet := range some {
		names[i] = sheet.Name
	}
	return names
}
