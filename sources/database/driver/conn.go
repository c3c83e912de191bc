package driver

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/url"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
)

// ConnectTimeout bounds the wait for a server to let a connection in, or to take a request to cancel.
const ConnectTimeout = 10 * time.Second

// Endpoint says where a database is, and who logs in to it.
type Endpoint struct {
	User, Password string
	// Host is a name, an IP address or the path of a Unix socket.
	Host, Port string
	// Database is the database's name on its server, or the path of its file.
	Database string
	// TLS holds the options whose names start with ssl, as PostgreSQL defines them.
	TLS url.Values
	// Settings holds the URL's other options, which are among the dialect's Traits.Settings.
	Settings url.Values
	// Timeout bounds the wait to be let in. Zero stands for ConnectTimeout.
	Timeout time.Duration
}

// OnSocket reports whether the server is reached by a Unix socket.
func (e Endpoint) OnSocket() bool { return strings.HasPrefix(e.Host, "/") }

// OnLoopback reports whether the server is reached by a port of this machine.
func (e Endpoint) OnLoopback() bool {
	return strings.EqualFold(e.HostOrDefault(), "localhost") || net.ParseIP(e.Host).IsLoopback()
}

// HostOrDefault returns the host, or localhost if none is given.
func (e Endpoint) HostOrDefault() string { return cmp.Or(e.Host, "localhost") }

// Options says how a connection is to be set up.
type Options struct {
	// Writes is false for a connection that stays in one read-only transaction.
	Writes bool
	// Zone is the recipe's time zone.
	Zone *time.Location
	// ServerZone leaves the session in the server's time zone, and its times as the server shows them.
	ServerZone bool
	// Resumable asks that a time which the server sends means the same when it is sent back months later.
	Resumable bool
	// StoredOnly says that only a table's stored values are read, which any zone can bring. SQL that computes needs the recipe's.
	StoredOnly bool
}

// Conn is a connection to a database. Only Interrupt may be called while another method runs.
type Conn interface {
	// Exec runs a statement that gives no rows.
	Exec(sql string) error
	// Query starts a query. No other may start until its rows have all been read.
	Query(sql string, args []Argument) (*Result, error)
	// Load adds rows to a table. It returns a RowsError if the fault lies in producing them.
	Load(context.Context, Load) error
	// Clock returns the time zone that the session began in, or nil if the server itself refuses the times that its clocks skip.
	Clock() *time.Location
	// AsReader runs work, in a write's transaction, under the time zone and the SQL grammar that a source's query would have.
	// The zone is rough if the server lacks it and has only its current offset, which is wrong for part of the year.
	AsReader(work func(roughZone bool) error) error
	// Interrupt stops the running statement, on the server too. The connection can then only be closed.
	Interrupt()
	// Close rolls back what has not been committed.
	Close()
}

// Argument is a value that is bound to a statement.
type Argument struct {
	Text string
	// Number binds the text as a number.
	Number bool
}

// Result is a running query.
type Result struct {
	Columns []Column
	// Next stores the next row's text in out and sets its cells, or returns io.EOF.
	Next func(out *engine.Builder, row []engine.Cell) error
}

// Column is a column of a result.
type Column struct {
	rel.Column
	// Table is where the column comes from, if that is known.
	Table TableName
	// Format appends the cell that the server's text stands for. It is nil if the cell is that text.
	Format func(out, text []byte) []byte
	// Textual says that the server compares the values as text, even those that look like numbers.
	Textual bool
	// Exact is set if the server would round the column. It is a format that turns its name into SQL for all its digits.
	Exact string
	// ExactInTable takes the place of Exact where the column is read straight from its table. It may be empty.
	ExactInTable string
	// Garbled says that the values cannot be read unless they are selected through Exact.
	Garbled bool
	// InUTC is set for an instant that the server shows with no offset. It is a format that turns its name into SQL for its time in UTC.
	InUTC string
	// Compares says which constants the server compares the column with as decant does.
	Compares Comparison
}

// Comparison is a kind of column that a condition can be sent to the server for.
type Comparison uint8

// The comparisons. The zero one allows no condition.
const (
	AsNumber  Comparison = iota + 1
	AsTime               // a date or a time on no zone's clocks
	AsInstant            // a time that the server may show on other clocks than the cell
	AsText               // the same text is equal under any collation, though other texts may be too
	AsUUID
)

// Simple reports whether the column's type promises cells that are engine.Simple.
func (c Column) Simple() bool {
	kind := c.Type.Kind
	return kind.IsNumber() || kind.IsTime() || kind == rel.Boolean
}

// Form returns the form of the column's cells.
func (c Column) Form() engine.Form {
	if c.Simple() {
		return engine.Bare | engine.Simple
	}
	return engine.Bare
}

// ErrConnectionLost stands for the many ways in which libraries say so. It never wraps io.EOF, which ends a result well.
var ErrConnectionLost = errors.New("the connection to the server was lost")

// AccessDenied says that the server refused the password, or the lack of one.
type AccessDenied struct{ Cause error }

func (e *AccessDenied) Error() string { return e.Cause.Error() }

// ServerError is a server's complaint without its codes, which stay in Cause.
type ServerError struct {
	Message string
	Cause   error
}

func (e ServerError) Error() string { return e.Message }

func (e ServerError) Unwrap() error { return e.Cause }

// CellTooLarge returns the error for a value that is longer than engine.MaxCellBytes.
func CellTooLarge(column string) error {
	return diag.Errorf("a value of column %q is larger than %s bytes", column, diag.Number(engine.MaxCellBytes))
}
