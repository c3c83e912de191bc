package kettle

import (
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// flow is a stream of rows: the table that gives it, and what is known of its columns.
type flow struct {
	table recipe.Table
	// output has no fields unless the rows end in a step that writes them.
	output recipe.Output
	// mayStop means that a step on the way checks the rows, and stops the run if they fail.
	mayStop bool
	// merges counts the joins and appends that the rows come through, each as often as some path leads through it.
	merges int

	columns []column
	// open means that there are other columns too, whose names are not known, as after a query.
	open bool
	// refused means that the step at hand was refused, so that nothing more need be added.
	refused bool
	// literal holds the rows as long as all their cells are written in the transformation. Variables are not yet replaced in them.
	literal [][]string
}

// branch returns a step that builds on a copy of another flow, for the other side of a join or append.
func (s *step) branch(f *flow) *step {
	own := *f
	own.table.Steps = slices.Clone(f.table.Steps)
	own.columns = slices.Clone(f.columns)
	own.output = recipe.Output{}
	if f.refused {
		s.refused = true
	}
	return &step{importer: s.importer, node: s.node, flow: &own, labelled: true}
}

// start replaces the flow with one that reads a source and has no columns yet.
func (s *step) start(source recipe.Source) {
	s.flow = &flow{table: recipe.Table{Source: source}, refused: s.refused, mayStop: s.mayStop}
}

// absorb records that the rows now come from another flow too.
func (f *flow) absorb(other *flow) {
	f.mayStop = f.mayStop || other.mayStop
	f.merges += other.merges + 1
}

// add appends a recipe step with the given keys and values.
func (s *step) add(kind string, pairs ...any) {
	if s.refused {
		return
	}
	added := recipe.NewStep(kind, spec.Mapping(pairs...))
	if !s.labelled {
		added = added.WithNote(s.name)
		s.labelled = true
	}
	s.table.Steps = append(s.table.Steps, added)
	s.literal = nil
}

// index finds a column as Kettle does: by its exact name, or else without regard to case.
func (f *flow) index(name string) int {
	if at := slices.IndexFunc(f.columns, func(c column) bool { return c.name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(f.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// column returns the field that the step names.
func (s *step) column(name string) column {
	name = s.resolve(name)
	if at := s.index(name); at >= 0 {
		return s.columns[at]
	}
	if !s.open {
		s.refuseWith(diag.Errorf("there is no field %q", name).Hintf("%s", diag.Suggest(name, names(s.columns))))
	}
	return column{name: name}
}

func (s *step) columnsAt(path string) (columns []column) {
	for _, name := range s.texts(path) {
		columns = append(columns, s.column(name))
	}
	return columns
}

// set records a column, in the place of the one with its name or else at the end.
func (f *flow) set(c column) column {
	if at := f.index(c.name); at >= 0 {
		f.columns[at] = c
	} else {
		f.columns = append(f.columns, c)
	}
	return c
}

// setColumns records that the rows have just these columns.
func (f *flow) setColumns(columns []column) {
	f.columns = columns
	f.open = false
}

// freeName returns the name that Kettle gives a new field: with _1 if that one is taken.
func (s *step) freeName(name string) string {
	name = s.resolve(name)
	if name == "" {
		s.refuse("a new field has no name")
	}
	free := name
	for n := 1; s.index(free) >= 0; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// derive adds or replaces a column with a formula.
func (s *step) derive(name string, f format, formula string) column {
	s.add("derive", "name", name, "formula", formula)
	return s.set(column{name: name, format: f})
}

// numberRows adds a working column that numbers the rows.
func (s *step) numberRows() column { return s.numberRowsAs("_row") }

// numberRowsAs is numberRows for a field that the step names.
func (s *step) numberRowsAs(name string) column {
	return s.running(s.freeName(name), "row_number", nil)
}

func (s *step) running(name, op string, by []column) column {
	fields := []any{"name", name, "op", op}
	if by != nil {
		fields = append(fields, "by", names(by))
	}
	s.add("running", fields...)
	return s.set(column{name: name, format: format{kind: integer}})
}

func (s *step) drop(names ...string) {
	if len(names) > 0 {
		s.add("drop", "columns", names)
		s.forget(names...)
	}
}

func (f *flow) forget(names ...string) {
	f.columns = slices.DeleteFunc(f.columns, func(c column) bool { return slices.Contains(names, c.name) })
}

// pick keeps some columns, in their order and under new names. One column may stand twice.
func (s *step) pick(columns []column, as []string) {
	picked := slices.Clone(columns)
	for i, c := range picked {
		if slices.Contains(names(picked[:i]), c.name) {
			picked[i].name = s.derive(s.freeName("_copy"), c.format, c.ref()).name
			picked[i].sortRank = 0
		}
	}
	if s.open || !slices.Equal(names(picked), names(s.columns)) {
		s.add("select", "columns", names(picked))
	}
	s.setColumns(picked)
	s.rename(names(picked), as)
}

// pickAs keeps the step's fields, if it lists any. One tag has a field's name, and another its new name, if any.
func (s *step) pickAs(nameTag, newNameTag string) {
	columns := s.columnsAt("fields/field/" + nameTag)
	as := names(columns)
	for i, name := range s.ofEachField(newNameTag) {
		if name != "" && i < len(as) {
			as[i] = s.resolve(name)
		}
	}
	if columns != nil {
		s.pick(columns, as)
	}
}

// rename gives columns new names, all at once.
func (s *step) rename(old, as []string) {
	var pairs []any
	renamed := slices.Clone(s.columns)
	for i, name := range old {
		if name == as[i] {
			continue
		}
		pairs = append(pairs, name, as[i])
		if at := s.index(name); at >= 0 {
			renamed[at].name = as[i]
		}
	}
	s.columns = renamed
	if pairs != nil {
		s.add("rename", "columns", spec.Mapping(pairs...))
	}
}

// dropScaffold drops the scaffold column once the rows have another.
func (s *step) dropScaffold() {
	if at := slices.IndexFunc(s.columns, func(c column) bool { return c.scaffold }); at >= 0 && len(s.columns) > 1 {
		literal := s.literal
		s.drop(s.columns[at].name)
		for _, row := range literal {
			s.literal = append(s.literal, slices.Delete(slices.Clone(row), at, at+1))
		}
	}
}

// limit keeps as many rows as a tag says, where 0 is all.
func (s *step) limit(path string) {
	if rows := strings.TrimSpace(s.get(path)); rows != "" && strings.TrimSpace(s.resolve(rows)) != "0" {
		s.add("limit", "rows", s.recipeText(rows))
	}
}

func (s *step) filter(where string) { s.add("filter", "where", where) }

func (s *step) dropAllRows() { s.add("limit", "rows", 0) }

// allColumns returns every column, for a step that lists no fields. verb says what it does to them.
func (s *step) allColumns(verb string) []column {
	if s.open {
		s.refuse("it %s all the fields, and a query's are not known", verb)
	}
	return slices.Clone(s.columns)
}

// choose sets a column by a formula that only chooses among cells and constants, and so leaves numbers as they are spelt.
func (s *step) choose(name string, f format, formula string) column {
	c := s.derive(name, f, formula)
	c.raw = f.kind.isNumber()
	return s.set(c)
}
