package database

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"decant/engine/diag"
	"decant/sources/database/driver"
)

// conn is a dialect's connection, tied to a context.
type conn struct {
	driver.Conn
	driver.Traits
	dialect driver.Dialect
	// given is the address for messages, and full has the user's settings added.
	given, full Address
	zone        *time.Location

	ctx context.Context
	// stop interrupts the connection once, and waits until that is done.
	stop func()
	// detach keeps the end of ctx from calling stop. It reports false if it came too late.
	detach func() bool
}

// connect opens a connection. When ctx ends, so does the statement that runs on it.
func connect(ctx context.Context, address Address, options driver.Options) (*conn, error) {
	options.Zone = cmp.Or(options.Zone, time.UTC)
	options.ServerZone = address.serverZone
	opened, full, err := dial(ctx, address, options)
	if err != nil {
		return nil, diag.Errorf("cannot connect to %s: %w", address, err)
	}
	c := &conn{
		Conn: opened, Traits: address.dialect.Traits(), dialect: address.dialect,
		given: address, full: full, zone: options.Zone, ctx: ctx, stop: sync.OnceFunc(opened.Interrupt),
	}
	c.detach = context.AfterFunc(ctx, c.stop)
	return c, nil
}

// cleanUp runs work on a second connection, which an interrupt has not ended. It does nothing if it cannot connect.
func (c *conn) cleanUp(work func(other *conn)) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.ctx), driver.ConnectTimeout)
	defer cancel()
	other, err := connect(ctx, c.full, driver.Options{Writes: true})
	if err != nil {
		return
	}
	defer other.Close()
	work(other)
}

// Close ends the connection.
func (c *conn) Close() {
	if !c.detach() {
		c.stop() // the process may be about to exit, and the server has to hear of it first
	}
	c.Conn.Close()
}

// explain names the database that an error came from.
func (c *conn) explain(err error) error {
	if err == nil {
		return nil
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	return diag.Errorf("%s: %w", c.given, err)
}

// addresses returns the ways to the database: a server on this machine has its port and its sockets.
func (c *conn) addresses() ([]Address, error) {
	all := []Address{c.given, c.full}
	if c.full.File != "" || !c.full.endpoint.OnSocket() && !c.full.endpoint.OnLoopback() {
		return all, nil
	}
	rows, err := driver.Texts(c.Conn, c.Catalog.Listeners)
	if err != nil {
		return nil, err
	}
	port := rows[0][0]
	sockets := strings.Split(rows[0][1], ",")
	if !c.full.endpoint.OnSocket() && port != c.full.endpoint.Port { // a tunnel leads to another machine's sockets
		return all, nil
	}
	if rows[0][1] == "" && !c.full.endpoint.OnSocket() {
		sockets = []string{anySocket}
	}
	if c.full.endpoint.OnSocket() {
		sockets = append(sockets, c.full.realSocket())
	}
	for _, host := range append(sockets, "localhost") {
		other := c.full
		other.endpoint.Host, other.endpoint.Port = strings.TrimSpace(host), port
		if other.endpoint.Host != "" {
			all = append(all, other)
		}
		other.endpoint.Port = ""
		if other.endpoint.OnSocket() && !c.SocketHasPort {
			all = append(all, other)
		}
	}
	return all, nil
}

// ignoreInterrupts lets the connection outlive its context. It fails if that has ended already.
func (c *conn) ignoreInterrupts() error {
	if !c.detach() {
		return c.ctx.Err()
	}
	c.detach = func() bool { return true }
	return nil
}

// runLast runs the statements that end a write.
func (c *conn) runLast(statements ...string) error {
	err := driver.ExecAll(c.Conn, statements...)
	if errors.Is(err, driver.ErrConnectionLost) {
		return diag.Errorf("%w at the very end, so look whether the table has the rows", err)
	}
	return err
}
