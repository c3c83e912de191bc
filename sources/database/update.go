package database

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"decant/sources/database/driver"
)

// This file sees to it that an update reaches all the rows that differ, and under Sync no others.

// runMerge runs the statements of merge, of which the first is the UPDATE if there are two.
func (w *writer) runMerge(table driver.TableName, fixed []string) error {
	statements := w.merge(table, w.QuoteTable(table), fixed, "TRUE")
	values := slices.DeleteFunc(namesOf(w.columns), func(name string) bool { return slices.Contains(w.Keys, name) })
	updates := len(statements) == 2
	if updates {
		// Locking a row asks the policies for UPDATE.
		forbidden := " AND NOT EXISTS (SELECT 1 FROM " + w.QuoteTable(table) + " AS _open WHERE " + w.sameKeys("_open") + " FOR UPDATE)"
		if err := w.refuseProtected("update", w.differingRows(table, values)+forbidden); err != nil {
			return err
		}
	}
	if w.search != nil { // that of a Sync only names a row, and commits nothing
		return w.mergeInParts(table, fixed)
	}
	if updates {
		if err := w.update(table, statements[0], values); err != nil {
			return err
		}
		statements = statements[1:]
	}
	return driver.ExecAll(w.Conn, statements...)
}

func (w *writer) update(table driver.TableName, statement string, values []string) error {
	referable, err := w.changesUniqueValue(table, values)
	if err != nil {
		return err
	}
	if referable {
		return w.dialect.Apply(w.Conn, driver.Change{Table: table, SQL: statement, Sets: values[0]})
	}
	return w.Exec(statement)
}

// changesUniqueValue reports whether Sync would update one of some columns that is in a unique index, and so may be referred to.
func (w *writer) changesUniqueValue(table driver.TableName, columns []string) (bool, error) {
	if w.Mode != Sync {
		return false, nil
	}
	_, indexes, err := w.uniqueKeys(table)
	indexed := slices.Concat(slices.Collect(maps.Values(indexes))...)
	unique := slices.DeleteFunc(slices.Clone(columns), func(name string) bool { return !slices.Contains(indexed, name) })
	if err != nil || len(unique) == 0 {
		return false, err
	}
	rows, err := driver.Texts(w.Conn, w.differingRows(table, unique)+" LIMIT 1")
	return len(rows) > 0, err
}

// differingRows returns a query for the staged rows that differ from the table's in any of some columns.
func (w *writer) differingRows(table driver.TableName, columns []string) string {
	differences := make([]string, len(columns))
	for i, name := range columns {
		differences[i] = fmt.Sprintf(w.Differs, w.Quote(name))
	}
	return fmt.Sprintf("SELECT 1 FROM %s AS _old JOIN %s AS _new ON %s WHERE (%s)",
		w.QuoteTable(table), w.stagedName(table), w.sameKeys("_old"), strings.Join(differences, " OR "))
}
