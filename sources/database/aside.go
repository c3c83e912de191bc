package database

import (
	"cmp"
	"crypto/rand"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file makes a write atomic where a transaction cannot. MySQL cannot roll back
// a CREATE TABLE, nor any change to a MyISAM or Aria table.

// unfinishedBeside returns a new name under which to build a table.
func unfinishedBeside(table driver.TableName) driver.TableName {
	return table.Sibling(driver.UnfinishedPrefix + strings.ToLower(rand.Text()))
}

// qualify gives a table the connection's database, unless it names its own.
func (c *conn) qualify(table driver.TableName) (driver.TableName, error) {
	table.Schema = cmp.Or(table.Schema, c.given.endpoint.Database)
	if table.Schema == "" {
		return table, diag.Errorf("no database is named").Hintf("end the URL in /name, or write the table as name.table")
	}
	return table, nil
}

// buildAside loads a table under another name. The statement from rename then gives it its own, in one step.
func (w *writer) buildAside(dialect driver.NonTransactional, table driver.TableName, definition string, rows engine.Stream,
	rename func(from, to driver.TableName) string,
) error {
	table, err := w.qualify(table)
	if err != nil {
		return err
	}
	aside := unfinishedBeside(table)
	if err := dialect.CreateUnfinished(w.Conn, aside, definition); err != nil {
		return err
	}
	defer w.clearUnfinished(dialect, aside)
	if err := w.Exec(w.Begin); err != nil {
		return err
	}
	if err := w.insert(aside, rows); err != nil {
		return err
	}
	if err := w.Exec("COMMIT"); err != nil {
		return err
	}
	return w.publish(rename(aside, table))
}

// clearUnfinished ends the connection, and drops the table that it was building and those of writers that were killed.
// What it cannot drop is left for the next writer.
func (c *conn) clearUnfinished(dialect driver.NonTransactional, own driver.TableName) {
	c.stop()
	c.cleanUp(func(other *conn) {
		abandoned, _ := dialect.AbandonedTables(other.Conn, own)
		for _, name := range abandoned {
			_ = other.Exec("DROP TABLE " + other.QuoteTable(own.Sibling(name)))
		}
	})
}

// refuseWithoutRollback fails if the table's engine has no transactions, and the write needs one.
func (w *writer) refuseWithoutRollback() error {
	if w.kind != driver.NoRollback {
		return nil
	}
	if w.Shared {
		return diag.Errorf("its engine has no transactions, so it cannot be committed together with other outputs").
			Hintf("write it from a recipe of its own, or convert it with ALTER TABLE … ENGINE=InnoDB")
	}
	if w.Where != "" {
		return diag.Errorf("its engine has no transactions, so a failure would leave the rows that where picks deleted").
			Hintf("convert it with ALTER TABLE … ENGINE=InnoDB")
	}
	if w.Reject {
		return diag.Errorf("its engine has no transactions, so a row cannot be tried and taken back").
			Hintf("leave on_bad_row out, or convert the table with ALTER TABLE … ENGINE=InnoDB")
	}
	return nil
}

// writeWithoutRollback replaces a table by its twin, or else tries the change on a temporary copy first.
func (w *writer) writeWithoutRollback(dialect driver.NonTransactional, table driver.TableName, rows engine.Stream) error {
	if w.Mode == Replace {
		definition, err := dialect.TwinDefinition(w.Conn, table)
		if err != nil {
			return err
		}
		return w.buildAside(dialect, table, definition, rows, dialect.SwapTables)
	}
	if err := w.stage(table, rows); err != nil {
		return err
	}
	trial := table.Sibling("_decant_trial")
	if err := driver.ExecAll(w.Conn, dialect.CopyForTrial(table, trial)...); err != nil {
		return err
	}
	// The trial looks for old rows in the table itself, where a row that Sync deletes matches no new one either.
	change := func(of driver.TableName, run func(...string) error) error {
		name := w.QuoteTable(of)
		insert, err := w.insertSQL(table, name, "TRUE")
		if err != nil {
			return err
		}
		return run(w.deleteByKeys(table, name), w.updateSQL(table, name, nil, "TRUE"), insert)
	}
	if err := change(trial, func(statements ...string) error { return driver.ExecAll(w.Conn, statements...) }); err != nil {
		return err
	}
	return change(table, w.publish)
}
