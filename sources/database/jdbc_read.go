package database

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
)

// A table is read by one task for each keysInTask of its key's range, and by at most maxTasks.
const keysInTask, maxTasks = 100_000, 16

// JDBCTable is a selection as a JDBC reader on other machines is to read it. Its columns are named c0, c1 and so on.
type JDBCTable struct {
	Options map[string]string
	// Key names one more column, by which the rows are in order, if they are read in several parts.
	Key string
	// Singles holds the columns of 32-bit floats, which come with the digits of a 64-bit one.
	Singles []int
}

// ReadOverJDBC returns how a cluster reads a selection. The server spells each value, as it
// does for Read, since a driver would turn TINYINT(1) into true and move times to its own zone.
func ReadOverJDBC(ctx context.Context, address Address, s Selection) (JDBCTable, error) {
	if address.File != "" || address.onSocket() {
		return JDBCTable{}, diag.Usagef("a cluster cannot reach %s", address).Hintf("it needs a server's host and port")
	}
	c, err := connect(ctx, address, purpose{zone: s.Zone})
	if err != nil {
		return JDBCTable{}, err
	}
	defer c.Close()
	var table JDBCTable
	table.Options, err = c.jdbcOptions()
	if err != nil {
		return table, err
	}
	table.Options["fetchsize"], table.Options["pushDownPredicate"] = "10000", "false"
	table.Options["readOnly"] = "true"
	from, keys, err := c.clusterSource(s)
	if err != nil {
		return table, c.explain(err)
	}
	columns, err := c.describe(from, nil)
	if err != nil {
		return table, c.explain(err)
	}
	var list []string
	for i, column := range columns {
		text, err := c.asText(column)
		if err != nil {
			return table, err
		}
		list = append(list, fmt.Sprintf("%s AS c%d", text, i))
		if column.exact != "" {
			table.Singles = append(table.Singles, i)
		}
	}
	ends, err := c.keyRange(from, keys, columns)
	switch {
	case err != nil:
		return table, c.explain(err)
	case ends != nil:
		table.Key, list = "position_key", append(list, "q."+c.quote(keys[0])+" AS position_key")
		tasks := min((uint64(ends.high)-uint64(ends.low))/keysInTask+1, maxTasks)
		table.Options["partitionColumn"], table.Options["numPartitions"] = table.Key, strconv.FormatUint(tasks, 10)
		table.Options["lowerBound"], table.Options["upperBound"] = strconv.FormatInt(ends.low, 10), strconv.FormatInt(ends.high, 10)
		from += " AS q"
	case len(keys) > 0:
		from = subquery(c.keepingOrder("SELECT * FROM " + from + " ORDER BY " + c.quoteAll(keys)))
	case s.Table != "":
		from += " AS q"
	}
	table.Options["dbtable"] = "(SELECT " + strings.Join(list, ", ") + " FROM " + from + ") AS selected"
	return table, nil
}

// clusterSource returns what follows FROM, and a table's primary key.
func (c *conn) clusterSource(s Selection) (from string, keys []string, err error) {
	if s.Table == "" {
		query, args, err := c.syntax.bind(s.Query, s.Params)
		if len(args) > 0 {
			err = diag.Usagef("a cluster cannot bind a query's parameters").Hintf("use them in a filter step")
		}
		return subquery(c.keepingOrder(strings.TrimRight(query, queryEnd))), nil, err
	}
	table, err := c.findExisting(s.Table)
	if err != nil {
		return "", nil, err
	}
	keys, _, err = c.uniqueKeys(table)
	return c.quoteTable(table), keys, err
}

type keyEnds struct{ low, high int64 }

// keyRange returns the ends of a primary key that is one integer column, or else nil.
func (c *conn) keyRange(from string, keys []string, columns []column) (*keyEnds, error) {
	if len(keys) != 1 || !slices.ContainsFunc(columns, func(c column) bool { return c.Name == keys[0] && c.Type.Kind == rel.Integer }) {
		return nil, nil
	}
	key := c.quote(keys[0])
	rows, err := texts(c.wire, "SELECT MIN("+key+"), MAX("+key+") FROM "+from)
	if err != nil {
		return nil, err
	}
	low, lowErr := strconv.ParseInt(rows[0][0], 10, 64)
	if high, highErr := strconv.ParseInt(rows[0][1], 10, 64); lowErr == nil && highErr == nil {
		return &keyEnds{low, high}, nil
	}
	return nil, nil // the table is empty, or its keys are past 63 bits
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
		return "", diag.Unsupportedf("the server does not know the zone %s, in which the TIMESTAMP column %q is to be read", c.zone, column.Name).
			Hintf("load its time zone tables")
	case column.respell != nil: // bits, and floats that the server would cut to six digits
		name += map[bool]string{true: " + 0e0", false: " + 0"}[column.exact != ""]
	}
	return "CAST(" + name + " AS CHAR CHARACTER SET utf8mb4)", nil
}
