package kettle

import (
	"slices"
	"strconv"
	"strings"

	"decant/engine/spec"
	"decant/sessions/recipe"
)

func dataGrid(s *step) {
	var rows [][]string
	for _, line := range s.all("data/line") {
		rows = append(rows, line.texts("item"))
	}
	s.inline(rows, spec.Plain)
}

func generateRows(s *step) {
	const maxInline = 10 // More rows than this are repeated by a query.
	count, err := strconv.Atoi(strings.TrimSpace(s.resolve(s.get("limit"))))
	if err != nil || count < 0 {
		s.refuse("its limit %q is no number of rows", s.get("limit"))
		return
	}
	row := s.ofEachField("nullif")
	if count <= maxInline {
		s.inline(slices.Repeat([][]string{row}, count), spec.Plain)
		return
	}
	s.inline([][]string{row}, spec.Plain)
	s.query("select input.* from input, range(" + strconv.Itoa(count) + ")")
}

func getVariables(s *step) {
	if s.from == nil {
		s.inline([][]string{s.ofEachField("variable")}, s.recipeText)
		return
	}
	s.constants("variable", s.recipeText)
}

func addConstants(s *step) { s.constants("nullif", spec.Plain) }

// constants adds the step's fields, which keep their values in the given tag.
func (s *step) constants(tag string, write func(string) string) {
	literal := s.literal
	for _, e := range s.all("fields/field") {
		f := s.fieldOf(e)
		value := write(e.get(tag))
		f.name = s.freeName(f.name)
		switch {
		case e.on("set_empty_string"):
			s.derive(f.name, f.format, "''")
		case f.trim != "" && f.trim != "none", spec.HasReference(value):
			s.derive(f.name, format{kind: text}, "nullif("+quoted(value)+", '')")
			s.readText([]field{f})
		default:
			s.constant(f.name, f.format, value)
		}
	}
	s.literal = nil
	for _, row := range literal {
		s.literal = append(s.literal, slices.Concat(row, s.ofEachField(tag)))
	}
}

// inline starts the flow with rows of the step's fields. write gives a cell as a recipe's text.
func (s *step) inline(rows [][]string, write func(string) string) {
	if s.from != nil {
		s.refuse("a hop leads to it, but it reads no rows")
	}
	s.start(recipe.Source{})
	var fields []field
	declared := s.all("fields/field")
	for _, e := range declared {
		f := s.fieldOf(e)
		f.name = s.set(column{name: s.freeName(f.name)}).name
		fields = append(fields, f)
	}
	var items []*spec.Value
	var literal [][]string
	for i := range max(len(rows), 1) { // Without a row, the source would have no columns.
		cells := make([]string, max(len(fields), 1))
		var pairs []any
		if i < len(rows) {
			copy(cells, rows[i])
			literal = append(literal, cells)
		}
		for n, f := range fields {
			pairs = append(pairs, f.name, inlineCell(write(cells[n]), declared[n].on("set_empty_string")))
		}
		if fields == nil {
			pairs = []any{scaffoldName, inlineCell("", false)}
		}
		items = append(items, spec.Mapping(pairs...))
	}
	list := names(s.columns)
	s.start(recipe.Source{Fields: spec.Mapping("inline", items, "types", typesOf(fields, list))})
	if fields == nil {
		s.set(column{name: scaffoldName, scaffold: true})
	}
	if len(rows) == 0 {
		s.dropAllRows()
	}
	s.readSource(fields)
	for n, f := range fields {
		if f.kind == integer && !slices.ContainsFunc(literal, func(row []string) bool { return !plainInteger().MatchString(row[n]) }) {
			s.columns[n].raw = false
		}
	}
	s.literal = literal
}

// scaffoldName names the column of rows that have no fields.
const scaffoldName = "_blank"

// blankRow starts the flow with one row that has no fields.
func (s *step) blankRow() {
	s.start(recipe.Source{Fields: spec.Mapping("inline", []*spec.Value{spec.Mapping(scaffoldName, inlineCell("", false))})})
	s.set(column{name: scaffoldName, scaffold: true})
}

// inlineCell returns a cell of an inline source. Empty text is null unless setEmpty, and the word null is text.
func inlineCell(text string, setEmpty bool) *spec.Value {
	if text == "" && !setEmpty {
		return spec.Scalar("null")
	}
	cell := spec.Scalar(text)
	if cell.IsNull() {
		return spec.Quoted(cell.Text())
	}
	return cell
}
