package kettle

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources/layout"
)

// excelInput takes each sheet's cells by their position, from a starting row and column.
func excelInput(s *step) {
	s.refuseSet(s.element, fileFacts...)
	s.refuseSet(s.element, "filefield", "sheetrownumfield", "schema_definition")
	s.markRead("strict_types")
	if s.from != nil {
		s.refuse("files that are named by the rows before it cannot be carried over")
	}
	var fields []field
	for _, e := range s.all("fields/field") {
		fields = append(fields, s.fieldOf(e))
	}
	if fields == nil {
		s.refuse("it has no fields")
		return
	}
	sheets := s.all("sheets/sheet")
	if sheets == nil {
		sheets = []*element{nil}
	}
	s.eachFile(func(part *step, path string) {
		if extension := strings.ToLower(filepath.Ext(path)); extension == ".xls" || extension == ".ods" {
			s.refuse("a workbook in the format %s cannot be read; save it as .xlsx", extension)
		}
		part.appendParts(len(sheets), func(part *step, i int) { part.sheet(path, sheets[i], fields) })
	})
	if name := s.get("rownumfield"); name != "" {
		s.numberRowsAs(name)
	}
	s.limit("limit")
	s.note("text in a merged cell repeats down its rows, and a String field gets a date or number cell in its plain form")
}

// sheet starts the flow with one sheet, or with all if the element names none.
func (s *step) sheet(path string, e *element, fields []field) {
	name := cmp.Or(s.recipeText(e.get("name")), "*")
	if (name == "*" || strings.Contains(path, "*")) && slices.ContainsFunc(fields, func(f field) bool { return f.repeat }) {
		s.refuse("repeating a value cannot be carried over for all sheets or a file mask")
	}
	row, _ := strconv.Atoi(e.get("startrow")) // Anything but a number counts as 0.
	first, _ := strconv.Atoi(e.get("startcol"))
	if s.on("header") {
		row++
	}
	var cells []column
	var filled []string
	for _, f := range fields {
		c := column{name: f.name}
		cells = append(cells, c)
		filled = append(filled, "not ("+c.missing()+")")
	}
	source := spec.Mapping("file", path, "format", "xlsx", "sheet", []string{name},
		"range", fmt.Sprintf("%s%d:%s", layout.ColumnName(max(first, 0)), max(row, 0)+1, layout.ColumnName(max(first+len(fields)-1, 0))),
		"header", false, "columns", names(cells), "blank_rows", "keep", "totals", "keep", "footer", 0, "types", spec.Mapping("*", "text"))
	if sheetField := s.resolve(s.get("sheetfield")); sheetField != "" {
		source = source.With("sheet_column", spec.Scalar(sheetField))
		cells = append(cells, column{name: sheetField, format: format{kind: text}})
	}
	s.start(recipe.Source{Fields: source})
	s.open = true
	s.pick(cells, names(cells))
	if s.on("noempty") {
		s.filter(strings.Join(filled, " or "))
	}
	for _, f := range fields {
		s.readCell(f)
	}
	s.readText(fields)
}

// readCell gives a column its field's type. A cell may be text that the field's mask reads, or be a number or date already.
func (s *step) readCell(f field) {
	c := s.column(f.name)
	switch {
	case f.kind == text:
		s.set(column{name: f.name, format: f.format})
	case f.kind.isNumber() && f.decimal == ",":
		s.refuse("a decimal comma for %q cannot be carried over, since a cell's own number has a point", f.name)
	case f.kind == integer:
		s.convert(s.convert(c, format{kind: number}), f.format)
	default:
		s.convert(c, f.format)
	}
}

// excelOutput is for both Excel output and Excel writer.
func excelOutput(s *step) {
	s.refuseSet(s.element, "file/splitevery", "appendOffset", "appendEmpty", "schema_definition")
	s.markRead("makeSheetActive", "forceFormulaRecalculation", "leaveExistingStylesUnchanged", "file/autosizecolums", "file/stream_data",
		"file/nullisblank", "file/usetempfiles", "custom/header_font_bold", "custom/header_font_italic")
	if !s.on("header") {
		s.refuse("a sheet with no header cannot be carried over")
	}
	if cell := s.get("startingCell"); cell != "" && !strings.EqualFold(cell, "A1") {
		s.refuse("starting at the cell %s cannot be carried over", cell)
	}
	if s.get("file/if_file_exists") == "reuse" {
		s.refuse("it writes into the workbook that is there, and a recipe would replace all its sheets")
	}
	for _, e := range s.all("fields/field") {
		s.refuseSet(e, "commentField", "hyperlinkField")
	}
	path := s.outputFile(s.outputName())
	if strings.EqualFold(filepath.Ext(path), ".xls") {
		path += "x"
		s.note("it writes %s, since the format .xls is not written", path)
	}
	if s.target != nil {
		return
	}
	s.output = recipe.NewOutput(spec.Mapping("file", path, "format", "xlsx", "sheet", cmp.Or(s.recipeText(s.get("file/sheetname")), "Sheet1")))
	s.pickAs("name", "title")
	s.note("cells get the usual formats and styles, and not its own")
}
