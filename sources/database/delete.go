package database

import (
	"errors"
	"fmt"
	"regexp"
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
	referrers, err := w.referrers(table)
	var dependents []string
	for _, r := range referrers {
		if r.cascades && (!r.itself || !w.deletesAll()) && !slices.Contains(w.emptied, r.table) {
			dependents = append(dependents, r.shown)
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
	if err := driver.ExecAll(w.Conn, strings.ReplaceAll(w.Lock, "%s", name)); err != nil {
		return err
	}
	if w.Mode != Replace {
		picked := " WHERE EXISTS "
		if w.Mode == Sync {
			picked = " WHERE NOT EXISTS "
		}
		return w.delete(driver.Change{Table: table, SQL: w.deleteByKeys(table, name)}, picked+w.stagedMatch(table, name))
	}
	if w.deletesAll() {
		return w.delete(driver.Change{Table: table, SQL: "DELETE FROM " + name, All: true}, "")
	}
	return w.AsReader(func(roughZone bool) error {
		if roughZone {
			if err := w.refuseInstants(table); err != nil {
				return err
			}
		}
		return w.delete(driver.Change{Table: table, SQL: "DELETE FROM " + name + w.where.SQL, Args: w.where.Args}, w.where.SQL)
	})
}

// delete runs a DELETE, whose rows the WHERE clause picks too. Row-level security would spare some of them in silence.
func (w *writer) delete(deletion driver.Change, where string) error {
	err := w.dialect.Apply(w.Conn, deletion)
	if errors.Is(err, driver.ErrCascades) {
		return withoutDeleting(err)
	}
	if err != nil {
		return err
	}
	return w.refuseProtected("delete", "SELECT 1 FROM "+w.QuoteTable(deletion.Table)+where, deletion.Args...)
}

// refuseProtected fails if the table is under row-level security and a query finds a row, on which a policy forbids an action.
func (w *writer) refuseProtected(action, query string, args ...driver.Argument) error {
	_, kind, err := w.find(w.Table)
	if err != nil || kind != driver.NoBulkLoad {
		return err
	}
	rows, err := driver.Texts(w.Conn, query+" LIMIT 1", args...)
	if len(rows) > 0 {
		return diag.Errorf("row-level security does not let this account %s all the rows that it has to", action).
			Hintf("add a policy for %s", strings.ToUpper(action))
	}
	return err
}

// refuseInstants fails if the condition names a column of instants, which a rough time zone would shift.
func (w *writer) refuseInstants(table driver.TableName) error {
	columns, err := w.columnDefinitions(table)
	for _, column := range columns {
		named := regexp.MustCompile(`(?i)(^|[^\w{])` + regexp.QuoteMeta(column.Name) + `($|\W)`)
		if w.dialect.Rule(column).Class == driver.ClassInstant && named.MatchString(w.Where) {
			return diag.Errorf("the server does not know the time zone %s, so where could pick the wrong hours of %q", w.zone, column.Name).
				Hintf("load its zone tables with mysql_tzinfo_to_sql, or take timezone out of the recipe")
		}
	}
	return err
}

// stagedMatch returns the subquery for the staged row that has the keys of a table's row.
func (w *writer) stagedMatch(table driver.TableName, of string) string {
	return "(SELECT 1 FROM " + w.stagedName(table) + " AS _new WHERE " + w.sameKeys(of) + ")"
}

// deleteByKeys returns the statement by which Sync or Delete takes rows from a table whose name is quoted. Other modes have none.
func (w *writer) deleteByKeys(table driver.TableName, from string) string {
	switch w.Mode {
	case Sync:
		return "DELETE FROM " + from + " WHERE NOT EXISTS " + w.stagedMatch(table, from)
	case Delete:
		return fmt.Sprintf(w.DeleteUsing, from, w.stagedName(table), w.sameKeys(from))
	}
	return ""
}

// refuseRowsOutsideWhere fails unless all the new rows meet the condition, since the next run would add any other again.
// The table is asked, and not the rows, so that its defaults and generated columns count.
func (w *writer) refuseRowsOutsideWhere(table string) error {
	if w.Where == "" {
		return nil
	}
	var inside []string
	err := w.AsReader(func(bool) (err error) {
		inside, err = driver.FirstColumn(w.Conn, "SELECT COUNT(*) FROM "+table+w.where.SQL, w.where.Args...)
		return err
	})
	if loaded := strconv.FormatInt(w.written(), 10); err == nil && inside[0] != loaded {
		return diag.Errorf("where has to pick exactly the new rows, but it picks %s and they are %s", inside[0], loaded).
			Hintf("leave out the rows that do not meet it with a filter step, or widen it")
	}
	return err
}
