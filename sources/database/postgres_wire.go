package database

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// postgresWire asks for every value as text, which is the server's own spelling.
type postgresWire struct {
	conn   *pgconn.PgConn
	socket net.Conn
	busy   atomic.Bool // the server may be working on a statement
	// unanswered says that nothing has come back yet for a query.
	unanswered atomic.Bool
}

// postgresConfig leaves the environment, ~/.pgpass and TLS to the driver, which reads them as psql does.
func postgresConfig(a Address) (*pgconn.Config, error) {
	settings := map[string]string{"host": a.host, "port": a.port, "user": a.user, "dbname": a.name}
	for key := range a.options {
		settings[key] = a.options.Get(key)
	}
	if settings["sslrootcert"] != "" && settings["sslmode"] == "" {
		settings["sslmode"] = "verify-ca"
	}
	text, escaper := "application_name=decant", strings.NewReplacer(`\`, `\\`, `'`, `\'`)
	for key, value := range settings {
		if value != "" {
			text += " " + key + "='" + escaper.Replace(value) + "'"
		}
	}
	config, err := pgconn.ParseConfig(text)
	if err != nil {
		return nil, diag.Usagef("%w", err)
	}
	if a.password != "" {
		config.Password = a.password
	}
	config.ConnectTimeout = connectTimeout
	return config, nil
}

func completePostgres(a Address) (Address, error) {
	config, err := postgresConfig(a)
	if err != nil {
		return a, err
	}
	a.host, a.port, a.user, a.name, a.password = config.Host, strconv.Itoa(int(config.Port)), config.User, config.Database, config.Password
	return a, nil
}

func dialPostgres(ctx context.Context, a Address, p purpose) (wire, error) {
	config, err := postgresConfig(a)
	if err != nil {
		return nil, err
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	const invalidPassword = "28P01"
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok && failure.Code == invalidPassword {
		return nil, &PasswordNeeded{Address: a, cause: postgresError(failure)}
	} else if ok {
		return nil, postgresError(failure)
	} else if failure, ok := errors.AsType[*net.OpError](err); ok {
		return nil, failure // the driver would repeat it for each way that it tried
	} else if err != nil {
		return nil, err
	}
	w := &postgresWire{conn: conn, socket: conn.Conn()}
	settings := "SET client_encoding = UTF8; SET DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex; SET standard_conforming_strings = on"
	if !p.writes {
		settings = "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY; " + strings.ReplaceAll(settings, "SET ", "SET LOCAL ") +
			"; SET LOCAL TimeZone = '" + strings.ReplaceAll(p.zone.String(), "'", "''") + "'"
	}
	if err := w.exec(settings); err != nil {
		w.close()
		return nil, err
	}
	return w, nil
}

func postgresError(err error) error {
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		message := failure.Message
		for _, more := range []string{failure.Detail, failure.Where, failure.Hint} {
			if more != "" {
				message += "; " + strings.TrimSuffix(more, ".")
			}
		}
		return serverError{message, err}
	}
	if err != nil {
		return errConnectionLost
	}
	return nil
}

func (w *postgresWire) exec(sql string) error {
	w.busy.Store(true)
	defer w.busy.Store(false)
	return postgresError(w.conn.Exec(context.Background(), sql).Close())
}

func (w *postgresWire) query(sql string, args []argument) (*result, error) {
	ctx := context.Background() // interrupt ends it
	w.busy.Store(true)
	described, err := w.conn.Prepare(ctx, "", sql, nil)
	if err != nil {
		return nil, postgresError(err)
	}
	tables, err := w.tablesOf(described.Fields)
	if err != nil {
		return nil, err
	}
	columns, forms := make([]column, len(described.Fields)), make([]engine.Form, len(described.Fields))
	for i, field := range described.Fields {
		columns[i] = postgresColumn(field)
		columns[i].table, forms[i] = tables[field.TableOID], columns[i].form()
	}
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = append([]byte{}, arg.text...) // nil would be null
	}
	w.unanswered.Store(true)
	reader := w.conn.ExecParams(ctx, sql, values, nil, nil, nil)
	w.unanswered.Store(false)
	return &result{columns: columns, next: func(out *engine.Builder, row []engine.Cell) error {
		if !reader.NextRow() {
			defer w.busy.Store(false)
			if _, err := reader.Close(); err != nil {
				return postgresError(err)
			}
			return io.EOF
		}
		for i, value := range reader.Values() {
			row[i] = 0
			if len(value) > engine.MaxCellBytes {
				return errHugeCell(columns[i].Name)
			}
			if value != nil {
				row[i] = out.Add(value, forms[i])
			}
		}
		return nil
	}}, nil
}

func errHugeCell(column string) error {
	return fmt.Errorf("a value of column %q is larger than %s bytes", column, diag.Number(engine.MaxCellBytes))
}

// tablesOf names the user's tables that fields come from.
func (w *postgresWire) tablesOf(fields []pgconn.FieldDescription) (map[uint32]tableName, error) {
	const firstUserOID = 16384
	var oids []string
	for _, field := range fields {
		if field.TableOID >= firstUserOID {
			oids = append(oids, fmt.Sprint(field.TableOID))
		}
	}
	if len(oids) == 0 {
		return nil, nil
	}
	rows, err := texts(w, "SELECT c.oid, nspname, relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid IN ("+strings.Join(oids, ",")+")")
	w.busy.Store(true)
	tables := map[uint32]tableName{}
	for _, row := range rows {
		oid, _ := strconv.ParseUint(row[0], 10, 32) // the server wrote it
		tables[uint32(oid)] = tableName{row[1], row[2]}
	}
	return tables, err
}

// The types of columns, from the server's pg_type.
const (
	oidBool, oidBytea, oidInt8, oidInt2, oidInt4, oidJSON, oidFloat4, oidFloat8 = 16, 17, 20, 21, 23, 114, 700, 701
	oidDate, oidTimestamp, oidTimestamptz, oidNumeric, oidJSONB                 = 1082, 1114, 1184, 1700, 3802
)

func postgresColumn(field pgconn.FieldDescription) column {
	c := column{Column: rel.Column{Name: field.Name, Type: rel.Of(rel.Text)}}
	switch field.DataTypeOID {
	case oidBool:
		c.Type, c.respell = rel.Of(rel.Boolean), func(out, text []byte) []byte { return strconv.AppendBool(out, text[0] == 't') }
	case oidBytea:
		c.Type = bytesType
	case oidInt2, oidInt4:
		c.Type = rel.Of(rel.Integer)
	case oidInt8:
		c.Type = rel.Exact(0)
	case oidFloat4, oidFloat8:
		c.Type = rel.Of(rel.Float)
	case oidNumeric:
		const header = 4
		modifier := int(field.TypeModifier) - header
		if digits, scale := modifier>>16, modifier&0xffff; modifier >= 0 && scale <= digits {
			c.Type = decimalType(digits, scale)
		} else {
			c.Type = rel.Type{} // only the cells tell its scale
		}
	case oidDate: // infinity is no date
		c.Type = rel.Type{Kind: rel.Date, HasInvalid: true}
	case oidTimestamp, oidTimestamptz:
		c.Type = rel.Type{Kind: rel.Timestamp, HasInvalid: true}
	case oidJSON, oidJSONB:
		c.Type = rel.Of(rel.JSON)
	}
	return c
}

func (w *postgresWire) load(ctx context.Context, table string, columns []target, rows engine.Stream, _ *engine.Log) error {
	w.busy.Store(true)
	defer w.busy.Store(false)
	names := (&dialect{quoteMark: `"`}).quoteAll(namesOf(columns))
	return loadTabbed(ctx, rows, func(text io.Reader) error {
		_, err := w.conn.CopyFrom(context.Background(), text, "COPY "+table+" ("+names+") FROM STDIN")
		return postgresError(err)
	})
}

func (w *postgresWire) interrupt() {
	_ = w.socket.SetWriteDeadline(time.Now()) // a statement sent after the request to cancel would run on
	// A server notices a closed socket only when it next has a row to send.
	ctx, cancel := context.WithTimeout(context.Background(), connectTimeout)
	defer cancel()
	// It also drops a request that comes between planning a query and running it, so that is repeated.
	for again := w.busy.Load(); again && w.conn.CancelRequest(ctx) == nil; again = w.unanswered.Load() {
		const pause = 50 * time.Millisecond
		if w.unanswered.Load() {
			time.Sleep(pause)
		}
	}
	_ = w.socket.Close()
}

func (w *postgresWire) close() { _ = w.conn.Close(context.Background()) } // nothing is left to send
