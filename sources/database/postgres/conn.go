package postgres

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"decant/engine"
	"decant/engine/diag"
	"decant/sources/database/driver"
)

// conn asks for every value as text, which is the server's own spelling.
type conn struct {
	client *pgconn.PgConn
	socket net.Conn
	busy   atomic.Bool // the server may be working on a statement
	// unanswered says that nothing has come back yet for a query.
	unanswered atomic.Bool
	// serverZone is the time zone that the session began in.
	serverZone string
	// useZone puts a transaction in the recipe's time zone. It is empty if the recipe names none.
	useZone string
}

// newConfig leaves the environment, ~/.pgpass and TLS to the client library, which reads them as psql does.
func newConfig(e driver.Endpoint) (*pgconn.Config, error) {
	settings := map[string]string{"host": e.Host, "port": e.Port, "user": e.User, "dbname": e.Database}
	for key := range e.TLS {
		settings[key] = e.TLS.Get(key)
	}
	settings["application_name"] = cmp.Or(e.Settings.Get("application_name"), "decant")
	settings["channel_binding"], settings["options"] = e.Settings.Get("channel_binding"), e.Settings.Get("options")
	settings["client_encoding"] = "UTF8" // a pool keeps this one for each client
	settings["search_path"] = e.Settings.Get("currentSchema")
	if settings["sslrootcert"] != "" && settings["sslmode"] == "" {
		settings["sslmode"] = "verify-ca"
	}
	text := ""
	escaper := strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range settings {
		if value != "" {
			text += " " + key + "='" + escaper.Replace(value) + "'"
		}
	}
	config, err := pgconn.ParseConfig(text)
	if err != nil {
		return nil, diag.Usagef("%w", err)
	}
	if e.Password != "" {
		config.Password = e.Password
	}
	config.ConnectTimeout = cmp.Or(e.Timeout, driver.ConnectTimeout)
	return config, nil
}

// Complete implements driver.Dialect.
func (Dialect) Complete(e driver.Endpoint) (driver.Endpoint, error) {
	config, err := newConfig(e)
	if err != nil {
		return e, err
	}
	return driver.Endpoint{
		User: config.User, Password: config.Password,
		Host: config.Host, Port: strconv.Itoa(int(config.Port)), Database: config.Database,
		TLS: e.TLS, Settings: e.Settings, Timeout: e.Timeout,
	}, nil
}

// setFormats lasts for one transaction, after which a pool may give the connection to another client.
const setFormats = "SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3; SET LOCAL bytea_output = hex; " +
	"SET LOCAL standard_conforming_strings = on"

// Dial implements driver.Dialect.
func (Dialect) Dial(ctx context.Context, e driver.Endpoint, options driver.Options) (driver.Conn, error) {
	config, err := newConfig(e)
	if err != nil {
		return nil, err
	}
	client, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, translateRefusal(err)
	}
	c := &conn{client: client, socket: client.Conn(), serverZone: client.ParameterStatus("TimeZone")}
	if !options.ServerZone {
		c.useZone = "SET LOCAL TimeZone = " + literal(options.Zone.String())
	}
	if options.Writes {
		return c, nil
	}
	if err := c.Exec("BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + setFormats + "; " + c.useZone); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

func (c *conn) AsReader(work func(roughZone bool) error) error {
	if err := driver.ExecAll(c, c.useZone); err != nil {
		return err
	}
	if err := work(false); err != nil {
		return err
	}
	return c.Exec("SET LOCAL TimeZone = " + literal(c.serverZone))
}

func (c *conn) Clock() *time.Location {
	zone, _ := time.LoadLocation(c.serverZone) // a bare offset has no name, and skips no time
	return zone
}

// literal returns text as SQL.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// translateRefusal returns the error that stands for a failure to connect.
func translateRefusal(err error) error {
	const invalidPassword = "28P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		if failure.Code == invalidPassword {
			return &driver.AccessDenied{Cause: translate(failure)}
		}
		return translate(failure)
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure // the library would repeat it for each way that it tried
	}
	return err
}

// translate returns the error that stands for one of the client library. The server's hint becomes its hint.
func translate(err error) error {
	if err == nil {
		return nil
	}
	failure, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return driver.ErrConnectionLost
	}
	reason := failure.Message
	for _, more := range []string{failure.Detail, copyLine.ReplaceAllString(failure.Where, "")} {
		if more != "" {
			reason += "; " + strings.TrimSuffix(more, ".")
		}
	}
	err = diag.Errorf("%w", driver.ServerError{Message: reason, Cause: err}).Hintf("%s", strings.TrimSuffix(failure.Hint, "."))
	if rowStates.MatchString(failure.Code) {
		// The detail of a failing row holds its defaults, which may differ each time. That of a key holds only the key.
		fault := failure.Message
		if failure.Code == foreignKeyViolation {
			fault += failure.Detail
		}
		return &driver.Refusal{Fault: fault, Cause: err}
	}
	return err
}

const foreignKeyViolation = "23503"

var (
	// rowStates matches the errors about a row's values: bad data, a broken constraint, a key too long, and a trigger's exception.
	rowStates = regexp.MustCompile(`^(22|23|54000|P0001)`)
	// copyLine matches the server's count of a statement's rows, which is not the source's.
	copyLine = regexp.MustCompile(`(?s)\n?COPY [^\n]*?, line \d+(, |: .*|$)`)
)

func (c *conn) Exec(sql string) error {
	c.busy.Store(true)
	defer c.busy.Store(false)
	return translate(c.client.Exec(context.Background(), sql).Close())
}

func (c *conn) Query(sql string, args []driver.Argument) (*driver.Result, error) {
	ctx := context.Background() // Interrupt ends the query
	c.busy.Store(true)
	described, err := c.client.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, translate(err)
	}
	tables, err := c.tablesOf(described.Fields)
	if err != nil {
		return nil, err
	}
	columns := make([]driver.Column, len(described.Fields))
	forms := make([]engine.Form, len(described.Fields))
	for i, field := range described.Fields {
		columns[i] = newColumn(field)
		columns[i].Table = tables[field.TableOID]
		forms[i] = columns[i].Form()
	}
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = append([]byte{}, arg.Text...) // nil would be null
	}
	c.unanswered.Store(true)
	reader := c.client.ExecParams(ctx, sql, values, nil, nil, nil)
	c.unanswered.Store(false)
	return &driver.Result{Columns: columns, Next: func(out *engine.Builder, row []engine.Cell) error {
		if !reader.NextRow() {
			defer c.busy.Store(false)
			if _, err := reader.Close(); err != nil {
				return translate(err)
			}
			return io.EOF
		}
		for i, value := range reader.Values() {
			row[i] = 0
			if len(value) > engine.MaxCellBytes {
				return driver.CellTooLarge(columns[i].Name)
			}
			if value != nil {
				row[i] = out.Add(value, forms[i])
			}
		}
		return nil
	}}, nil
}

// TakesAsTime implements driver.Dialect.
func (Dialect) TakesAsTime(c driver.Conn, st driver.Statement, n int) (bool, error) {
	own := c.(*conn)
	own.busy.Store(true)
	defer own.busy.Store(false)
	described, err := own.client.Prepare(context.Background(), "", st.SQL, nil)
	if err != nil || n >= len(described.ParamOIDs) {
		return false, translate(err)
	}
	return slices.Contains([]uint32{oidDate, oidTimestamp, oidTimestamptz}, described.ParamOIDs[n]), nil
}

func (c *conn) Load(ctx context.Context, load driver.Load) error {
	c.busy.Store(true)
	defer c.busy.Store(false)
	return driver.LoadTabbed(ctx, load.Rows, func(text io.Reader) error {
		_, err := c.client.CopyFrom(context.Background(), text, "COPY "+load.Table+" ("+quoter.QuoteAll(load.Columns)+") FROM STDIN")
		return translate(err)
	})
}

func (c *conn) Interrupt() {
	_ = c.socket.SetWriteDeadline(time.Now()) // a statement sent after the request to cancel would run on
	// A server notices a closed socket only when it next has a row to send.
	ctx, cancel := context.WithTimeout(context.Background(), driver.ConnectTimeout)
	defer cancel()
	// It also drops a request that comes between planning a query and running it, so the request is repeated.
	for again := c.busy.Load(); again && c.client.CancelRequest(ctx) == nil; again = c.unanswered.Load() {
		const pause = 50 * time.Millisecond
		if c.unanswered.Load() {
			time.Sleep(pause)
		}
	}
	_ = c.socket.Close()
}

func (c *conn) Close() { _ = c.client.Close(context.Background()) } // nothing is left to send
