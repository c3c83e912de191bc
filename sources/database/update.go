package database

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file sees to it that an update reaches all the rows that differ, and under Sync no others.

// runMerge updates the table's rows from the staged ones, and then adds those that are new.
func (w *writer) runMerge(table driver.TableName, fixed []string) error {
	update := w.updateSQL(table, w.QuoteTable(table), fixed, "TRUE")
	values := slices.DeleteFunc(namesOf(w.columns), func(name string) bool { return slices.Contains(w.Keys, name) })
	if update != "" {
		// Locking a row asks the policies for UPDATE.
		forbidden := " AND NOT EXISTS (SELECT 1 FROM " + w.QuoteTable(table) + " AS _open WHERE " + w.sameKeys("_open") + " FOR UPDATE)"
		if err := w.refuseProtected("update", w.differingRows("1", table, values)+forbidden); err != nil {
			return err
		}
	}
	if w.search != nil { // under Sync a search only names a row and commits nothing, so it needs no check of cascades
		return w.mergeInParts(table, fixed)
	}
	if update != "" {
		if err := w.update(table, update, values); err != nil {
			return err
		}
	}
	return w.addNew(table, "TRUE")
}

// update runs the UPDATE of some columns. Under Sync it fails if other rows change with them.
func (w *writer) update(table driver.TableName, statement string, values []string) error {
	if w.Mode != Sync {
		return w.Exec(statement)
	}
	before, err := w.unwrittenReferents(table)
	if err != nil {
		return err
	}
	referable, err := w.changesReferable(table, values)
	if err != nil {
		return err
	}
	if referable {
		err = w.dialect.Apply(w.Conn, driver.Change{Table: table, SQL: statement, Sets: values[0]})
	} else {
		err = w.Exec(statement)
	}
	if err != nil || len(before) == 0 {
		return err
	}
	after, err := w.unwrittenReferents(table)
	if err == nil && !slices.EqualFunc(before, after, slices.Equal) {
		return diag.Errorf("the update changes a computed column, and other rows would change with it, through a foreign key").
			Hintf("mode: upsert lets them")
	}
	return err
}

// unwrittenReferents returns the values from which an update would cascade, in the columns that the rows lack.
// Such a column may be generated, or set by a trigger. The primary key, which the server numbers once, is not read.
func (w *writer) unwrittenReferents(table driver.TableName) ([][]string, error) {
	referenced, err := driver.FirstColumn(w.Conn, w.Catalog.CascadingColumns, table.Args()...)
	if err != nil {
		return nil, err
	}
	primary, _, err := w.uniqueKeys(table)
	known := slices.Concat(primary, namesOf(w.columns))
	referenced = slices.DeleteFunc(referenced, func(name string) bool { return slices.Contains(known, name) })
	if err != nil || len(referenced) == 0 {
		return nil, err
	}
	slices.Sort(referenced)
	return driver.Texts(w.Conn, "SELECT "+w.QuoteAll(referenced)+" FROM "+w.QuoteTable(table)+" ORDER BY "+w.QuoteAll(w.Keys))
}

// changesReferable reports whether one of some columns would be updated, and may be referred to by a hidden table.
func (w *writer) changesReferable(table driver.TableName, columns []string) (bool, error) {
	if w.Catalog.Referable == "" {
		return false, nil
	}
	referable, err := driver.FirstColumn(w.Conn, w.Catalog.Referable, slices.Repeat(table.Args(), 3)...)
	columns = slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !slices.Contains(referable, name) })
	if err != nil || len(columns) == 0 {
		return false, err
	}
	rows, err := driver.Texts(w.Conn, w.differingRows("1", table, columns)+" LIMIT 1")
	return len(rows) > 0, err
}

// differingRows returns a query with a select list, for the staged rows that differ from the table's in any of some columns.
func (w *writer) differingRows(list string, table driver.TableName, columns []string) string {
	differences := make([]string, len(columns))
	for i, name := range columns {
		differences[i] = fmt.Sprintf(w.Differs, w.Quote(name))
	}
	return fmt.Sprintf("SELECT %s FROM %s AS _old JOIN %s AS _new ON %s WHERE (%s)",
		list, w.QuoteTable(table), w.stagedName(table), w.sameKeys("_old"), strings.Join(differences, " OR "))
}

// checkIdentities returns the columns that no update may set. It fails if a staged row would change one.
func (w *writer) checkIdentities(table driver.TableName) ([]string, error) {
	if w.Catalog.Identities == "" || !w.updates() {
		return nil, nil
	}
	identities, err := driver.FirstColumn(w.Conn, w.Catalog.Identities, table.Args()...)
	if err != nil {
		return nil, err
	}
	return identities, w.refuseChanges(table, identities, "it is an identity")
}

// refuseUpdateCascades fails if Sync would change other rows by updating a column to which they refer.
func (w *writer) refuseUpdateCascades(table driver.TableName) error {
	if w.Mode != Sync {
		return nil
	}
	referenced, err := driver.FirstColumn(w.Conn, w.Catalog.CascadingColumns, table.Args()...)
	if err != nil {
		return err
	}
	return w.refuseChanges(table, referenced, "other rows would change with it, through a foreign key")
}

// refuseChanges fails if a staged row would update one of some columns.
func (w *writer) refuseChanges(table driver.TableName, columns []string, reason string) error {
	for _, name := range columns {
		if slices.Contains(w.Keys, name) || !slices.Contains(namesOf(w.columns), name) {
			continue
		}
		oldAndNew := fmt.Sprintf("_old.%[1]s, _new.%[1]s", w.Quote(name))
		changed, err := driver.Texts(w.Conn, w.differingRows(oldAndNew, table, []string{name})+" LIMIT 1")
		if err != nil {
			return err
		}
		if len(changed) > 0 {
			return diag.Errorf("column %q cannot change from %s to %s: %s", name, diag.Quote(changed[0][0]), diag.Quote(changed[0][1]), reason).
				Hintf("drop the column from the rows")
		}
	}
	return nil
}
