package mysql

import (
	"errors"
	"strconv"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// The catalog hides a foreign key from an account that has no rights on its table, and InnoDB cascades all the same.
// So a change is watched through the server's counters, which any account may read. It stands only if they rule a cascade out.

// change is one DELETE or UPDATE, which may be tried several times.
type change struct {
	driver.Conn
	driver.Change
	table string // quoted
	// cascading counts the tables that the catalog shows a cascade to. None of them would lose or change a row that is to stay.
	cascading int64
	// hasTriggers is another reason for a statement to open other tables.
	hasTriggers bool
	// leavesFirst says that the table's rows hold on to each other, so that they have to go in order.
	leavesFirst bool
}

// Apply implements driver.Dialect.
func (Dialect) Apply(c driver.Conn, statement driver.Change) error {
	event := "DELETE"
	if statement.Sets != "" {
		event = "UPDATE"
	}
	restricts := event + "_rule IN ('RESTRICT', 'NO ACTION')"
	facts, err := driver.Texts(c, `SELECT COUNT(DISTINCT IF(`+restricts+`, NULL, constraint_schema), table_name),
		COUNT(IF(`+restricts+` AND constraint_schema = unique_constraint_schema AND table_name = referenced_table_name, 1, NULL)),
		(SELECT COUNT(*) FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?
			AND event_manipulation = '`+event+`')
		FROM information_schema.referential_constraints WHERE unique_constraint_schema = ? AND referenced_table_name = ?`,
		append(statement.Table.Args(), statement.Table.Args()...)...)
	if err != nil {
		return err
	}
	cascading, holdingItself, triggers := facts[0][0], facts[0][1], facts[0][2]
	ch := change{
		Conn: c, Change: statement, table: quoter.QuoteTable(statement.Table),
		cascading: count(cascading), hasTriggers: triggers != "0", leavesFirst: statement.All && holdingItself != "0",
	}
	seesEveryKey, err := granted(c, driver.TableName{}, "REFERENCES", "INSERT", "UPDATE", "DELETE")
	if err != nil {
		return err
	}
	if err := c.Exec("SAVEPOINT decant"); err != nil {
		return err
	}
	switch {
	case seesEveryKey:
		return ch.run()
	case c.(*conn).isMariaDB:
		return ch.watchTables()
	}
	return ch.watchRows()
}

func errCascadeUnknown() error {
	return diag.Errorf("this account cannot tell whether a foreign key would carry the change to a table that it cannot see").
		Hintf("GRANT REFERENCES ON *.* shows it every key, and no rows")
}

// watchTables is for MariaDB, which counts no cascaded rows, but opens each table that they may be in.
func (c change) watchTables() error {
	changing, err := c.tablesOpened(c.idle(), true)
	if err != nil {
		return err
	}
	usual, err := c.tablesOpened("DO (SELECT 1 FROM "+c.table+" LIMIT 0)", true) // a log may be a table too
	switch {
	case err != nil:
		return err
	case changing <= usual+c.cascading:
		return c.run()
	case !c.hasTriggers && c.cascading == 0 && c.Sets == "":
		return driver.ErrCascades
	}
	tried, err := c.try(true)
	if err != nil || tried[affectedRows] == 0 {
		return err
	}
	return errCascadeUnknown()
}

// watchRows is for MySQL, which counts cascaded rows: for the session since 9.6, and before that only for the whole server.
func (c change) watchRows() error {
	native, err := driver.Texts(c, "SHOW VARIABLES LIKE 'innodb_native_foreign_keys'")
	if err != nil {
		return err
	}
	countsOwn := len(native) > 0 && native[0][1] == "OFF"
	if countsOwn { // such a server also opens the tables that a cascade may reach, unless the checks are off
		without, err := c.tablesOpened(c.idle(), false)
		if err != nil {
			return err
		}
		with, err := c.tablesOpened(c.idle(), true)
		if err != nil {
			return err
		}
		if with == without {
			return c.run()
		}
	}
	checked, err := c.try(true)
	if err != nil || checked[affectedRows] == 0 || checked.allSessions() <= checked[affectedRows] {
		return err
	}
	unreferenced, err := c.unreferenced()
	if err != nil {
		return err
	}
	if unreferenced {
		return c.run()
	}
	// Triggers do as much without the checks, and a cascade does nothing.
	unchecked, err := c.try(false)
	if err != nil {
		return err
	}
	again, err := c.try(true)
	switch {
	case err != nil:
		return err
	case countsOwn && again.own() <= unchecked.own():
		return nil
	case min(checked.allSessions(), again.allSessions()) <= min(unchecked.own(), unchecked.allSessions()):
		return nil
	case c.cascading > 0 || c.leavesFirst:
		return errCascadeUnknown()
	case countsOwn, again.allSessions() == checked.allSessions() && unchecked.allSessions() <= unchecked.own(): // other sessions are hardly so regular
		return driver.ErrCascades
	}
	return errCascadeUnknown()
}

// unreferenced reports whether surely no foreign key leads to the table, however busy the server is.
// A key needs an index there, and REPLACE updates a row in place only if no key leads to its table.
func (c change) unreferenced() (bool, error) {
	indexes, err := driver.Texts(c, "SELECT 1 FROM information_schema.statistics WHERE table_schema = ? AND table_name = ?", c.Table.Args()...)
	if err != nil || len(indexes) == 0 {
		return true, err
	}
	if err := c.startOver(false); err != nil {
		return false, err
	}
	replaced, err := c.watch("REPLACE INTO " + c.table + " SELECT * FROM " + c.table + " LIMIT 1")
	// A failure proves nothing. If it has ended the transaction, the next try fails too.
	return err == nil && replaced["Handler_update"] > 0 && replaced["Handler_delete"] == 0, nil
}

// idle returns a statement that opens the same tables as the change, and touches no row.
func (c change) idle() string {
	if c.Sets == "" {
		return "DELETE FROM " + c.table + " LIMIT 0"
	}
	column := quoter.Quote(c.Sets)
	return "UPDATE " + c.table + " SET " + column + " = " + column + " LIMIT 0"
}

func (c change) tablesOpened(statement string, checks bool) (int64, error) {
	if err := c.startOver(checks); err != nil {
		return 0, err
	}
	// The first use of a table also opens the server's own, for its statistics.
	if err := c.Exec(statement); err != nil {
		return 0, err
	}
	r, err := c.watch(statement)
	return r["Table_open_cache_hits"] + r["Table_open_cache_misses"], err
}

// startOver undoes any earlier try. What is done without checks could leave rows without their parents, and never stands.
func (c change) startOver(checks bool) error {
	return driver.ExecAll(c, "ROLLBACK TO SAVEPOINT decant", "SET foreign_key_checks = "+strconv.FormatBool(checks))
}

func (c change) run() error {
	_, err := c.try(true)
	return err
}

func (c change) try(checks bool) (rise, error) {
	if err := c.startOver(checks); err != nil {
		return nil, err
	}
	total := rise{}
	add := func(statement string, args ...driver.Argument) (changed bool, err error) {
		r, err := c.watch(statement, args...)
		for counter, count := range r {
			total[counter] += count
		}
		return r[affectedRows] > 0, err
	}
	// InnoDB checks row by row, so each pass takes the rows to which none refers any more.
	for more := checks && c.leavesFirst; more; {
		var err error
		more, err = add("DELETE IGNORE FROM " + c.table)
		if err != nil {
			return nil, err
		}
	}
	_, err := add(c.SQL, c.Args...)
	return total, err
}

// rise is how much each of the server's counters rose during a statement.
type rise map[string]int64

// affectedRows is the key of a rise for the rows that the statement itself reports.
const affectedRows = "rows"

// own counts the rows that the session tried to delete or update, and allSessions those that all sessions did.
func (r rise) own() int64         { return r["Handler_delete"] + r["Handler_update"] }
func (r rise) allSessions() int64 { return r["Innodb_rows_deleted"] + r["Innodb_rows_updated"] }

func (c change) watch(statement string, args ...driver.Argument) (rise, error) {
	const counters = `SHOW SESSION STATUS WHERE Variable_name IN ('Handler_delete', 'Handler_update',
		'Innodb_rows_deleted', 'Innodb_rows_updated', 'Table_open_cache_hits', 'Table_open_cache_misses')`
	r := rise{}
	add := func(query string, sign int64) error {
		rows, err := driver.Texts(c, query)
		for _, row := range rows {
			r[row[0]] += sign * count(row[1])
		}
		return err
	}
	if err := add(counters, -1); err != nil {
		return nil, err
	}
	if _, err := c.Query(statement, args); err != nil { // it has run by now, and has no rows to read
		return nil, err
	}
	if err := add("SELECT '"+affectedRows+"', ROW_COUNT()", 1); err != nil {
		return nil, err
	}
	if err := refuseMisreading(c); err != nil {
		return nil, err
	}
	return r, add(counters, 1)
}

// refuseMisreading fails if the last statement misread a value. Even a strict MariaDB only warns
// when a DELETE takes empty text for 0, or a word for a date before all others.
func refuseMisreading(c driver.Conn) error {
	warnings, err := lastWarnings(c)
	for _, w := range warnings {
		if w.level != "Note" && w.isMisreading() {
			return errors.New(w.message)
		}
	}
	return err
}

func count(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64) // the server wrote it
	return n
}
