package database

import (
	"cmp"
	"context"
	"database/sql/driver"
	"fmt"
	"net"
	"os"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"decant/engine/rel"
)

// Conn is a connection to a database.
type Conn struct {
	address Address
	conn    driver.Conn
}

// Connect opens a connection whose transactions only read.
func Connect(ctx context.Context, address Address) (*Conn, error) {
	config := mysql.NewConfig()
	config.User = cmp.Or(address.url.User.Username(), os.Getenv("USER"))
	config.Passwd = cmp.Or(address.password, os.Getenv("MYSQL_PWD"))
	config.Net, config.Addr = "tcp", net.JoinHostPort(cmp.Or(address.url.Hostname(), "localhost"), cmp.Or(address.url.Port(), "3306"))
	config.DBName = strings.TrimPrefix(address.url.Path, "/")
	config.Timeout, config.Logger = 10*time.Second, &mysql.NopLogger{}
	// The server would drop a reader that waits a minute, as one side of a join may.
	config.Params = map[string]string{"net_write_timeout": "86400"}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	conn, err := connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %w", address, err)
	}
	c := &Conn{address: address, conn: conn}
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY", nil); err != nil {
		c.Close()
		return nil, fmt.Errorf("%s: %w", address, err)
	}
	return c, nil
}

// Close ends the connection.
func (c *Conn) Close() { _ = c.conn.Close() } // nothing was written

func quote(name string) string { return "`" + strings.ReplaceAll(name, "`", "``") + "`" }

// Tables lists the tables and views of the connection's database, or of all as schema.table if it names none.
func (c *Conn) Tables(ctx context.Context) ([]string, error) {
	return c.strings(ctx, `SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name) FROM information_schema.tables
		WHERE table_schema = DATABASE() OR DATABASE() IS NULL AND table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys')
		ORDER BY 1`)
}

// TableQuery returns the query that reads a table in the order of its primary key.
func (c *Conn) TableQuery(ctx context.Context, table string) (string, error) {
	var schema any
	from := quote(table)
	if before, after, qualified := strings.Cut(table, "."); qualified {
		schema, table, from = before, after, quote(before)+"."+quote(after)
	}
	keys, err := c.strings(ctx, `SELECT column_name FROM information_schema.statistics
		WHERE table_schema = COALESCE(?, DATABASE()) AND table_name = ? AND index_name = 'PRIMARY' ORDER BY seq_in_index`, schema, table)
	for i, key := range keys {
		keys[i] = quote(key)
	}
	if len(keys) > 0 {
		from += " ORDER BY " + strings.Join(keys, ", ")
	}
	return "SELECT * FROM " + from, err
}

// columnType returns the type of a result's column, and whether it holds bytes and not text.
func columnType(rows driver.Rows, i int) (t rel.Type, binary bool) {
	switch name := strings.TrimPrefix(rows.(driver.RowsColumnTypeDatabaseTypeName).ColumnTypeDatabaseTypeName(i), "UNSIGNED "); name {
	case "TINYINT", "SMALLINT", "MEDIUMINT", "INT", "YEAR":
		return rel.Of(rel.Integer), false
	case "BIGINT", "BIT":
		return rel.Exact(0), name == "BIT"
	case "DECIMAL":
		digits, scale, _ := rows.(driver.RowsColumnTypePrecisionScale).ColumnTypePrecisionScale(i)
		t = rel.Exact(int(min(scale, rel.WideDigits-1)))
		t.Wide, t.Loose = digits >= rel.NarrowDigits, digits >= rel.WideDigits
		return t, false
	case "FLOAT", "DOUBLE":
		return rel.Of(rel.Float), false
	case "DATE": // 0000-00-00 is no date
		return rel.Type{Kind: rel.Date, Loose: true}, false
	case "DATETIME", "TIMESTAMP":
		return rel.Type{Kind: rel.Timestamp, Loose: true}, false
	case "JSON":
		return rel.Of(rel.JSON), false
	default:
		return rel.Of(rel.Text), strings.Contains(name, "BINARY") || strings.Contains(name, "BLOB") || name == "GEOMETRY"
	}
}
