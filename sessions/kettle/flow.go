package kettle

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// flow is a stream of rows: the recipe that gives it, and what is known of its columns.
type flow struct {
	source, output *spec.Value
	steps          []recipe.Step
	size           int // in YAML nodes

	columns []column
	open    bool // there are other columns too, as after a query
	broken  bool // a step so far was refused
	// literal holds the cells while they are all written in the transformation, with variables as they stand there.
	literal [][]string
}

// column is a field as Kettle sees it.
type column struct {
	name string
	format
	raw      bool // its cells are as they were read, so one value may have several spellings
	folded   bool // a sort has made it compare without regard to case
	sortRank int  // its place among the keys that the rows are ordered by, from 1
	nan      bool // null stands for Kettle's NaN
	scaffold bool // it is there only because a recipe's rows need a column
}

// ref returns how a formula names the column.
func (c column) ref() string { return formula.Name(c.name) }

func names(columns []column) []string {
	list := make([]string, len(columns))
	for i, c := range columns {
		list[i] = c.name
	}
	return list
}

// nested returns the flow as another step's source.
func (f *flow) nested() *spec.Value { return f.table().Field() }

func (f *flow) table() recipe.Table {
	return recipe.Table{Source: recipe.Source{Fields: f.source}, Steps: f.steps}
}

// step is the translation of one step, for the hop to one target. Its methods extend its flow.
type step struct {
	*importer
	*node
	*flow
	target *node

	noted        bool // a recipe step carries its name
	routed       bool // it chooses the rows for each target itself
	routesErrors bool
}

func (s *step) refuse(format string, args ...any) {
	s.broken = true
	addOnce(&s.problems, s.String()+": "+fmt.Sprintf(format, args...))
}

// refuseSet refuses each of some options that has a value.
func (s *step) refuseSet(e *element, paths ...string) {
	for _, path := range paths {
		if value := strings.TrimSpace(e.get(path)); value != "" && value != "0" && value != "N" {
			s.refuse("the option %s cannot be carried over", path)
		}
	}
}

func (s *step) note(format string, args ...any) {
	addOnce(&s.notes, s.String()+": "+fmt.Sprintf(format, args...))
}

// branch returns a step that builds on a copy of another flow, for the other side of a join or append.
func (s *step) branch(f *flow) *step {
	own := *f
	own.steps, own.columns, own.output = slices.Clone(f.steps), slices.Clone(f.columns), nil
	if f.broken {
		s.broken = true
	}
	return &step{importer: s.importer, node: s.node, flow: &own, noted: true}
}

// start makes the flow read a source.
func (s *step) start(source *spec.Value) {
	s.flow = &flow{source: source, size: weigh(source), broken: s.broken}
}

func weigh(value *spec.Value) (size int) {
	for range value.All() {
		size++
	}
	return size
}

// add appends a recipe step with the given keys and values.
func (s *step) add(kind string, pairs ...any) {
	if s.broken || s.size > spec.MaxValues {
		return
	}
	added := recipe.NewStep(kind, spec.Mapping(pairs...))
	if !s.noted {
		added, s.noted = added.WithNote(s.name), true
	}
	s.steps, s.size, s.literal = append(s.steps, added), s.size+weigh(added.Entry()), nil
}

// index finds a column as Kettle does, in any case.
func (f *flow) index(name string) int {
	if at := slices.IndexFunc(f.columns, func(c column) bool { return c.name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(f.columns, func(c column) bool { return strings.EqualFold(c.name, name) })
}

// column returns the field that the step names.
func (s *step) column(name string) column {
	name = s.fixed(name)
	if at := s.index(name); at >= 0 {
		return s.columns[at]
	}
	if !s.open {
		s.refuse("%v", diag.Errorf("there is no field %q", name).Hintf("%s", diag.Suggest(name, names(s.columns))))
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

// fresh returns the name that Kettle gives a new field: with _1 if that one is taken.
func (s *step) fresh(name string) string {
	name = s.fixed(name)
	if name == "" {
		s.refuse("a new field has no name")
	}
	free := name
	for n := 1; s.index(free) >= 0; n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// derive gives a column by a formula.
func (s *step) derive(name string, f format, formula string) column {
	s.add("derive", "name", name, "formula", formula)
	return s.set(column{name: name, format: f})
}

// number adds a working column that numbers the rows.
func (s *step) number() column { return s.running(s.fresh("_row"), "row_number", nil) }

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
			picked[i].name, picked[i].sortRank = s.derive(s.fresh("_copy"), c.format, c.ref()).name, 0
		}
	}
	if s.open || !slices.Equal(names(picked), names(s.columns)) {
		s.add("select", "columns", names(picked))
	}
	s.columns, s.open = picked, false
	s.rename(names(picked), as)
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
		if s.index(name) >= 0 {
			renamed[s.index(name)].name = as[i]
		}
	}
	s.columns = renamed
	if pairs != nil {
		s.add("rename", "columns", spec.Mapping(pairs...))
	}
}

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
	if rows := strings.TrimSpace(s.get(path)); rows != "" && strings.TrimSpace(s.fixed(rows)) != "0" {
		s.add("limit", "rows", s.text(rows))
	}
}
