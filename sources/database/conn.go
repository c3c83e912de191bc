package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"decant/engine"
	"decant/engine/diag"
)

// connectTimeout bounds the wait for a server to let a connection in, or to take a request to cancel.
const connectTimeout = 10 * time.Second

// conn is a connection to a database.
type conn struct {
	*dialect
	wire
	// given is the address for messages, and full has the user's settings added.
	given, full Address
	zone        *time.Location

	ctx       context.Context
	stop      func() // interrupts the wire once, and waits for that
	forgetCtx func() bool
}

// connect opens a connection. When ctx ends, so does the statement that runs on it.
func connect(ctx context.Context, address Address, purpose purpose) (*conn, error) {
	if purpose.zone == nil {
		purpose.zone = time.UTC
	}
	w, full, err := dial(ctx, address, purpose)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	c := &conn{dialect: address.dialect, wire: w, given: address, full: full, zone: purpose.zone, ctx: ctx, stop: sync.OnceFunc(w.interrupt)}
	c.forgetCtx = context.AfterFunc(ctx, c.stop)
	return c, nil
}

// Close ends the connection.
func (c *conn) Close() {
	if !c.forgetCtx() {
		c.stop() // the process may be about to exit, and the server has to hear of it first
	}
	c.close()
}

// explain leads an error with the database that it came from.
func (c *conn) explain(err error) error {
	if err == nil {
		return nil
	}
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	return fmt.Errorf("%s: %w", c.given, err)
}

// errConnectionLost stands for the many ways in which drivers say so. It must never be io.EOF, which ends a stream well.
var errConnectionLost = errors.New("the connection to the server was lost")

func execAll(w wire, statements ...string) error {
	for _, sql := range statements {
		if sql == "" {
			continue
		}
		if err := w.exec(sql); err != nil {
			return err
		}
	}
	return nil
}

// texts returns the rows of a small query as the server spells them, with null as empty text.
func texts(w wire, sql string, args ...argument) ([][]string, error) {
	result, err := w.query(sql, args)
	if err != nil {
		return nil, err
	}
	out, row := engine.NewBuilder(0), make([]engine.Cell, len(result.columns))
	defer out.Release()
	var rows [][]string
	for {
		if err := result.next(out, row); errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return nil, err
		}
		values := make([]string, len(row))
		for i, cell := range row {
			values[i] = string(cell.In(out.Data))
		}
		rows = append(rows, values)
	}
}

// firsts returns the first column of a small query.
func firsts(w wire, sql string, args ...argument) ([]string, error) {
	rows, err := texts(w, sql, args...)
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values, err
}

// addresses returns the ways to the database: a server on this machine has its port and its sockets.
func (c *conn) addresses() ([]Address, error) {
	all := []Address{c.given, c.full}
	if !c.full.onSocket() && !c.full.onLoopback() {
		return all, nil
	}
	rows, err := texts(c.wire, c.catalog.listens)
	if err != nil {
		return nil, err
	}
	port, hosts := rows[0][0], strings.Split(rows[0][1], ",")
	if !c.full.onSocket() && port != c.full.port { // a tunnel leads to another machine's sockets
		return all, nil
	}
	for _, host := range append(hosts, "localhost") {
		other := c.full
		other.host, other.port = strings.TrimSpace(host), port
		if other.host != "" {
			all = append(all, other)
		}
		other.port = ""
		if other.onSocket() && c.dialect == mysqlDialect { // PostgreSQL's socket is named after its port
			all = append(all, other)
		}
	}
	return all, nil
}

// Tables lists the tables and views, as schema.table where there are schemas to tell apart.
func Tables(ctx context.Context, address Address) ([]string, error) {
	c, err := connect(ctx, address, purpose{})
	if err != nil {
		return nil, err
	}
	defer c.Close()
	tables, err := firsts(c.wire, c.catalog.tables)
	return tables, c.explain(err)
}

type tableName struct{ schema, name string }

func (t tableName) args() []argument { return []argument{{text: t.schema}, {text: t.name}} }

func (c *conn) quoteTable(t tableName) string {
	if t.schema == "" {
		return c.quote(t.name)
	}
	return c.quote(t.schema) + "." + c.quote(t.name)
}

type tableKind string

const (
	absent tableKind = ""
	view   tableKind = "view"
	// noRollback is a table whose engine knows no transactions.
	noRollback tableKind = "no rollback"
)

// find looks a table up, first by its whole name and then as schema.table. If it is absent, the name is where it would be made.
func (c *conn) find(written string) (table tableName, kind tableKind, err error) {
	readings := []tableName{{name: written}}
	if schema, name, qualified := strings.Cut(written, "."); qualified && c.given.File == "" {
		readings = append(readings, tableName{schema, name})
	}
	for _, table = range readings {
		rows, err := texts(c.wire, c.catalog.find, table.args()...)
		if err != nil {
			return table, absent, err
		}
		if len(rows) > 0 {
			return tableName{rows[0][0], rows[0][1]}, tableKind(rows[0][2]), nil
		}
	}
	return table, absent, nil
}

// findExisting is find for a table that is to be read.
func (c *conn) findExisting(written string) (tableName, error) {
	table, kind, err := c.find(written)
	if err != nil || kind != absent {
		return table, err
	}
	tables, _ := firsts(c.wire, c.catalog.tables) // they are only a hint
	return table, diag.Errorf("table %q doesn't exist", written).Hintf("%s", diag.Suggest(written, tables))
}

// uniqueKeys returns the columns of a table's primary key, and of each of its unique indexes.
func (c *conn) uniqueKeys(table tableName) (primary []string, all map[string][]string, err error) {
	rows, err := texts(c.wire, c.catalog.keys, table.args()...)
	all = map[string][]string{}
	for _, row := range rows {
		isPrimary, index, name := row[0] == "1", row[1], row[2]
		all[index] = append(all[index], name)
		if isPrimary {
			primary = all[index]
		}
	}
	return primary, all, err
}
