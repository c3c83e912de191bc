package mysql

import (
	"strconv"
	"strings"

	"decant/sources/database/driver"
)

// The catalog hides a foreign key from an account that has no rights on its table, and InnoDB cascades all the same.
// So a deletion is watched through the server's counters, which any account may read.

// deletion empties one table.
type deletion struct {
	driver.Conn
	table string
	// refersToItself and hasTriggers are other reasons for a deletion to do more than delete its rows.
	refersToItself, hasTriggers bool
}

// DeleteAll implements driver.Dialect.
func (Dialect) DeleteAll(c driver.Conn, table driver.TableName) error {
	facts, err := driver.Texts(c, `SELECT VERSION(),
		(SELECT COUNT(*) FROM information_schema.referential_constraints WHERE constraint_schema = ? AND table_name = ?
			AND unique_constraint_schema = constraint_schema AND referenced_table_name = table_name),
		(SELECT COUNT(*) FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?
			AND event_manipulation = 'DELETE')`,
		append(table.Args(), table.Args()...)...)
	if err != nil {
		return err
	}
	d := deletion{Conn: c, table: quoter.QuoteTable(table), refersToItself: facts[0][1] != "0", hasTriggers: facts[0][2] != "0"}
	if err := c.Exec("SAVEPOINT decant"); err != nil {
		return err
	}
	if strings.Contains(facts[0][0], "MariaDB") {
		err = d.watchTables()
	} else {
		err = d.watchRows()
	}
	if err != nil {
		return err
	}
	return c.Exec("SET foreign_key_checks = 1")
}

// watchTables is for MariaDB, which counts no cascaded rows, but opens each table that they may be in.
func (d deletion) watchTables() error {
	opened := func(r rise) int64 { return r["Table_open_cache_hits"] + r["Table_open_cache_misses"] }
	// The first use of a table also opens the server's own, for its statistics. A log may be a table too.
	if err := d.Exec("DELETE FROM " + d.table + " LIMIT 0"); err != nil {
		return err
	}
	usual, err := d.watch("DO (SELECT 1 FROM " + d.table + " LIMIT 1)")
	if err != nil {
		return err
	}
	checked, err := d.delete(true)
	switch {
	case err != nil || opened(checked) <= opened(usual):
		return err
	case !d.hasTriggers && !d.refersToItself:
		return driver.ErrCascades
	}
	_, err = d.delete(false)
	return err
}

// watchRows is for MySQL, which counts cascaded rows: for the session since 9.6, and before that only for the whole server.
func (d deletion) watchRows() error {
	own := func(r rise) int64 { return r["Handler_delete"] + r["Handler_update"] - r[affectedRows] }
	anyones := func(r rise) int64 { return r["Innodb_rows_deleted"] + r["Innodb_rows_updated"] - r[affectedRows] }
	checked, err := d.delete(true)
	if err != nil || own(checked) <= 0 && anyones(checked) <= 0 {
		return err
	}
	unchecked, err := d.delete(false)
	switch {
	case err != nil || d.refersToItself:
		return err
	case own(checked) > own(unchecked):
		return driver.ErrCascades
	case anyones(unchecked) > own(unchecked) || anyones(checked) <= own(checked): // other sessions or triggers are at work
		return nil
	}
	// A cascade changes as many rows each time, and other sessions hardly will.
	again, err := d.delete(true)
	switch {
	case err != nil || anyones(again) <= own(again):
		return err
	case anyones(again) == anyones(checked):
		return driver.ErrCascades
	}
	_, err = d.delete(false)
	return err
}

// delete undoes any earlier try, and deletes the rows. Without checks no other table changes, and no key is
// enforced. So that comes only after a try with them, which a key that forbids the deletion has failed.
func (d deletion) delete(checks bool) (rise, error) {
	if err := driver.ExecAll(d, "ROLLBACK TO SAVEPOINT decant", "SET foreign_key_checks = "+strconv.FormatBool(checks)); err != nil {
		return nil, err
	}
	return d.watch("DELETE FROM " + d.table)
}

// rise is how much each of the server's counters rose during a statement.
type rise map[string]int64

// affectedRows is the key of a rise for the rows that the statement itself reports.
const affectedRows = "rows"

func (d deletion) watch(statement string) (rise, error) {
	const counters = `SHOW SESSION STATUS WHERE Variable_name IN ('Handler_delete', 'Handler_update',
		'Innodb_rows_deleted', 'Innodb_rows_updated', 'Table_open_cache_hits', 'Table_open_cache_misses')`
	r := rise{}
	add := func(query string, sign int64) error {
		rows, err := driver.Texts(d, query)
		for _, row := range rows {
			count, _ := strconv.ParseInt(row[1], 10, 64) // the server wrote it
			r[row[0]] += sign * count
		}
		return err
	}
	if err := add(counters, -1); err != nil {
		return nil, err
	}
	if err := d.Exec(statement); err != nil {
		return nil, err
	}
	if err := add("SELECT '"+affectedRows+"', ROW_COUNT()", 1); err != nil {
		return nil, err
	}
	return r, add(counters, 1)
}
