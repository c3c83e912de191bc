package main

import (
	"github.com/rogpeppe/go-internal/testscript"

	"decant/sources/database/dbtest"
)

func init() {
	// mariadb FILE makes a database, runs the statements in FILE on it, and sets $DB to its URL.
	scriptCommands["mariadb"] = func(ts *testscript.TestScript, _ bool, args []string) {
		db := dbtest.MariaDB(testOf(ts))
		db.Run(testOf(ts), ts.ReadFile(args[0]))
		ts.Setenv("DB", db.URL)
	}
}
