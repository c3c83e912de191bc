package database

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file deletes the rows that a mode takes away, and no others.

func (w *writer) deletes() bool { return w.Mode == Replace || w.Mode == Sync || w.Mode == Delete }

func (w *writer) deletesAll() bool { return w.Mode == Replace && w.Where == "" }

// refuseCascades refuses a mode whose deletions would change other rows, through a key that the catalog shows.
func (w *writer) refuseCascades(table driver.TableName) error {
	if !w.deletes() {
		return nil
	}
	rows, err := driver.Texts(w.Conn, w.Catalog.Cascades, table.Args()...)
	var dependents []string
	for _, row := range rows {
		if name, itself := row[0], row[1] == "1"; !itself || !w.deletesAll() {
			dependents = append(dependents, name)
		}
	}
	if len(dependents) > 0 {
		slices.Sort(dependents)
		return withoutDeleting(fmt.Errorf("deleting its rows would change those of %s, through a foreign key", diag.List(dependents)))
	}
	return err
}

func withoutDeleting(cascade error) error {
	return diag.Errorf("%w", cascade).Hintf("mode: upsert deletes nothing")
}

// deleteRows deletes what the mode takes away, if anything, and keeps other writers off the table.
func (w *writer) deleteRows(table driver.TableName) error {
	if !w.deletes() {
		return nil
	}
	name := w.QuoteTable(table)
	deletion := driver.Deletion{Table: table, All: w.deletesAll()}
	if w.Mode == Replace {
		where, args, err := w.whereClause()
		if err != nil {
			return err
		}
		deletion.SQL, deletion.Args = "DELETE FROM "+name+where, args
	} else {
		deletion.SQL = w.deleteByKeys(table, name)
	}
	if err := driver.ExecAll(w.Conn, strings.ReplaceAll(w.Lock, "%s", name)); err != nil {
		return err
	}
	err := w.dialect.Delete(w.Conn, deletion)
	if errors.Is(err, driver.ErrCascades) {
		return withoutDeleting(err)
	}
	return err
}

// deleteByKeys returns the statement by which Sync or Delete takes rows from a table whose name is quoted. Other modes have none.
func (w *writer) deleteByKeys(table driver.TableName, from string) string {
	staged, match := w.stagedName(table), w.sameKeys(from)
	switch w.Mode {
	case Sync:
		return "DELETE FROM " + from + " WHERE NOT EXISTS (SELECT 1 FROM " + staged + " AS _new WHERE " + match + ")"
	case Delete:
		return fmt.Sprintf(w.DeleteUsing, from, staged, match)
	}
	return ""
}

// whereClause returns what follows a table's name to pick the rows that Replace is about.
func (w *writer) whereClause() (string, []driver.Argument, error) {
	if w.Where == "" {
		return "", nil, nil
	}
	condition, args, err := bind(w.Syntax, w.Where, w.Params)
	return " WHERE (" + condition + "\n)", args, err // it may end in a comment
}

// refuseStrays fails unless all the new rows meet the condition, since the next run would add any other again.
// The table is asked, and not the rows, so that its defaults and generated columns count.
func (w *writer) refuseStrays(table string) error {
	where, args, err := w.whereClause()
	if err != nil || where == "" {
		return err
	}
	inside, err := driver.FirstColumn(w.Conn, "SELECT COUNT(*) FROM "+table+where, args...)
	if loaded := strconv.FormatInt(w.loaded.Load(), 10); err == nil && inside[0] != loaded {
		return diag.Errorf("where has to pick exactly the new rows, but it picks %s and they are %s", inside[0], loaded).
			Hintf("leave out the rows that do not meet it with a filter step, or widen it")
	}
	return err
}
