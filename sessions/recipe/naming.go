package recipe

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"decant/engine/diag"
	"decant/engine/spec"
)

// TableNames returns the names of Tables.
func (r *Recipe) TableNames() []string {
	names := []string{MainTable}
	for name := range r.get(tablesKey).Pairs() {
		names = append(names, name)
	}
	return names
}

// Lookup returns the table of a name as it is written, even if it reads itself.
func (r *Recipe) Lookup(name string) (_ Table, found bool) {
	if name == MainTable {
		return r.Main(), true
	}
	fields := r.get(tablesKey).Get(name)
	return TableOf(fields).Named(name), fields != nil
}

// Origin returns the table in which the main table's rows begin.
func (r *Recipe) Origin() Table { return r.OriginOf(r.Main()) }

// OriginOf returns the table in which a table's rows begin: that one, unless its source is another table.
func (r *Recipe) OriginOf(table Table) Table {
	for range r.get(tablesKey).Len() { // a circle ends too
		name, isTable := table.Source.From()
		earlier, found := r.Lookup(name)
		if !isTable || !found {
			break
		}
		table = earlier
	}
	return table
}

// FreeName returns a name that no table has: the proposed one, or else that with a number.
func (r *Recipe) FreeName(proposed string) string {
	proposed = strings.TrimSpace(strings.Map(func(c rune) rune {
		if unfitForName(c) {
			return '_'
		}
		return c
	}, proposed))
	name, taken := proposed, r.TableNames()
	for n := 2; slices.Contains(taken, name); n++ {
		name = fmt.Sprint(proposed, n)
	}
	return name
}

// unfitForName holds for what would read as a parameter, or end the name in --input NAME=INPUT.
func unfitForName(c rune) bool { return c == '=' || c == '{' || unicode.IsControl(c) }

func (r *Recipe) checkNewName(name string) error {
	switch {
	case name == "" || strings.ContainsFunc(name, unfitForName):
		return diag.Usagef("%s cannot name a table", diag.Quote(name)).Hintf("a name is one line, with no = or {")
	case slices.Contains(r.TableNames(), name):
		return diag.Usagef("there is a table %s already", name).Hintf("choose another name")
	}
	return nil
}

// WithNewTable returns the recipe with one more table.
func (r *Recipe) WithNewTable(table Table) (*Recipe, error) {
	if err := r.checkNewName(table.Name); err != nil {
		return nil, err
	}
	if r.get(tablesKey) == nil {
		r = r.with(tablesKey, spec.Mapping().InBlock())
	}
	return r.WithTable(table), nil
}

// Split moves a table's source and its first steps into a new table, which it then reads. Its rows stay the same.
func (r *Recipe) Split(table Table, steps int, name string) (*Recipe, error) {
	r, err := r.WithNewTable(Table{Name: name, Source: table.Source, Steps: table.Steps[:steps]})
	if err != nil {
		return nil, err
	}
	if table.Name == MainTable {
		r = r.vacating(sourceKey)
	} else {
		r = r.vacating(tablesKey).with(tablesKey, vacated(r.get(tablesKey), table.Name))
	}
	return r.WithTable(Table{Name: table.Name, Source: SourceFrom(name), Steps: table.Steps[steps:]}), nil
}

// Renamed returns the recipe with another name for a table, wherever that is named.
func (r *Recipe) Renamed(old, name string) (*Recipe, error) {
	if err := r.checkNewName(name); err != nil {
		return nil, err
	}
	tables := r.get(tablesKey)
	var pairs []any
	for have, fields := range tables.Pairs() {
		key := tables.Key(have)
		if have == old {
			key = spec.Scalar(name).Replacing(key)
		}
		pairs = append(pairs, key, fields)
	}
	follow := func(fields *spec.Value) *spec.Value {
		if fields.Get(FromKey).Text() != old {
			return fields
		}
		return fields.With(FromKey, spec.Scalar(name))
	}
	r = r.with(tablesKey, spec.Mapping(pairs...)).mapOutputs(follow)
	return r.MapSources(func(s Source) Source { return Source{follow(s.Fields)} }), nil
}

// WithoutTable returns the recipe without a table, unless something reads that.
func (r *Recipe) WithoutTable(name string) (*Recipe, error) {
	var readers []string
	for _, table := range r.Tables() {
		if table.Name != name && slices.Contains(table.Mentions(), name) {
			readers = append(readers, "the table "+table.Name)
		}
	}
	for _, output := range r.Outputs() {
		if output.From == name {
			readers = append(readers, "the output "+output.Address())
		}
	}
	if readers != nil {
		return nil, diag.Usagef("%s is read by %s", name, diag.List(readers)).Hintf("change or delete that first")
	}
	tables := r.get(tablesKey).Without(name)
	if tables.Len() == 0 {
		tables = nil
	}
	return r.with(tablesKey, tables), nil
}
