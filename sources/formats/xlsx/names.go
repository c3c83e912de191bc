package xlsx

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/internal/lazy"
	"decant/sources"
	"decant/sources/layout"
)

// area is some cells that have a name: an Excel table, or a defined name.
type area struct {
	Name  string `xml:"displayName,attr"`
	Cells string `xml:"ref,attr"`

	// These are for a table.
	HeaderRows *int `xml:"headerRowCount,attr"`
	TotalsRows int  `xml:"totalsRowCount,attr"`
	Columns    []struct {
		Name string `xml:"name,attr"`
	} `xml:"tableColumns>tableColumn"`
	isTable bool
}

type definedName struct {
	Name    string `xml:"name,attr"`
	Hidden  bool   `xml:"hidden,attr"`
	Formula string `xml:",chardata"`
}

// oneBlock matches a formula that is nothing but a sheet's name and a range.
var oneBlock = lazy.Regexp(`^(?:'((?:[^']|'')+)'|([^'!(),]+))!([$A-Z\d]+)(?::([$A-Z\d]+))?$`)

// areasOn returns a sheet's tables, and then the defined names that stand for one block of its cells.
func (b *workbook) areasOn(sheet sheetEntry) (areas []area, err error) {
	var related relations
	if b.parts[strings.ToLower(relationsOf(sheet.part))] != nil {
		related, err = b.relations(sheet.part)
		if err != nil {
			return nil, err
		}
	}
	for _, part := range related {
		if path.Base(part.Type) == "table" {
			table := area{isTable: true}
			if err := b.decode(part.Target, &table); err != nil {
				return nil, err
			}
			areas = append(areas, table)
		}
	}
	for _, defined := range b.names {
		parts := oneBlock().FindStringSubmatch(strings.TrimSpace(defined.Formula))
		if parts != nil && !defined.Hidden && strings.EqualFold(strings.ReplaceAll(parts[1], "''", "'")+parts[2], sheet.name) {
			areas = append(areas, area{Name: strings.TrimPrefix(defined.Name, "_xlnm."), Cells: parts[3] + ":" + cmp.Or(parts[4], parts[3])})
		}
	}
	return areas, nil
}

// sheetsWith returns the sheets that have cells of a name. There is at least one.
func (b *workbook) sheetsWith(name string) (found []sheetEntry, err error) {
	var known []string
	for _, sheet := range b.sheets {
		areas, err := b.areasOn(sheet)
		if err != nil {
			return nil, err
		}
		if indexOf(areas, name) >= 0 {
			found = append(found, sheet)
		}
		known = append(known, namesOf(areas)...)
	}
	if len(found) == 0 {
		return nil, unknownArea(b.origin, name, known)
	}
	return found, nil
}

func indexOf(areas []area, name string) int {
	return slices.IndexFunc(areas, func(a area) bool { return strings.EqualFold(a.Name, name) })
}

func namesOf(areas []area) (names []string) {
	for _, a := range areas {
		names = append(names, a.Name)
	}
	return names
}

func unknownArea(origin engine.Origin, name string, known []string) error {
	hint := "range also takes cells, such as B3:F20"
	if len(known) > 0 {
		hint = diag.Suggest(name, known)
	}
	return diag.About(name, "range: %s has no table or block of cells named %q", origin.Name, name).Hintf("%s", hint)
}

// optionsFor returns what the fields say about one sheet, on which the range may be a name.
func (b *workbook) optionsFor(sheet sheetEntry, origin engine.Origin, fields layout.Fields, notes *engine.Notes) (layout.Options, error) {
	if !fields.NamesRange() && (fields.Range != "" || fields.Header != "") {
		return fields.Options()
	}
	areas, err := b.areasOn(sheet)
	if err != nil {
		return layout.Options{}, err
	}
	if fields.Range == "" {
		if tables := slices.DeleteFunc(areas, func(a area) bool { return !a.isTable }); len(tables) > 1 {
			return layout.Options{}, (&sources.Choice{Name: origin.Name, What: "tables", Field: "range", Options: namesOf(tables)}).Needed()
		}
		return fields.Options()
	}
	at := indexOf(areas, fields.Range)
	if at < 0 {
		return layout.Options{}, unknownArea(origin, fields.Range, namesOf(areas))
	}
	named := areas[at]
	fields.Range = named.Cells
	options, err := fields.Options()
	if err != nil || !named.isTable {
		return options, err
	}
	options.KeepNotes = options.KeepNotes || fields.Footer == nil
	if named.TotalsRows > 0 && !options.KeepTotals && options.Range.Last > options.Range.First {
		notes.Add(origin.At(options.Range.Last), diag.Notef("left out the totals row of %s", named.Name).Hintf("totals: keep reads it"))
		options.Range.Last--
	}
	switch {
	case fields.Header != "":
	case named.HeaderRows == nil || *named.HeaderRows > 0:
		options.Header = layout.Lines{First: options.Range.First, Last: options.Range.First}
	default:
		options.NoHeader, options.Expected = true, nil
		for _, column := range named.Columns {
			options.Expected = append(options.Expected, column.Name)
		}
	}
	return options, nil
}
