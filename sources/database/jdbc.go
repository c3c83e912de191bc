package database

import (
	"context"
	"net"
	"net/url"
	"slices"
	"strconv"

	"decant/engine/fault"
	"decant/engine/rel"
)

// JDBC is what another engine needs to read a table or query for itself.
type JDBC struct {
	// Kind is mysql or postgresql.
	Kind                                 string
	Host, Port, Database, User, Password string
	// Options holds the URL's sslmode, sslrootcert, sslcert and sslkey.
	Options url.Values
	// From is the quoted table, or the query in brackets with a name.
	From string
	// Keys is the table's primary key.
	Keys []string
	// Split is the primary key if that is one integer column, whose values lie in [Low, High].
	Split     string
	Low, High int64
}

// URL returns the address without user, password and options.
func (j *JDBC) URL() string {
	return "jdbc:" + j.Kind + "://" + net.JoinHostPort(j.Host, j.Port) + "/" + url.PathEscape(j.Database)
}

// DescribeJDBC connects, and finds how a selection can be read in parts.
func DescribeJDBC(ctx context.Context, address Address, s Selection) (*JDBC, error) {
	if address.File != "" || address.onSocket() {
		return nil, fault.Usagef("a cluster cannot reach %s; it needs a server's host and port", address)
	}
	c, err := connect(ctx, address, purpose{zone: s.Zone})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	a := c.full
	j := &JDBC{Kind: c.name, Host: a.host, Port: a.port, Database: a.name, User: a.user, Password: a.password, Options: a.options}
	if s.Table != "" {
		return j, c.explain(c.describeTable(j, s.Table))
	}
	sql, args, err := c.syntax.bind(s.Query, s.Params)
	if j.From = subquery(sql); len(args) > 0 {
		return nil, fault.Usagef("a cluster cannot bind a query's parameters; use them in a filter step")
	}
	return j, err
}

func (c *conn) describeTable(j *JDBC, written string) error {
	table, err := c.findExisting(written)
	if err != nil {
		return err
	}
	j.From = c.quoteTable(table)
	if j.Keys, _, err = c.uniqueKeys(table); err != nil || len(j.Keys) != 1 {
		return err
	}
	columns, err := c.describe(j.From, nil)
	if !slices.ContainsFunc(columns, func(c column) bool { return c.Name == j.Keys[0] && c.Type.Kind == rel.Integer }) {
		return err
	}
	key := c.quote(j.Keys[0])
	ends, err := texts(c.wire, "SELECT MIN("+key+"), MAX("+key+") FROM "+j.From)
	if err != nil {
		return err
	}
	low, lowErr := strconv.ParseInt(ends[0][0], 10, 64)
	if high, highErr := strconv.ParseInt(ends[0][1], 10, 64); lowErr == nil && highErr == nil { // or else it is empty, or past 63 bits
		j.Split, j.Low, j.High = j.Keys[0], low, high
	}
	return nil
}
