package database

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// A table is read by one task for each keysInTask of its key's range, and by at most maxTasks.
const keysInTask, maxTasks = 100_000, 16

// ForCluster returns how Spark reads a selection over JDBC. The server spells each value, as it
// does for Read, since a driver would turn TINYINT(1) into true and move times to its own zone.
func ForCluster(ctx context.Context, address Address, s Selection) (sqlgen.Database, error) {
	j, err := DescribeJDBC(ctx, address, s)
	if err != nil {
		return sqlgen.Database{}, err
	}
	c, err := connect(ctx, address, purpose{zone: s.Zone})
	if err != nil {
		return sqlgen.Database{}, err
	}
	defer c.Close()
	var table sqlgen.Database
	if table.Options, err = c.jdbcOptions(j); err != nil {
		return table, err
	}
	table.Options["fetchsize"], table.Options["pushDownPredicate"] = "10000", "false"
	table.Options["readOnly"] = "true"
	columns, err := c.describe(j.From, nil)
	if err != nil {
		return table, c.explain(err)
	}
	var list []string
	for i, column := range columns {
		text, err := c.asText(column)
		if err != nil {
			return table, err
		} else if list = append(list, fmt.Sprintf("%s AS c%d", text, i)); column.exact != "" {
			table.Singles = append(table.Singles, i)
		}
	}
	from := j.From + " AS q"
	switch {
	case j.Split != "":
		table.Key, list = "position_key", append(list, "q."+c.quote(j.Split)+" AS position_key")
		tasks := min((uint64(j.High)-uint64(j.Low))/keysInTask+1, maxTasks)
		table.Options["partitionColumn"], table.Options["numPartitions"] = table.Key, strconv.FormatUint(tasks, 10)
		table.Options["lowerBound"], table.Options["upperBound"] = strconv.FormatInt(j.Low, 10), strconv.FormatInt(j.High, 10)
	case len(j.Keys) > 0:
		from = subquery(c.keepingOrder("SELECT * FROM " + j.From + " ORDER BY " + c.quoteAll(j.Keys)))
	case s.Table == "":
		query, _, err := c.syntax.bind(s.Query, s.Params)
		if from = subquery(c.keepingOrder(strings.TrimRight(query, queryEnd))); err != nil {
			return table, err
		}
	}
	table.Options["dbtable"] = "(SELECT " + strings.Join(list, ", ") + " FROM " + from + ") AS selected"
	return table, nil
}

func (c *conn) asText(column column) (string, error) {
	name := "q." + c.quote(column.Name)
	switch {
	case c.dialect != mysqlDialect && column.Type.Kind == rel.Boolean:
		return name + "::text", nil
	case c.dialect != mysqlDialect: // a cast would trim a CHAR, and add /32 to an address
		return "CASE WHEN num_nulls(" + name + ") = 0 THEN concat(" + name + ") END", nil
	case column.Type == bytesType:
		return "CONCAT(CHAR(92 USING utf8mb4), 'x', LOWER(HEX(" + name + ")))", nil
	case column.Type.Kind == rel.Timestamp && column.respell != nil:
		return "", sqlgen.Refuse("the server does not know the zone %s, in which the TIMESTAMP column %q is to be read; load its time zone tables", c.zone, column.Name)
	case column.respell != nil: // bits, and floats that the server would cut to six digits
		name += map[bool]string{true: " + 0e0", false: " + 0"}[column.exact != ""]
	}
	return "CAST(" + name + " AS CHAR CHARACTER SET utf8mb4)", nil
}

// jdbcOptions returns what makes the cluster's connections as safe as this one, and has them spell times alike.
func (c *conn) jdbcOptions(j *JDBC) (map[string]string, error) {
	options := map[string]string{"url": j.URL(), "user": j.User, "password": j.Password}
	mode := j.Options.Get("sslmode")
	if c.dialect != mysqlDialect {
		for name := range j.Options {
			options[name] = j.Options.Get(name)
		}
		options["sessionInitStatement"] = "SET bytea_output = hex; SET extra_float_digits = 3; SET TimeZone = '" + strings.ReplaceAll(c.zone.String(), "'", "''") + "'"
		return options, nil
	}
	if j.Options.Has("sslrootcert") || j.Options.Has("sslcert") {
		return nil, sqlgen.Refuse("MySQL's JDBC drivers take certificates from Java's trust store, not from sslrootcert or sslcert")
	} else if secured := map[string]string{"require": "REQUIRED", "verify-ca": "VERIFY_CA", "verify-full": "VERIFY_IDENTITY"}[mode]; secured != "" {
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
