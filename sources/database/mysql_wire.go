package database

import (
	"bufio"
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/engine/rel"
)

// mysqlWire leaves logging in and writing to the driver, and reads results from the socket itself.
// The driver parses every number, which costs most of a read's time and loses the server's spelling.
type mysqlWire struct {
	address Address
	conn    driver.Conn
	socket  net.Conn
	packets *bufio.Reader
	id      string
	busy    atomic.Bool // the server may be working on a statement
	// zone is the recipe's, and clock that of the times which the server sends.
	zone, clock *time.Location
}

// The server's error numbers.
const (
	errAccessDenied           = 1045
	errLocalInfileNotAllowed  = 1148
	errUnknownTimeZone        = 1298
	errUnsafeForBinaryLog     = 1592
	errAccessDeniedNoPassword = 1698
	errLocalInfileOffMySQL    = 3948
	errLocalInfileOffMariaDB  = 4166
)

func isMySQLError(err error, numbers ...uint16) bool {
	failure, ok := errors.AsType[*mysql.MySQLError](err)
	return ok && slices.Contains(numbers, failure.Number)
}

func logIn(ctx context.Context, a Address) (*mysqlWire, error) {
	config := mysql.NewConfig()
	config.User, config.Passwd, config.DBName, config.Logger = a.user, a.password, a.name, &mysql.NopLogger{}
	config.Net, config.Addr = "tcp", net.JoinHostPort(a.host, a.port)
	if a.onSocket() {
		config.Net, config.Addr = "unix", a.host
	}
	var err error
	config.TLS, config.AllowFallbackToPlaintext, err = a.tlsConfig()
	if err != nil {
		return nil, err
	}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeoutCause(ctx, connectTimeout, errNoAnswer)
	defer cancel()
	conn, err := connector.Connect(ctx)
	if isMySQLError(err, errAccessDenied, errAccessDeniedNoPassword) {
		return nil, &PasswordNeeded{Address: a, cause: err}
	}
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil {
		return nil, err
	}
	// The driver sets TLS up in the middle of its handshake, and has no way to ask for the connection that results.
	field := reflect.ValueOf(conn).Elem().FieldByName("netConn")
	socket := reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem().Interface().(net.Conn)
	return &mysqlWire{address: a, conn: conn, socket: socket, packets: bufio.NewReaderSize(socket, 256<<10)}, nil
}

var errNoAnswer = fmt.Errorf("no answer in %s", connectTimeout)

func dialMySQL(ctx context.Context, a Address, p purpose) (wire, error) {
	w, err := logIn(ctx, a)
	if err != nil {
		return nil, err
	}
	if err := w.setUp(p); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func (w *mysqlWire) setUp(p purpose) error {
	ids, err := firsts(w, "SELECT CONNECTION_ID()")
	if err != nil {
		return err
	}
	w.id, w.zone, w.clock = ids[0], p.zone, p.zone
	// The server would drop a connection that waits a minute, as one side of a join or the output of a sort may.
	settings := "SET NAMES utf8mb4, net_write_timeout = 86400, net_read_timeout = 86400, wait_timeout = 86400, sql_select_limit = 18446744073709551615"
	if p.writes {
		return w.exec(settings + ", sql_notes = 1, max_error_count = 64, sql_safe_updates = 0, autocommit = 1, " +
			"sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION'")
	}
	if p.resumes {
		w.clock = time.UTC
	}
	if w.clock == time.UTC {
		err = w.setClock(time.UTC)
	} else if err = w.exec("SET time_zone = " + mysqlText(w.zone.String())); isMySQLError(err, errUnknownTimeZone) {
		w.clock = currentOffset(w.zone) // most servers have no table of zones
		err = w.setClock(w.clock)
	}
	if err != nil {
		return err
	}
	settings += fmt.Sprint(", group_concat_max_len = ", engine.MaxCellBytes) // or else it cuts with a mere warning
	// The session's setting also stops the statements that would end the transaction first.
	return execAll(w, settings, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", "START TRANSACTION READ ONLY")
}

func (w *mysqlWire) setClock(offset *time.Location) error {
	return w.exec("SET time_zone = '" + time.Now().In(offset).Format("-07:00") + "'")
}

// mysqlText writes text in a way that no character and no sql_mode can change the meaning of.
func mysqlText(text string) string { return fmt.Sprintf("_utf8mb4 X'%x'", text) }

func mysqlError(err error) error {
	if failure, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return serverError{failure.Message, err}
	}
	if _, ofNetwork := errors.AsType[*net.OpError](err); ofNetwork || errors.Is(err, mysql.ErrInvalidConn) ||
		errors.Is(err, driver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errConnectionLost
	}
	return err
}

// serverError is a server's complaint without its codes.
type serverError struct {
	message string
	cause   error
}

func (e serverError) Error() string { return e.message }

func (e serverError) Unwrap() error { return e.cause }

func (w *mysqlWire) exec(sql string) error {
	w.busy.Store(true)
	defer w.busy.Store(false)
	_, err := w.conn.(driver.ExecerContext).ExecContext(context.Background(), sql, nil)
	return mysqlError(err)
}

// query binds arguments with SQL's own PREPARE, whose rows come as text like any query's.
func (w *mysqlWire) query(sql string, args []argument) (*result, error) {
	if len(args) > 0 {
		settings, variables := []string{"@decant = " + mysqlText(sql)}, make([]string, len(args))
		for i, arg := range args {
			value := mysqlText(arg.text)
			variables[i] = fmt.Sprint("@decant", i)
			if arg.number {
				value = arg.text
			}
			settings = append(settings, variables[i]+" = "+value)
		}
		if err := execAll(w, "SET "+strings.Join(settings, ", "), "PREPARE decant FROM @decant"); err != nil {
			return nil, err
		}
		sql = "EXECUTE decant USING " + strings.Join(variables, ", ")
	}
	fields, err := w.start(sql)
	if err != nil {
		return nil, err
	}
	columns := make([]column, len(fields))
	for i, field := range fields {
		columns[i] = w.column(field)
	}
	return &result{columns: columns, next: w.rows(columns)}, w.findJSON(fields, columns)
}

// findJSON tells MariaDB's JSON columns from other text, by the check that it puts on them.
// It asks on another connection, since rows are on their way on this one.
func (w *mysqlWire) findJSON(fields []mysqlField, columns []column) error {
	var other *mysqlWire
	for i, field := range fields {
		if !field.mayBeJSON() || w.zone == nil {
			continue
		}
		if other == nil {
			var err error
			other, err = logIn(context.Background(), w.address)
			if err != nil {
				return err
			}
			defer other.close()
		}
		// The catalog's list of checks is hidden from a user who may only read.
		shown, err := texts(other, "SHOW CREATE TABLE "+backquote(field.table.schema)+"."+backquote(field.table.name))
		if err == nil && strings.Contains(shown[0][1], "CHECK (json_valid("+backquote(field.originalName)+"))") {
			columns[i].Type = rel.Of(rel.JSON)
		}
	}
	return nil
}

func backquote(name string) string { return (&dialect{quoteMark: "`"}).quote(name) }

func (w *mysqlWire) interrupt() {
	// A server notices a closed socket only when it next has a row to send.
	if w.busy.Load() {
		if other, err := logIn(context.Background(), w.address); err == nil {
			_ = other.exec("KILL " + w.id) // it may have ended by itself
			other.close()
		}
	}
	_ = w.socket.Close()
}

func (w *mysqlWire) close() { _ = w.conn.Close() } // nothing is left to send
