package mysql

import (
	"bufio"
	"cmp"
	"context"
	sqldriver "database/sql/driver"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	gomysql "github.com/go-sql-driver/mysql"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// conn leaves logging in and writing to the client library, and reads results from the socket itself.
// The library would parse every number, which takes most of a read's time and loses the server's spelling.
type conn struct {
	endpoint driver.Endpoint
	client   sqldriver.Conn
	socket   *socket
	packets  *bufio.Reader
	// id is the server's number for the connection.
	id   string
	busy atomic.Bool // the server may be working on a statement
	// zone is the recipe's, and sessionZone is that of the times which the server sends.
	// Both are nil in a connection that only assists another.
	zone, sessionZone *time.Location
	// serverZone is the server's own name for its zone, and serverMode is its sql_mode.
	serverZone, serverMode string
	// keepsServerZone says that the recipe names no zone.
	keepsServerZone bool
	isMariaDB       bool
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

// hasNumber reports whether err is a server's error with one of the numbers.
func hasNumber(err error, numbers ...uint16) bool {
	failure, ok := errors.AsType[*gomysql.MySQLError](err)
	return ok && slices.Contains(numbers, failure.Number)
}

// logIn opens a connection whose session has the server's default settings.
func logIn(ctx context.Context, e driver.Endpoint) (*conn, error) {
	socket, err := newSocket(e)
	if err != nil {
		return nil, err
	}
	config := gomysql.NewConfig()
	config.User, config.Passwd = e.User, e.Password
	config.DBName = e.Database
	config.Logger = &gomysql.NopLogger{}
	config.DialFunc = socket.dial
	config.Net, config.Addr = "tcp", net.JoinHostPort(e.Host, e.Port)
	if e.OnSocket() {
		config.Net, config.Addr = "unix", e.Host
	}
	if name := e.Settings.Get("application_name"); name != "" {
		config.ConnectionAttributes = "program_name:" + strings.ReplaceAll(name, ",", " ") // a comma would start another
	}
	connector, err := gomysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	timeout := cmp.Or(e.Timeout, driver.ConnectTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer in %s", timeout))
	defer cancel()
	client, err := connector.Connect(ctx)
	switch {
	case err == nil:
		return &conn{endpoint: e, client: client, socket: socket, packets: bufio.NewReaderSize(socket, 256<<10)}, nil
	case hasNumber(err, errAccessDenied, errAccessDeniedNoPassword):
		return nil, &driver.AccessDenied{Cause: err}
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case socket.tlsFailure != nil && socket.optional:
		return nil, diag.Errorf("TLS failed: %w", socket.tlsFailure).
			Hintf("an old server may have nothing newer than TLS 1.1; ?sslmode=disable connects without encryption")
	}
	return nil, cmp.Or(socket.tlsFailure, err)
}

func (c *conn) Clock() *time.Location { return nil }

// Dial implements driver.Dialect.
func (Dialect) Dial(ctx context.Context, e driver.Endpoint, options driver.Options) (driver.Conn, error) {
	c, err := logIn(ctx, e)
	if err != nil {
		return nil, err
	}
	if err := c.setUp(options); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *conn) setUp(options driver.Options) error {
	session, err := driver.Texts(c, "SELECT CONNECTION_ID(), IF(@@max_error_count > 1, @@max_error_count, 0), @@time_zone, @@sql_mode, VERSION()")
	if err != nil {
		return err
	}
	c.isMariaDB = strings.Contains(session[0][4], "MariaDB")
	c.id, c.serverZone, c.serverMode, c.keepsServerZone = session[0][0], session[0][2], session[0][3], options.ServerZone
	c.zone, c.sessionZone = options.Zone, options.Zone
	// The server would drop a connection that waits a minute, as one side of a join or the output of a sort may.
	settings := "SET NAMES utf8mb4, net_write_timeout = 86400, net_read_timeout = 86400, wait_timeout = 86400, " +
		"sql_select_limit = 18446744073709551615"
	if options.Writes {
		// Only an administrator may set max_error_count on MySQL 8, and the usual value will do.
		if session[0][1] == "0" {
			settings += ", max_error_count = 64"
		}
		mode := "STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION"
		if strings.Contains(c.serverMode, "NO_ZERO_IN_DATE") {
			mode += ",NO_ZERO_IN_DATE"
		}
		return c.Exec(settings + ", sql_notes = 1, sql_safe_updates = 0, autocommit = 1, sql_mode = '" + mode + "'")
	}
	if !options.ServerZone {
		if options.Resumable {
			c.sessionZone = time.UTC
		}
		err := c.setSessionZone()
		if options.StoredOnly && hasNumber(err, errUnknownTimeZone) {
			c.sessionZone = time.UTC
			err = c.setSessionZone()
		}
		if err != nil {
			return err
		}
	}
	// GROUP_CONCAT would cut a longer value, with only a warning.
	settings += fmt.Sprint(", group_concat_max_len = ", engine.MaxCellBytes)
	// The session is read-only too, which stops the statements that would end the transaction first.
	return driver.ExecAll(c, settings, "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY", "START TRANSACTION READ ONLY")
}

// grammarModes are the parts of sql_mode that change what a condition means.
var grammarModes = []string{"ANSI_QUOTES", "PIPES_AS_CONCAT", "HIGH_NOT_PRECEDENCE", "NO_BACKSLASH_ESCAPES"}

func (c *conn) AsReader(work func(roughZone bool) error) error {
	before, err := driver.Texts(c, "SELECT @@time_zone, @@sql_mode")
	if err != nil {
		return err
	}
	set := func(zone, mode string) error {
		return c.Exec("SET time_zone = " + literal(zone) + ", sql_mode = " + literal(mode))
	}
	zone, mode := before[0][0], before[0][1]
	grammar := slices.DeleteFunc(strings.Split(c.serverMode, ","), func(part string) bool { return !slices.Contains(grammarModes, part) })
	if err := set(c.serverZone, strings.Join(append(grammar, mode), ",")); err != nil {
		return err
	}
	if !c.keepsServerZone {
		if err := c.setSessionZone(); err != nil {
			return err
		}
	}
	_, nextChange := time.Now().In(c.zone).ZoneBounds()
	rough := c.sessionZone != c.zone && !nextChange.IsZero() && nextChange.Before(time.Now().AddDate(1, 0, 0))
	c.sessionZone = c.zone
	if err := work(rough); err != nil {
		return err
	}
	return set(zone, mode)
}

// setSessionZone gives the server the session's zone. Most servers have no table of zones, and get its current offset.
func (c *conn) setSessionZone() error {
	if c.sessionZone == time.UTC {
		return c.setOffset(time.UTC)
	}
	err := c.Exec("SET time_zone = " + literal(c.sessionZone.String()))
	if !hasNumber(err, errUnknownTimeZone) {
		return err
	}
	c.sessionZone = driver.CurrentOffset(c.sessionZone)
	err = c.setOffset(c.sessionZone)
	if hasNumber(err, errUnknownTimeZone) { // MariaDB's offsets end at +13:00
		return diag.Errorf("the server can run no query, view or where in the time zone %s: %w", c.zone, err).
			Hintf("load its zone tables with mysql_tzinfo_to_sql, or take timezone out of the recipe")
	}
	return err
}

func (c *conn) setOffset(offset *time.Location) error {
	return c.Exec("SET time_zone = " + offsetLiteral(offset))
}

func offsetLiteral(offset *time.Location) string { return time.Now().In(offset).Format("'-07:00'") }

// literal writes text in a way that no character and no sql_mode can change the meaning of.
func literal(text string) string { return fmt.Sprintf("_utf8mb4 X'%x'", text) }

// translate returns the error that stands for one of the client library.
func translate(err error) error {
	if failure, ok := errors.AsType[*gomysql.MySQLError](err); ok {
		if isOfRow(failure) {
			return refusal(fmt.Sprint(failure.Number), failure.Message, err)
		}
		return driver.ServerError{Message: failure.Message, Cause: err}
	}
	_, ofNetwork := errors.AsType[*net.OpError](err)
	if ofNetwork || errors.Is(err, gomysql.ErrInvalidConn) ||
		errors.Is(err, sqldriver.ErrBadConn) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return driver.ErrConnectionLost
	}
	return err
}

func (c *conn) Exec(sql string) error {
	c.busy.Store(true)
	defer c.busy.Store(false)
	_, err := c.client.(sqldriver.ExecerContext).ExecContext(context.Background(), sql, nil)
	return translate(err)
}

// Query binds arguments with SQL's own PREPARE, whose rows come as text like any query's.
func (c *conn) Query(sql string, args []driver.Argument) (*driver.Result, error) {
	if len(args) > 0 {
		settings := []string{"@decant = " + literal(sql)}
		variables := make([]string, len(args))
		for i, arg := range args {
			arg.Number = arg.Number || c.needsNumber(sql, i, arg.Text)
			variables[i] = fmt.Sprint("@decant", i)
			settings = append(settings, variables[i]+" = "+argumentSQL(arg))
		}
		if err := driver.ExecAll(c, "SET "+strings.Join(settings, ", "), "PREPARE decant FROM @decant"); err != nil {
			return nil, err
		}
		sql = "EXECUTE decant USING " + strings.Join(variables, ", ")
	}
	fields, err := c.start(sql)
	if err != nil {
		return nil, err
	}
	columns := make([]driver.Column, len(fields))
	for i, field := range fields {
		columns[i] = c.column(field)
	}
	return &driver.Result{Columns: columns, Next: c.rows(columns)}, c.findJSON(fields, columns)
}

func (c *conn) Interrupt() {
	// A server notices a closed socket only when it next has a row to send.
	if c.busy.Load() {
		if other, err := logIn(context.Background(), c.endpoint); err == nil {
			_ = other.Exec("KILL " + c.id) // it may have ended by itself
			other.Close()
		}
	}
	_ = c.socket.Close()
}

func (c *conn) Close() { _ = c.client.Close() } // nothing is left to send
