package mysql

import (
	"strconv"
	"time"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
)

// JDBCOptions implements driver.Server.
func (Dialect) JDBCOptions(c driver.Conn, e driver.Endpoint, url string) (map[string]string, error) {
	if e.TLS.Has("sslrootcert") || e.TLS.Has("sslcert") {
		return nil, diag.Unsupportedf("MySQL's JDBC drivers take certificates from Java's trust store, not from sslrootcert or sslcert")
	}
	zones, err := driver.FirstColumn(c, "SELECT @@time_zone")
	if err != nil {
		return nil, err
	}
	options := map[string]string{
		// Under jdbc:mariadb, Spark would quote names so that they are read as text.
		"url":                  url + "?permitMysqlScheme=true",
		"useCursorFetch":       "true",
		"tinyInt1isBit":        "false",
		"sessionInitStatement": "SET time_zone = " + literal(zones[0]),
	}
	mode := e.TLS.Get("sslmode")
	if secured, ok := map[string]string{"require": "REQUIRED", "verify-ca": "VERIFY_CA", "verify-full": "VERIFY_IDENTITY"}[mode]; ok {
		// Oracle's driver and version 3 of MariaDB's read sslMode. Version 2 of MariaDB's reads the other two.
		options["sslMode"] = secured
		options["useSSL"] = "true"
		options["trustServerCertificate"] = strconv.FormatBool(mode == "require")
	}
	return options, nil
}

// AsText implements driver.Server.
func (Dialect) AsText(expression string, column driver.Column, zone *time.Location) (string, error) {
	switch {
	case column.Type == driver.BinaryType():
		return "CONCAT(CHAR(92 USING utf8mb4), 'x', LOWER(HEX(" + expression + ")))", nil
	case column.ExactInTable != "": // the session is in the zone already
	case column.Type.Kind == rel.Timestamp && column.Format != nil:
		return "", diag.Unsupportedf("the server does not know the zone %s, in which the TIMESTAMP column %q is to be read", zone, column.Name).
			Hintf("load its time zone tables")
	case column.Exact != "" && column.Type.Kind == rel.Float: // the server would cut a FLOAT to six digits
		expression += " + 0e0"
	case column.Format != nil: // the server would send a BIT as bytes
		expression += " + 0"
	}
	return "CAST(" + expression + " AS CHAR CHARACTER SET utf8mb4)", nil
}
