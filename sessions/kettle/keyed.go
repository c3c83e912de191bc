package kettle

import (
	"cmp"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/sessions/recipe"
)

// This file holds the outputs that match a table's rows by their keys.

// assignment is a field with the table's column that it is compared with or written to.
type assignment struct {
	field  column
	target string
}

func (s *step) tableKeys() (keys []assignment) {
	for _, e := range s.all("lookup/key") {
		if condition := cmp.Or(e.get("condition"), "="); condition != "=" {
			s.refuse("the key condition %s cannot be carried over", condition)
			continue
		}
		key := s.column(e.get("name"))
		key.ignoresCase = false // The table tells its keys apart, however the rows were sorted.
		keys = append(keys, assignment{key, e.get("field")})
	}
	if keys == nil && !s.refused {
		s.refuse("it has no keys")
	}
	return keys
}

// tableValues returns the values that are no keys, and how many of those an update leaves alone. It counts the keys among the values.
func (s *step) tableValues(keys []assignment) (values []assignment, insertOnly, keysWritten int) {
	for _, e := range s.all("lookup/value") {
		value := assignment{s.column(cmp.Or(e.get("rename"), e.get("name"))), e.get("name")}
		skipped := e.off("update")
		at := slices.IndexFunc(keys, func(key assignment) bool { return strings.EqualFold(key.target, value.target) })
		switch {
		case at < 0:
			values = append(values, value)
			if skipped {
				insertOnly++
			}
		case keys[at].field.name == value.field.name:
			keysWritten++
		default:
			s.refuse("it changes the key %q, which cannot be carried over", value.target)
		}
	}
	return values, insertOnly, keysWritten
}

func fieldsAndTargets(list []assignment) (fields []column, targets []string) {
	for _, a := range list {
		fields, targets = append(fields, a.field), append(targets, a.target)
	}
	return fields, targets
}

// writeKeyed ends the flow in the step's table. Kettle takes the rows one by one, so the last of a key stays.
func (s *step) writeKeyed(keys, values []assignment, options ...string) {
	keyFields, keyNames := fieldsAndTargets(keys)
	by := s.groupsOf(keyFields).by
	place, count := s.running(s.freeName("_place"), "row_number", by), s.running(s.freeName("_count"), "count", by)
	s.filter(place.ref() + " = " + count.ref())
	s.pick(fieldsAndTargets(slices.Concat(keys, values)))
	output := s.databaseTable("lookup/").With("keys", spec.Of(keyNames))
	for option := range slices.Chunk(options, 2) {
		output = output.With(option[0], spec.Scalar(option[1]))
	}
	s.output = recipe.NewOutput(output)
	s.note("the table needs a primary key or unique index on %s", strings.Join(keyNames, ", "))
}

// dropNullKeys leaves out the rows that can match none in the table.
func (s *step) dropNullKeys(keys []assignment) {
	var present []string
	for _, key := range keys {
		present = append(present, key.field.ref()+" is not null")
	}
	s.filter(strings.Join(present, " and "))
}

func insertOrUpdate(s *step) {
	keys := s.tableKeys()
	values, insertOnly, keysWritten := s.tableValues(keys)
	if keysWritten < len(keys) {
		s.refuse("it inserts rows without their keys, which cannot be carried over")
	}
	if insertOnly > 0 {
		s.refuse("fields that are inserted but not updated cannot be carried over")
	}
	if s.target == nil && !s.refused {
		s.note("a null key stops the run, where Kettle inserts the row")
		s.writeKeyed(keys, values, "mode", "upsert")
	}
}

func update(s *step) {
	keys := s.tableKeys()
	values, _, _ := s.tableValues(keys)
	unchecked, ignored := s.on("skip_lookup"), s.on("error_ignored")
	switch {
	case s.refused:
	case s.target != nil:
		s.refuseSet(s.element, "ignore_flag_field")
	case unchecked, ignored:
		s.dropNullKeys(keys)
		s.writeKeyed(keys, values, "mode", "update", "on_missing", "skip")
	default:
		s.writeKeyed(keys, values, "mode", "update")
	}
}

func deleteRows(s *step) {
	keys := s.tableKeys()
	if s.target == nil && !s.refused {
		s.dropNullKeys(keys)
		s.writeKeyed(keys, nil, "mode", "delete")
	}
}
