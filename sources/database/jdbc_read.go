package database

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/sources/database/driver"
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

// ReadOverJDBC returns how a cluster reads a selection. The server formats each value, as it
// does for Read, since a JDBC driver would turn TINYINT(1) into true and move times to its own zone.
func ReadOverJDBC(ctx context.Context, address Address, s Selection) (JDBCTable, error) {
	server, reachable := address.jdbcServer()
	if !reachable {
		return JDBCTable{}, diag.Usagef("a cluster cannot reach %s", address).Hintf("it needs a server's host and port")
	}
	c, err := connect(ctx, address, driver.Options{Zone: s.Zone})
	if err != nil {
		return JDBCTable{}, err
	}
	defer c.Close()
	var table JDBCTable
	table.Options, err = c.jdbcOptions(server)
	if err != nil {
		return table, err
	}
	table.Options["fetchsize"] = "10000"
	table.Options["pushDownPredicate"] = "false"
	table.Options["readOnly"] = "true"
	from, source, keys, err := c.clusterSource(s)
	if err != nil {
		return table, c.explain(err)
	}
	columns, err := c.describe(from, nil, source)
	if err != nil {
		return table, c.explain(err)
	}
	var list []string
	for i, column := range columns {
		text, err := server.AsText("q."+c.Quote(column.Name), column, c.zone)
		if err != nil {
			return table, err
		}
		list = append(list, fmt.Sprintf("%s AS c%d", text, i))
		if column.Exact != "" && column.Type.Kind == rel.Float {
			table.Singles = append(table.Singles, i)
		}
	}
	ends, err := c.keyRange(from, keys, columns)
	switch {
	case err != nil:
		return table, c.explain(err)
	case ends != nil:
		table.Key = "position_key"
		list = append(list, "q."+c.Quote(keys[0])+" AS position_key")
		tasks := min((uint64(ends.high)-uint64(ends.low))/keysInTask+1, maxTasks)
		table.Options["partitionColumn"] = table.Key
		table.Options["numPartitions"] = strconv.FormatUint(tasks, 10)
		table.Options["lowerBound"] = strconv.FormatInt(ends.low, 10)
		table.Options["upperBound"] = strconv.FormatInt(ends.high, 10)
		from += " AS q"
	case len(keys) > 0:
		from = driver.Subquery(c.dialect.KeepOrder("SELECT " + c.QuoteAll(columnNames(columns)) + " FROM " + from + " ORDER BY " + c.QuoteAll(keys)))
	case s.Table != "":
		from += " AS q"
	}
	table.Options["dbtable"] = "(SELECT " + strings.Join(list, ", ") + " FROM " + from + ") AS selected"
	return table, nil
}

// clusterSource returns what follows FROM, and a table's name and primary key.
func (c *conn) clusterSource(s Selection) (from string, table driver.TableName, keys []string, err error) {
	if s.Table == "" {
		query, args, err := bind(c.Syntax, s.Query, s.Params)
		if len(args) > 0 {
			err = diag.Usagef("a cluster cannot bind a query's parameters").Hintf("use them in a filter step")
		}
		return driver.Subquery(c.dialect.KeepOrder(driver.TrimQuery(query))), table, nil, err
	}
	table, _, err = c.findExisting(s.Table)
	if err != nil {
		return "", table, nil, err
	}
	keys, _, err = c.uniqueKeys(table)
	return c.QuoteTable(table), table, keys, err
}

type keyEnds struct{ low, high int64 }

// keyRange returns the ends of a primary key that is one integer column, or else nil.
func (c *conn) keyRange(from string, keys []string, columns []driver.Column) (*keyEnds, error) {
	isIntegerKey := func(column driver.Column) bool { return column.Name == keys[0] && column.Type.Kind == rel.Integer }
	if len(keys) != 1 || !slices.ContainsFunc(columns, isIntegerKey) {
		return nil, nil
	}
	key := c.Quote(keys[0])
	rows, err := driver.Texts(c.Conn, "SELECT MIN("+key+"), MAX("+key+") FROM "+from)
	if err != nil {
		return nil, err
	}
	low, lowErr := strconv.ParseInt(rows[0][0], 10, 64)
	high, highErr := strconv.ParseInt(rows[0][1], 10, 64)
	if lowErr == nil && highErr == nil {
		return &keyEnds{low, high}, nil
	}
	return nil, nil // the table is empty, or its keys are past 63 bits
}
