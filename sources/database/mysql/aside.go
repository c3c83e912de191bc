package mysql

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file holds the SQL that builds a table under another name, or tries a change on a copy.

const errDatabaseAccessDenied, errNameTooLong, errWrongTableName, errRowTooLarge, errTableAccessDenied = 1044, 1059, 1103, 1118, 1142

// replacedSuffix is added to an unfinished table's name, to name the table that it has replaced.
const replacedSuffix = "_old"

// ClaimTable implements driver.Server. The writer holds a lock that has the table's name.
func (Dialect) ClaimTable(table driver.TableName) string {
	return "DO GET_LOCK('" + table.Name + "', 0)"
}

// CheckRename implements driver.NonTransactional. The server checks the names and the rights before it finds that there is no such table.
func (d Dialect) CheckRename(c driver.Conn, from, to driver.TableName) error {
	switch err := c.Exec(d.RenameTable(from, to)); {
	case hasNumber(err, errTableAccessDenied):
		return diag.Errorf("this account cannot build a table under another name and rename it").
			Hintf("grant it CREATE, INSERT, ALTER and DROP on the database")
	case hasNumber(err, errWrongTableName, errNameTooLong):
		return err
	}
	return nil
}

// CreateUnfinished implements driver.NonTransactional.
func (d Dialect) CreateUnfinished(c driver.Conn, table driver.TableName, definition string) error {
	if err := d.CheckRename(c, table, table.Sibling(table.Name+replacedSuffix)); err != nil {
		return err
	}
	if err := c.Exec(d.ClaimTable(table)); err != nil {
		return err
	}
	return createTable(c, "CREATE TABLE "+quoter.QuoteTable(table)+" "+definition)
}

// createTable runs a CREATE TABLE. Strict InnoDB refuses a table whose longest possible row would not fit
// its page, as with 200 columns of text. Otherwise it refuses only a row that does not fit.
func createTable(c driver.Conn, statement string) error {
	err := c.Exec(statement)
	if !hasNumber(err, errRowTooLarge) {
		return err
	}
	if c.Exec("SET innodb_strict_mode = 0") != nil {
		return diag.Errorf("InnoDB does not let this account make a table with so many columns of text").
			Hintf("write fewer columns, or grant it SESSION_VARIABLES_ADMIN")
	}
	return c.Exec(statement)
}

// CreateStaging implements driver.Dialect. A server may insist on a primary key, which the rows' own keys cannot be, as they may repeat.
func (Dialect) CreateStaging(c driver.Conn, s driver.Staging) error {
	const mostIndexedCharacters = 700
	var indexed []string
	for _, column := range s.Columns {
		if !slices.Contains(s.Keys, column.Name) {
			continue
		}
		part := quoter.Quote(column.Name)
		if takesPrefix.MatchString(column.FullType) {
			part += fmt.Sprintf("(%d)", min(column.Length, mostIndexedCharacters/len(s.Keys)))
		}
		indexed = append(indexed, part)
	}
	definition := driver.RowNumber + " BIGINT AUTO_INCREMENT PRIMARY KEY"
	if len(indexed) > 0 {
		definition += ", KEY (" + strings.Join(indexed, ", ") + ")"
	}
	err := createTable(c, "CREATE TEMPORARY TABLE "+s.Name+" ("+definition+") ENGINE=InnoDB ROW_FORMAT=DYNAMIC AS "+s.Select(quoter))
	if hasNumber(err, errDatabaseAccessDenied) {
		return diag.Errorf("this mode puts the rows in a temporary table first, which the account may not make").
			Hintf("grant it CREATE TEMPORARY TABLES on the database")
	}
	return err
}

var takesPrefix = regexp.MustCompile(`^\w*(char|binary|text|blob)\b`)

// AbandonedTables implements driver.NonTransactional.
func (Dialect) AbandonedTables(c driver.Conn, own driver.TableName) ([]string, error) {
	return driver.FirstColumn(c, `SELECT table_name FROM information_schema.tables WHERE table_schema = ?
		AND (LOCATE(?, table_name) = 1 OR LOCATE('`+driver.UnfinishedPrefix+`', table_name) = 1
		AND IS_FREE_LOCK(TRIM(TRAILING '`+replacedSuffix+`' FROM table_name)))`, own.Args()...)
}

// RenameTable implements driver.Server.
func (Dialect) RenameTable(from, to driver.TableName) string {
	return "RENAME TABLE " + renaming(from, to)
}

// RenameTables implements driver.NonTransactional.
func (Dialect) RenameTables(from, to []driver.TableName) string {
	pairs := make([]string, len(from))
	for i := range from {
		pairs[i] = renaming(from[i], to[i])
	}
	return "RENAME TABLE " + strings.Join(pairs, ", ")
}

// SwapTables implements driver.NonTransactional.
func (Dialect) SwapTables(unfinished, table driver.TableName) string {
	return "RENAME TABLE " + renaming(table, unfinished.Sibling(unfinished.Name+replacedSuffix)) + ", " + renaming(unfinished, table)
}

func renaming(from, to driver.TableName) string {
	return quoter.QuoteTable(from) + " TO " + quoter.QuoteTable(to)
}

// TwinDefinition implements driver.NonTransactional. Grants go by a table's name, so they hold for the twin. Triggers do not.
func (Dialect) TwinDefinition(c driver.Conn, table driver.TableName) (string, error) {
	const query = "SELECT trigger_name FROM information_schema.triggers WHERE event_object_schema = ? AND event_object_table = ?"
	triggers, err := driver.FirstColumn(c, query, table.Args()...)
	if len(triggers) > 0 {
		return "", diag.Errorf("its engine has no transactions, and replacing it whole would lose its triggers").
			Hintf("convert it with ALTER TABLE … ENGINE=InnoDB")
	}
	if err != nil {
		return "", err
	}
	sees, err := seesTriggers(c, table)
	if err == nil && !sees {
		err = diag.Errorf("its engine has no transactions, and replacing it whole would lose any triggers, which this account cannot see").
			Hintf("grant it TRIGGER on the table, or convert that with ALTER TABLE … ENGINE=InnoDB")
	}
	return "LIKE " + quoter.QuoteTable(table), err
}

// seesTriggers reports whether the catalog shows the account a table's triggers. MariaDB always does, and MySQL with that privilege.
func seesTriggers(c driver.Conn, table driver.TableName) (bool, error) {
	if c.(*conn).isMariaDB {
		return true, nil
	}
	return granted(c, table, "TRIGGER")
}

// CopyForTrial implements driver.NonTransactional. The lock keeps the table as the trial saw it.
func (Dialect) CopyForTrial(table, trial driver.TableName) []string {
	original, copied := quoter.QuoteTable(table), quoter.QuoteTable(trial)
	return []string{
		"CREATE TEMPORARY TABLE " + copied + " LIKE " + original,
		"LOCK TABLES " + original + " WRITE, " + original + " AS _old WRITE",
		"INSERT INTO " + copied + " SELECT * FROM " + original,
	}
}
