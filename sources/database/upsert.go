package database

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// chooseKeys finds the unique index that the keys name, and takes its spelling of them.
func (w *writer) chooseKeys(table driver.TableName) error {
	primary, unique, err := w.uniqueKeys(table)
	if err != nil {
		return err
	}
	if len(w.Keys) == 0 {
		w.Keys = primary
	}
	for _, index := range slices.Sorted(maps.Keys(unique)) {
		columns := unique[index]
		lacking := func(names []string) bool {
			return slices.ContainsFunc(columns, func(name string) bool { return indexOfName(names, name) < 0 })
		}
		if len(columns) != len(w.Keys) || lacking(w.Keys) {
			continue
		}
		w.Keys = columns
		if lacking(w.schema.Names()) {
			return diag.Usagef("the rows lack the table's key, %s", diag.List(columns))
		}
		return nil
	}
	return diag.Usagef("an upsert needs keys that are the table's primary key or one of its unique indexes")
}

// staged is the temporary table of the rows that are to be merged into a table.
const staged = "_decant_staged"

// stage loads the rows beside the table. For an upsert, it checks that their keys tell them apart.
func (w *writer) stage(table driver.TableName, rows engine.Stream) error {
	if err := w.matchColumns(table); err != nil {
		return err
	}
	list := w.QuoteAll(namesOf(w.columns))
	name := w.stagedName(table)
	if err := w.Exec("CREATE TEMPORARY TABLE " + name + " AS SELECT " + list + " FROM " + w.QuoteTable(table) + " LIMIT 0"); err != nil {
		return err
	}
	for i, column := range w.columns {
		if w.Mode == Upsert && slices.Contains(w.Keys, column.Name) {
			w.columns[i].Nullable = false // a row with a null key would be added again by every run
		}
	}
	if err := w.load(name, rows); err != nil || w.Mode != Upsert {
		return err
	}
	keys := w.QuoteAll(w.Keys)
	twice, err := driver.Texts(w.Conn, "SELECT "+keys+" FROM "+name+" GROUP BY "+keys+" HAVING COUNT(*) > 1 LIMIT 1")
	if len(twice) > 0 {
		return diag.Errorf("duplicate key %s among the rows", diag.Quote(strings.Join(twice[0], ", "))).
			Hintf("keep one row for each key, with a distinct or group step")
	}
	return err
}

func (w *writer) stagedName(table driver.TableName) string {
	if w.DatabaseIsSchema { // the connection may have no database of its own
		return w.QuoteTable(table.Sibling(staged))
	}
	return staged
}

// merge returns the statements that bring the staged rows into a table. The servers' own
// upserts are not used: MySQL's updates whichever row clashes on any unique index.
func (w *writer) merge(table driver.TableName, into string) []string {
	var same, assignments []string
	for _, name := range namesOf(w.columns) {
		quoted := w.Quote(name)
		if slices.Contains(w.Keys, name) {
			same = append(same, "_old."+quoted+" = _new."+quoted)
		} else {
			assignments = append(assignments, fmt.Sprintf(w.Assign, quoted))
		}
	}
	list := w.QuoteAll(namesOf(w.columns))
	match := strings.Join(same, " AND ")
	insert := fmt.Sprintf("%s %s (%s) %s SELECT %s FROM %s AS _new", w.InsertInto, into, list, w.InsertOptions, list, w.stagedName(table))
	if w.Mode != Upsert {
		return []string{insert}
	}
	insert += " WHERE NOT EXISTS (SELECT 1 FROM " + w.QuoteTable(table) + " AS _old WHERE " + match + ")"
	if len(assignments) == 0 {
		return []string{insert}
	}
	return []string{fmt.Sprintf(w.UpdateFrom, into, w.stagedName(table), strings.Join(assignments, ", "), match), insert}
}
