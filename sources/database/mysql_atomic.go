package database

import (
	"context"
	"crypto/rand"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// MySQL cannot roll back a CREATE TABLE, nor any change to a MyISAM or Aria table.
// This file makes such writes all or nothing by other means.

// unfinished starts the name of a table that is being built. Its writer holds a lock of the same name.
const unfinished = "_decant_unfinished_"

// buildAside loads a table under another name, and then renames it in one step.
func (w *writer) buildAside(table tableName, definition string, rows engine.Stream, swap bool) error {
	if table.schema == "" {
		table.schema = w.given.name
	}
	if table.schema == "" {
		return diag.Errorf("no database is named").Hintf("end the URL in /name, or write the table as name.table")
	}
	id := unfinished + strings.ToLower(rand.Text())
	aside, old := tableName{table.schema, id}, w.quoteTable(tableName{table.schema, id + "_old"})
	name := w.quoteTable(aside)
	if err := execAll(w.wire, "DO GET_LOCK('"+id+"', 0)", "CREATE TABLE "+name+" "+definition); err != nil {
		return err
	}
	defer w.clearUnfinished(aside)
	if err := w.exec(w.begin); err != nil {
		return err
	}
	if err := w.insert(aside, name, rows); err != nil {
		return err
	}
	if err := w.exec("COMMIT"); err != nil {
		return err
	}
	if swap {
		return w.publish("RENAME TABLE " + w.quoteTable(table) + " TO " + old + ", " + name + " TO " + w.quoteTable(table))
	}
	return w.publish("RENAME TABLE " + name + " TO " + w.quoteTable(table))
}

// clearUnfinished ends the connection, and drops the table that it was building and those of writers that were killed.
// It is a courtesy, so what it cannot drop it leaves for the next.
func (w *writer) clearUnfinished(own tableName) {
	w.stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(w.ctx), connectTimeout)
	defer cancel()
	c, err := connect(ctx, w.full, purpose{writes: true})
	if err != nil {
		return
	}
	defer c.Close()
	litter, _ := firsts(c.wire, `SELECT table_name FROM information_schema.tables WHERE table_schema = ?
		AND (LOCATE(?, table_name) = 1 OR LOCATE('`+unfinished+`', table_name) = 1 AND IS_FREE_LOCK(TRIM(TRAILING '_old' FROM table_name)))`, own.args()...)
	for _, name := range litter {
		_ = c.exec("DROP TABLE " + c.quoteTable(tableName{own.schema, name}))
	}
}

// writeWithoutRollback replaces a table by its twin, or else tries the change on a temporary copy first.
// Grants go by a table's name, so they hold for the twin.
func (w *writer) writeWithoutRollback(table tableName, rows engine.Stream) error {
	name := w.quoteTable(table)
	if w.Mode == Replace {
		triggers, err := firsts(w.wire, "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?", table.args()...)
		if err != nil {
			return err
		}
		if len(triggers) > 0 {
			return diag.Errorf("its engine has no transactions, and replacing it whole would lose its triggers").
				Hintf("convert it with ALTER TABLE … ENGINE=InnoDB")
		}
		return w.buildAside(table, "LIKE "+name, rows, true)
	}
	if err := w.stage(table, rows); err != nil {
		return err
	}
	trial := w.quoteTable(tableName{table.schema, "_decant_trial"})
	// The lock keeps the table as the trial saw it.
	prepare := []string{
		"CREATE TEMPORARY TABLE " + trial + " LIKE " + name,
		"LOCK TABLES " + name + " WRITE, " + name + " AS _old WRITE",
		"INSERT INTO " + trial + " SELECT * FROM " + name,
	}
	if err := execAll(w.wire, append(prepare, w.merge(table, trial)...)...); err != nil {
		return err
	}
	return w.publish(w.merge(table, name)...)
}
