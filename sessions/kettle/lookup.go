package kettle

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"decant/engine/formula"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// streamLookup takes the values of the last row that has the key, and the defaults if none has.
func streamLookup(s *step) {
	s.merge(slices.DeleteFunc(slices.Clone(s.from), func(n *node) bool { return n.name == s.get("from") }))
	if len(s.from) < 2 {
		s.refuse("it needs two inputs")
	}
	table := s.side("from")
	if s.refused {
		return
	}
	own := s.columnsAt("lookup/key/name")
	matchCase(own)
	keys := s.joinKeys(table, own, table.columnsAt("lookup/key/field"))
	taken, aggregates := s.lookupValues(table, "last")
	found := s.lookUp(table, keys, aggregates)
	s.lookupDefaults(taken, found)
	s.drop(append(keys, found.name)...)
}

// lookupValues records the fields that a lookup adds, and returns the aggregates that take them from the rows of a key.
func (s *step) lookupValues(table *step, op string) (taken []column, aggregates []*spec.Value) {
	for _, e := range s.all("lookup/value") {
		c := table.column(e.get("name"))
		result := s.set(column{name: s.freeName(cmp.Or(e.get("rename"), c.name)), format: c.format, raw: c.raw})
		aggregates = append(aggregates, spec.Mapping("name", result.name, "op", op, "column", c.name))
		taken = append(taken, result)
	}
	return taken, aggregates
}

// lookUp brings in some aggregates of the other side's rows that have the keys.
// It returns a working column that counts those rows, and is null where there is none.
func (s *step) lookUp(table *step, keys []string, aggregates []*spec.Value) (found column) {
	found = s.set(column{name: s.freeName("_found")})
	table.add("group", "by", keys, "aggregates", append(aggregates, spec.Mapping("name", found.name, "op", "count")))
	s.join(table, keys, "left")
	return found
}

func (s *step) lookupDefaults(taken []column, found column) {
	for i, e := range s.all("lookup/value") {
		if value := s.recipeText(e.get("default")); value != "" {
			c := taken[i]
			if c.kind == date || c.kind == boolean {
				s.refuse("a default for %q, which is a %s, cannot be carried over", c.name, c.kind)
			}
			s.derive(c.name, c.format, fmt.Sprintf("if(%s is null, %s, %s)", found.ref(), quoted(value), c.ref()))
		}
	}
}

// databaseLookup takes the values of the first row that has the key.
func databaseLookup(s *step) {
	for _, other := range s.nodes {
		sameTable := strings.EqualFold(other.get("table", "lookup/table"), s.get("lookup/table"))
		if other.translator().role&writes != 0 && sameTable && other.get("connection") == s.get("connection") {
			s.refuse("%q writes to its table, and a recipe would not see those rows", other.name)
		}
	}
	loadsAll := s.on("cache_load_all") && s.on("cache")
	s.markRead("cache", "lookup/eat_row_on_failure", "lookup/fail_on_multiple")
	table := s.lookupTable()
	taken, aggregates := s.lookupValues(table, "first")
	found := s.findInTable(table, aggregates, loadsAll)
	if s.on("lookup/fail_on_multiple") && !loadsAll {
		s.stopUnless("where", "coalesce("+found.ref()+", 0) <= 1")
	}
	eats := s.on("lookup/eat_row_on_failure")
	if s.toErrors() {
		s.filter(found.ref() + " is null")
		if eats {
			s.dropAllRows()
		}
		s.drop(append(names(taken), found.name)...)
		s.errorFields("1", "'No lookup found'", "null", "'DBL001'")
		return
	}
	if eats || s.errorsTo != nil {
		s.filter(found.ref() + " is not null")
	}
	for i, e := range s.all("lookup/value") {
		f := field{name: taken[i].name, format: s.formatOf(e), trim: e.get("trim_type")}
		s.convert(taken[i], f.format)
		s.readText([]field{f})
		taken[i] = s.column(f.name)
	}
	s.lookupDefaults(taken, found)
	s.drop(found.name)
}

// lookupTable returns a side that reads the table which the step names, in the order that it asks for.
func (s *step) lookupTable() *step {
	source := s.databaseTable("lookup/")
	if order := strings.TrimSpace(s.get("lookup/orderby")); order != "" {
		name := strings.TrimPrefix(s.resolve(s.get("lookup/schema"))+"."+s.resolve(s.get("lookup/table")), ".")
		source = source.Without("table").With("query", spec.Scalar(spec.Plain("select * from "+name+" order by "+s.resolve(order))))
	}
	return s.branch(&flow{table: recipe.Table{Source: recipe.Source{Fields: source}}, open: true})
}

// findInTable is lookUp by the step's keys in a database's table. inMemory says that Kettle matches them, and not the server.
func (s *step) findInTable(table *step, aggregates []*spec.Value, inMemory bool) (found column) {
	var own, theirs []column
	for _, e := range s.all("lookup/key") {
		c := table.column(e.get("field"))
		switch condition := strings.ToLower(cmp.Or(e.get("condition"), "=")); condition {
		case "=":
			key := s.column(e.get("name"))
			key.ignoresCase = false
			own, theirs = append(own, key), append(theirs, c)
			if !inMemory {
				table.filter(c.ref() + " is not null")
			}
		case "is null", "is not null":
			table.filter(c.ref() + " " + condition)
		default:
			s.refuse("the key condition %s cannot be carried over", e.get("condition"))
		}
	}
	keys := s.joinKeys(table, own, theirs)
	for i, key := range keys {
		if !inMemory && own[i].kind.mayBeText() { // To a server, null is not the table's empty text.
			s.derive(key, format{kind: text}, "if("+own[i].ref()+" is null, null, "+formula.Name(key)+")")
		}
	}
	if inMemory || !strings.HasPrefix(table.table.Source.Fields.Get("database").Text(), "mysql:") {
		found = s.lookUp(table, keys, aggregates)
		s.drop(keys...)
		return found
	}
	return s.findByCollation(table, keys, aggregates)
}

// findByCollation is for MySQL, where a column's collation decides whether case and trailing spaces count.
// That is not known, so keys are matched without them, and the run stops if a match depended on it.
func (s *step) findByCollation(table *step, keys []string, aggregates []*spec.Value) (found column) {
	s.note("the run stops at a key that is in the table only in another case or with other trailing spaces; accents always count")
	var loose, same []string
	working := slices.Clone(keys)
	for _, key := range keys {
		exact := column{name: key}
		folded := "lower(rtrim(" + exact.ref() + "))"
		name := s.derive(s.freeName("_folded"), format{kind: text}, folded).name
		table.derive(name, format{kind: text}, folded)
		theirs := s.set(column{name: s.freeName("_key_in_table")})
		aggregates = append(aggregates, spec.Mapping("name", theirs.name, "op", "first", "column", key))
		loose = append(loose, name)
		same = append(same, exact.ref()+" = "+theirs.ref())
		working = append(working, name, theirs.name)
	}
	found = s.lookUp(table, loose, aggregates)
	s.stopUnless("where", found.ref()+" is null or "+strings.Join(same, " and "))
	s.drop(working...)
	return found
}
