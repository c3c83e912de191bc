package database

import (
	"net"
	"net/url"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// jdbcServer returns the address's dialect, if other machines can reach the database.
func (a Address) jdbcServer() (driver.Server, bool) {
	server, ok := a.dialect.(driver.Server)
	return server, ok && !a.endpoint.OnSocket()
}

// jdbcOptions returns the options with which a cluster connects as c has.
func (c *conn) jdbcOptions(server driver.Server) (map[string]string, error) {
	e := c.full.endpoint
	address := "jdbc:" + c.Scheme + "://" + net.JoinHostPort(e.Host, e.Port) + "/" + url.PathEscape(e.Database)
	options, err := server.JDBCOptions(c.Conn, e, address)
	if diag.AsUsage(err) != nil { // the recipe is at fault, and not the database
		return nil, err
	}
	if err != nil {
		return nil, c.explain(err)
	}
	options["user"], options["password"] = e.User, e.Password
	return options, nil
}
