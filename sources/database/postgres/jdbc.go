package postgres

import (
	"cmp"
	"time"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

var jdbcNames = map[string]string{"application_name": "ApplicationName", "channel_binding": "channelBinding"}

// JDBCOptions implements driver.Server. PostgreSQL's JDBC driver knows the TLS options by the same names.
func (Dialect) JDBCOptions(c driver.Conn, e driver.Endpoint, url string) (map[string]string, error) {
	zones, err := driver.FirstColumn(c, "SHOW TimeZone")
	if err != nil {
		return nil, err
	}
	options := map[string]string{
		"url":                  url,
		"sessionInitStatement": "SET bytea_output = hex; SET extra_float_digits = 3; SET TimeZone = " + literal(zones[0]),
	}
	for name := range e.TLS {
		options[name] = e.TLS.Get(name)
	}
	for name := range e.Settings {
		options[cmp.Or(jdbcNames[name], name)] = e.Settings.Get(name)
	}
	return options, nil
}

// AsText implements driver.Server.
func (Dialect) AsText(expression string, column driver.Column, _ *time.Location) (string, error) {
	if column.Type.Kind == rel.Boolean {
		return expression + "::text", nil
	}
	// A cast would trim a CHAR, and add /32 to an IP address.
	return "CASE WHEN num_nulls(" + expression + ") = 0 THEN concat(" + expression + ") END", nil
}
