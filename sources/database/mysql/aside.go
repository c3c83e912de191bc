package mysql

import (
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// This file holds the SQL that builds a table under another name, or tries a change on a copy.

// replacedSuffix is added to an unfinished table's name, to name the table that it has replaced.
const replacedSuffix = "_old"

// ClaimTable implements driver.Server. The writer holds a lock that has the table's name.
func (Dialect) ClaimTable(table driver.TableName) string {
	return "DO GET_LOCK('" + table.Name + "', 0)"
}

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

var triggerGrant = regexp.MustCompile("^GRANT (?:.*, )?(?:ALL PRIVILEGES|TRIGGER)(?:, .*)? ON (\\*|`(?:[^`]|``)*`)\\.(\\*|`(?:[^`]|``)*`) TO ")

// seesTriggers reports whether the catalog shows the account a table's triggers. MariaDB always does, and MySQL with that privilege.
func seesTriggers(c driver.Conn, table driver.TableName) (bool, error) {
	version, err := driver.FirstColumn(c, "SELECT VERSION()")
	if err != nil || strings.Contains(version[0], "MariaDB") {
		return true, err
	}
	grants, err := driver.FirstColumn(c, "SHOW GRANTS")
	return slices.ContainsFunc(grants, func(grant string) bool {
		on := triggerGrant.FindStringSubmatch(grant)
		return on != nil && (on[1] == "*" || strings.ReplaceAll(on[1], `\_`, "_") == quoter.Quote(table.Schema)) &&
			(on[2] == "*" || on[2] == quoter.Quote(table.Name))
	}), err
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
