package database

import (
	"net"
	"net/url"
	"strconv"
	"strings"

	"decant/engine/sqlgen"
)

// jdbcOptions returns what makes the cluster's connections as safe as this one, and has them spell times alike.
func (c *conn) jdbcOptions() (map[string]string, error) {
	a := c.full
	options := map[string]string{
		"url": "jdbc:" + c.name + "://" + net.JoinHostPort(a.host, a.port) + "/" + url.PathEscape(a.name), "user": a.user, "password": a.password,
	}
	mode := a.options.Get("sslmode")
	if c.dialect != mysqlDialect {
		for name := range a.options {
			options[name] = a.options.Get(name)
		}
		options["sessionInitStatement"] = "SET bytea_output = hex; SET extra_float_digits = 3; SET TimeZone = '" + strings.ReplaceAll(c.zone.String(), "'", "''") + "'"
		return options, nil
	}
	if a.options.Has("sslrootcert") || a.options.Has("sslcert") {
		return nil, sqlgen.Refuse("MySQL's JDBC drivers take certificates from Java's trust store, not from sslrootcert or sslcert")
	}
	if secured := map[string]string{"require": "REQUIRED", "verify-ca": "VERIFY_CA", "verify-full": "VERIFY_IDENTITY"}[mode]; secured != "" {
		// Oracle's driver and MariaDB's third read the first option, and MariaDB's second the others.
		options["sslMode"], options["useSSL"], options["trustServerCertificate"] = secured, "true", strconv.FormatBool(mode == "require")
	}
	options["url"] += "?permitMysqlScheme=true" // under jdbc:mariadb, Spark would quote names so that they are read as text
	options["useCursorFetch"], options["tinyInt1isBit"] = "true", "false"
	zones, err := firsts(c.wire, "SELECT @@time_zone")
	if err != nil {
		return nil, c.explain(err)
	}
	options["sessionInitStatement"] = "SET time_zone = " + mysqlText(zones[0])
	return options, nil
}
