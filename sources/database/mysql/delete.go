package mysql

import (
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// The catalog hides a foreign key from an account that has no rights on its table, and InnoDB cascades all the same.
// So a deletion is watched through the server's counters, which any account may read.

// deletion is one DELETE, which may be tried several times.
type deletion struct {
	driver.Conn
	driver.Deletion
	// cascadesToItself and hasTriggers are other reasons for a deletion to do more than delete its rows.
	cascadesToItself, hasTriggers bool
	// leavesFirst says that the table's rows hold on to each other, so that they have to go in order.
	leavesFirst bool
}

// Delete implements driver.Dialect.
func (Dialect) Delete(c driver.Conn, statement driver.Deletion) error {
	table := statement.Table
	facts, err := driver.Texts(c, `SELECT VERSION(), COUNT(*), COUNT(IF(delete_rule IN ('RESTRICT', 'NO ACTION'), 1, NULL)),
		(SELECT COUNT(*) FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?
			AND event_manipulation = 'DELETE')
		FROM information_schema.referential_constraints WHERE constraint_schema = ? AND table_name = ?
			AND unique_constraint_schema = constraint_schema AND referenced_table_name = table_name`,
		append(table.Args(), table.Args()...)...)
	if err != nil {
		return err
	}
	version, ownKeys, restricting, triggers := facts[0][0], facts[0][1], facts[0][2], facts[0][3]
	d := deletion{
		Conn: c, Deletion: statement,
		cascadesToItself: ownKeys != restricting, hasTriggers: triggers != "0", leavesFirst: statement.All && restricting != "0",
	}
	if err := c.Exec("SAVEPOINT decant"); err != nil {
		return err
	}
	if strings.Contains(version, "MariaDB") {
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
	table := quoter.QuoteTable(d.Table)
	probe := "DELETE FROM " + table + " LIMIT 0"
	// The first use of a table also opens the server's own, for its statistics. A log may be a table too.
	if err := d.Exec(probe); err != nil {
		return err
	}
	usual, err := d.watch("DO (SELECT 1 FROM " + table + " LIMIT 0)")
	if err != nil {
		return err
	}
	deleting, err := d.watch(probe)
	if err != nil {
		return err
	}
	suspect := opened(deleting) > opened(usual)
	if suspect && !d.hasTriggers && !d.cascadesToItself {
		return driver.ErrCascades
	}
	checked, err := d.delete(true)
	if err != nil || !suspect || checked[affectedRows] == 0 {
		return err
	}
	return d.deleteInDoubt()
}

// watchRows is for MySQL, which counts cascaded rows: for the session since 9.6, and before that only for the whole server.
func (d deletion) watchRows() error {
	own := func(r rise) int64 { return r["Handler_delete"] + r["Handler_update"] - r[affectedRows] }
	anyones := func(r rise) int64 { return r["Innodb_rows_deleted"] + r["Innodb_rows_updated"] - r[affectedRows] }
	native, err := driver.Texts(d, "SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
	if err != nil {
		return err
	}
	countsOwn := len(native) > 0 && native[0][1] == "OFF"
	checked, err := d.delete(true)
	switch {
	case err != nil || checked[affectedRows] == 0 || anyones(checked) <= 0 || countsOwn && own(checked) <= 0:
		return err
	case d.cascadesToItself || d.leavesFirst:
		return d.deleteInDoubt()
	}
	// Triggers do as much without the checks, and a cascade does nothing.
	unchecked, err := d.delete(false)
	if err != nil {
		return err
	}
	if own(checked) > own(unchecked) {
		return driver.ErrCascades
	}
	if countsOwn || anyones(checked) <= own(checked) {
		return nil
	}
	again, err := d.delete(true)
	switch {
	case err != nil || anyones(again) <= own(again):
		return err
	case anyones(again) == anyones(checked) && anyones(unchecked) <= own(unchecked): // other sessions are hardly so regular
		return driver.ErrCascades
	}
	return d.deleteInDoubt()
}

// deleteInDoubt follows a try that may have cascaded. Deleting without the checks would leave a hidden table's
// rows without their parents, so it is only for an account from which the database hides no table.
func (d deletion) deleteInDoubt() error {
	seesAll, err := granted(d, d.Table.Sibling(""), "REFERENCES", "INSERT", "UPDATE", "DELETE")
	if err != nil {
		return err
	}
	if !seesAll {
		return diag.Errorf("this account cannot tell whether deleting its rows would change another table's, through a foreign key").
			Hintf("grant it REFERENCES on the whole database, which shows it the keys")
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
	total := rise{}
	add := func(statement string, args ...driver.Argument) (deleted bool, err error) {
		r, err := d.watch(statement, args...)
		for counter, count := range r {
			total[counter] += count
		}
		return r[affectedRows] > 0, err
	}
	// InnoDB checks row by row, so each pass takes the rows to which none refers any more.
	for more := checks && d.leavesFirst; more; {
		var err error
		more, err = add("DELETE IGNORE FROM " + quoter.QuoteTable(d.Table))
		if err != nil {
			return nil, err
		}
	}
	_, err := add(d.SQL, d.Args...)
	return total, err
}

// rise is how much each of the server's counters rose during a statement.
type rise map[string]int64

// affectedRows is the key of a rise for the rows that the statement itself reports.
const affectedRows = "rows"

func (d deletion) watch(statement string, args ...driver.Argument) (rise, error) {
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
	if _, err := d.Query(statement, args); err != nil { // it has run by now, and has no rows to read
		return nil, err
	}
	if err := add("SELECT '"+affectedRows+"', ROW_COUNT()", 1); err != nil {
		return nil, err
	}
	return r, add(counters, 1)
}
