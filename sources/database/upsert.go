package database

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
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
	return diag.Usagef("mode: %s needs keys that are the table's primary key or one of its unique indexes", w.Mode)
}

// keepKeys leaves the rows only their keys, so that the table need not have their other columns.
func (w *writer) keepKeys(rows engine.Stream) engine.Stream {
	places := make([]int, len(w.Keys))
	for i, key := range w.Keys {
		places[i] = indexOfName(w.schema.Names(), key)
	}
	w.schema = w.schema.Pick(places)
	return engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		keys := *b
		keys.Columns = make([]engine.Vector, len(places))
		for i, at := range places {
			keys.Columns[i] = b.Columns[at]
		}
		return emit(&keys)
	})
}

// stage loads the rows beside the table. If they are to update it, it checks that their keys tell them apart.
func (w *writer) stage(table driver.TableName, rows engine.Stream) error {
	if err := w.matchColumns(table); err != nil {
		return err
	}
	staging := driver.Staging{Name: w.stagedName(table), Like: table, Numbered: w.search != nil}
	if w.Mode.keyed() {
		staging.Keys = w.Keys
	}
	for i, column := range w.columns {
		staging.Columns, staging.Types = append(staging.Columns, column.ColumnDefinition), append(staging.Types, column.from)
		if slices.Contains(staging.Keys, column.Name) {
			w.columns[i].isKey = true
			w.columns[i].Nullable = false // a null key matches no row, so every run would add it again
		}
	}
	if err := w.dialect.CreateStaging(w.Conn, staging); err != nil {
		return err
	}
	if _, ok := w.dialect.(driver.NonTransactional); ok && w.search != nil { // savepoints need a transaction, which the next one commits
		if err := w.Exec(w.Begin); err != nil {
			return err
		}
	}
	if err := w.load(driver.Load{Table: staging.Name}, rows, true); err != nil {
		return err
	}
	if err := w.dialect.RespellKeys(w.Conn, staging); err != nil || !w.updates() {
		return err
	}
	if err := w.checkRepeats(staging.Name); err != nil {
		return err
	}
	return w.checkMissing(table)
}

// checkRepeats fails if two staged rows have the same keys. A search sets the later ones aside.
func (w *writer) checkRepeats(staged string) error {
	keys := w.QuoteAll(w.Keys)
	twice, err := driver.Texts(w.Conn, "SELECT "+keys+" FROM "+staged+" GROUP BY "+keys+" HAVING COUNT(*) > 1 LIMIT 1")
	switch {
	case len(twice) == 0:
		return err
	case w.search != nil:
		return w.holdRepeats(staged)
	}
	return repeatedKey(twice[0])
}

func repeatedKey(key []string) *driver.Refusal {
	return &driver.Refusal{Fault: "repeated key", Cause: diag.Errorf("duplicate key %s among the rows", diag.Quote(strings.Join(key, ", "))).
		Hintf("keep one row for each key, with a distinct or group step")}
}

func (w *writer) updates() bool { return w.Mode == Upsert || w.Mode == Update || w.Mode == Sync }

// checkMissing fails if Update has a staged row whose keys the table lacks, or else tells how many it leaves out.
func (w *writer) checkMissing(table driver.TableName) error {
	if w.Mode != Update {
		return nil
	}
	missing := " FROM " + w.stagedName(table) + " AS _new WHERE " + w.keysAreNew(table)
	first, err := driver.Texts(w.Conn, "SELECT "+w.QuoteAll(w.Keys)+missing+" LIMIT 1")
	if len(first) == 0 {
		return err
	}
	key := diag.Quote(strings.Join(first[0], ", "))
	if !w.SkipMissing {
		return diag.Errorf("it has no row with the key %s", key).Hintf("on_missing: skip leaves such rows out, and mode: upsert adds them")
	}
	count, err := driver.FirstColumn(w.Conn, "SELECT COUNT(*) FROM (SELECT DISTINCT "+w.QuoteAll(w.Keys)+missing+") AS _keys") // a repeat is rejected
	if err != nil {
		return err
	}
	w.skipped, _ = strconv.ParseInt(count[0], 10, 64) // the server wrote it
	w.Log.Add(0, diag.Notef("%s lacks %s of the keys, such as %s, and their rows are left out", w.Table, count[0], key))
	return nil
}

// keysAreNew returns the condition that a table has no row with the keys of a staged row, called _new.
func (w *writer) keysAreNew(table driver.TableName) string {
	return "NOT EXISTS (SELECT 1 FROM " + w.QuoteTable(table) + " AS _old WHERE " + w.sameKeys("_old") + ")"
}

// stagedName returns the temporary table of the rows that are to be merged into a table.
func (w *writer) stagedName(table driver.TableName) string {
	staged := fmt.Sprint("_decant_staged", w.number)
	if w.DatabaseIsSchema { // the connection may have no database of its own
		return w.QuoteTable(table.Sibling(staged))
	}
	return staged
}

// changeByStaging returns the phases that stage the rows, and change a table by them.
func (w *writer) changeByStaging(table driver.TableName, rows engine.Stream) phases {
	var identities []string
	return phases{
		ready: func() error { return w.stage(table, rows) },
		clear: func() (err error) {
			identities, err = w.checkIdentities(table)
			if err != nil {
				return err
			}
			if err := w.refuseUpdateCascades(table); err != nil {
				return err
			}
			return w.deleteRows(table)
		},
		fill: func() error {
			if err := w.runMerge(table, identities); err != nil {
				return err
			}
			return w.refuseRowsOutsideWhere(w.QuoteTable(table))
		},
	}
}

// sameKeys returns the condition that a staged row, called _new, has the keys of a table's row.
func (w *writer) sameKeys(table string) string {
	same := make([]string, len(w.Keys))
	for i, key := range w.Keys {
		same[i] = "_new." + w.Quote(key) + " = " + table + "." + w.Quote(key) // SQLite takes the collation of the left side
	}
	return strings.Join(same, " AND ")
}

// updateSQL returns the statement that updates a table's rows from the staged ones that meet a condition, but for the fixed columns.
// It is empty if there is nothing to update. The servers' own upserts are not used: MySQL's updates whichever row clashes on any unique index.
func (w *writer) updateSQL(table driver.TableName, into string, fixed []string, condition string) string {
	var assignments, differences []string
	for _, name := range namesOf(w.columns) {
		if !slices.Contains(w.Keys, name) && !slices.Contains(fixed, name) {
			assignments = append(assignments, fmt.Sprintf(w.Assign, w.Quote(name)))
			differences = append(differences, "WHEN "+fmt.Sprintf(w.Differs, w.Quote(name))+" THEN TRUE")
		}
	}
	if !w.updates() || len(assignments) == 0 {
		return ""
	}
	// For a wide table, a chain of ORs would be deeper than SQLite allows.
	match := w.sameKeys("_old") + " AND " + condition + " AND CASE " + strings.Join(differences, " ") + " ELSE FALSE END"
	return fmt.Sprintf(w.UpdateFrom, into, w.stagedName(table), strings.Join(assignments, ", "), match)
}

// insertSQL returns the statement that adds the new ones among the staged rows that meet a condition.
// It is empty if there are none, since MariaDB refuses even an INSERT of no rows that lacks a NOT NULL column.
func (w *writer) insertSQL(table driver.TableName, into, condition string) (string, error) {
	if w.Mode.needsTable() {
		return "", nil
	}
	from := " FROM " + w.stagedName(table) + " AS _new WHERE " + condition
	if w.updates() {
		from += " AND " + w.keysAreNew(table)
	}
	if first, err := driver.Texts(w.Conn, "SELECT 1"+from+" LIMIT 1"); len(first) == 0 {
		return "", err
	}
	list := w.QuoteAll(namesOf(w.columns))
	return fmt.Sprintf("%s %s (%s) %s SELECT %s%s", w.InsertInto, into, list, w.InsertOptions, list, from), nil
}

// addNew runs insertSQL on the table itself.
func (w *writer) addNew(table driver.TableName, condition string) error {
	insert, err := w.insertSQL(table, w.QuoteTable(table), condition)
	if err != nil {
		return err
	}
	return driver.ExecAll(w.Conn, insert)
}
