// Package duck moves batches into and out of embedded DuckDB. It is the only cgo.
//
// It speaks the C API and not database/sql, because the driver holds a query's
// whole result and makes one cgo call for each string.
package duck

/*
#include <stdlib.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

// glibc grows a thread's heap by a system call for each page, and DuckDB's start takes over a thousand.
// Setting the pad stops the threshold for mmap from rising by itself, so that is set too.
static void pad_heaps(void) {
#ifdef __GLIBC__
	mallopt(M_TOP_PAD, 8 << 20);
	mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine/sqlgen"
	"decant/internal/scratch"
)

// Options configures a DB.
type Options struct {
	// Memory is the number of bytes beyond which DuckDB spills to disk if Spills is set, and else fails.
	Memory int64
	Spills bool
	// Zone is the time zone of SQL's own timestamps; nil is UTC.
	Zone *time.Location
	// Files lets SQL read and write files.
	Files bool
	// Parallel runs a query on all cores. Without it, a query runs on its caller's thread alone,
	// so it takes rows in the same order each time.
	Parallel bool
	// AsWritten keeps filters and formulas in the order of the query, since one may fail on rows that a filter removed.
	AsWritten bool
	// NoStatistics plans without the columns' ranges, whose time grows with the square of the number of columns.
	NoStatistics bool
}

// reorderingOptimizers lists the optimizers that move filters or projections, or turn a list of values into a join.
const reorderingOptimizers = "filter_pullup,filter_pushdown,cte_filter_pusher,in_clause,join_order," +
	"reorder_filter,projection_pullup,common_subplan,statistics_propagation"

// DB is an in-memory DuckDB that installs no extension, and spills only to a private folder.
type DB struct {
	handle mapping.Database
	spill  *scratch.Folder
}

// Version returns the version of the embedded DuckDB.
func Version() string { return mapping.LibraryVersion() }

func init() { C.pad_heaps() }

// Open starts a DB.
func Open(options Options) (*DB, error) {
	if err := checkLibrary(Version()); err != nil {
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	db := &DB{}
	if err := db.start(options); err != nil {
		db.Close()
		return nil, fmt.Errorf("starting DuckDB: %w", err)
	}
	return db, nil
}

func (db *DB) start(options Options) error {
	temporary, threads, disabled := "", 1, "projection_placement" // its time grows with the square of the number of columns
	if options.Spills {
		spill, err := scratch.NewFolder()
		if err != nil {
			return err
		}
		db.spill, temporary = spill, spill.Path
	}
	if options.Parallel {
		threads = runtime.GOMAXPROCS(0)
	}
	if options.AsWritten {
		disabled += "," + reorderingOptimizers
	}
	if options.NoStatistics {
		disabled += ",statistics_propagation"
	}
	var config mapping.Config
	mapping.CreateConfig(&config)
	defer mapping.DestroyConfig(&config)
	for _, setting := range [][2]string{
		{"autoinstall_known_extensions", "false"},
		{"autoload_known_extensions", "false"},
		{"allow_community_extensions", "false"},
		{"enable_external_file_cache", "false"},
		{"temp_directory", temporary},
		{"memory_limit", strconv.FormatInt(options.Memory, 10) + "B"},
		{"threads", strconv.Itoa(threads)},
		{"async_threads", "0"},
		{"disabled_optimizers", disabled},
		// Together these two make division by zero give null.
		{"ieee_floating_point_ops", "false"},
		{"error_on_division_by_zero", "false"},
		{"enable_external_access", strconv.FormatBool(options.Files)},
	} {
		name, value := setting[0], setting[1]
		if mapping.SetConfig(config, name, value) == mapping.StateError {
			return fmt.Errorf("setting %s was refused", name)
		}
	}
	var message string
	if mapping.OpenExt("", &db.handle, config, &message) == mapping.StateError {
		return errors.New(message)
	}
	conn, err := db.Connect()
	if err != nil {
		return err
	}
	defer conn.Close()
	// The zone is a setting of an extension, which is loaded only now.
	return errors.Join(registerFeed(conn), registerFunctions(conn),
		conn.Exec(context.Background(), "SET GLOBAL TimeZone = "+sqlgen.DuckDB{}.Text(options.Zone.String())),
		conn.Exec(context.Background(), "SET lock_configuration = true"))
}

// Close ends the DB and removes what it spilled. The caller has closed its connections.
//
// DuckDB's threads and memory are freed just after Close returns. That takes a few
// milliseconds, or more with large tables, and a process that is ending need not wait.
func (db *DB) Close() {
	if db.spill != nil {
		_ = db.spill.Close() // the next DB clears what is left
	}
	handle := db.handle
	db.handle = mapping.Database{} // so that a later Connect or Close cannot meet the handle while it is freed
	go mapping.Close(&handle)
}

// Conn is a connection, which runs one query at a time.
type Conn struct {
	mu     sync.Mutex // keeps an interrupt from meeting a closed handle
	handle mapping.Connection
}

// Connect returns a new connection.
func (db *DB) Connect() (*Conn, error) {
	conn := &Conn{}
	if mapping.Connect(db.handle, &conn.handle) == mapping.StateError {
		return nil, errors.New("DuckDB refused a connection")
	}
	return conn, nil
}

// Close ends the connection.
func (c *Conn) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	mapping.Disconnect(&c.handle)
}

// watch interrupts the connection's query when ctx ends, until stop is called.
func (c *Conn) watch(ctx context.Context) (stop func()) {
	stopped := false // so that an interrupt that is already on its way does not hit the next query
	release := context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if !stopped && c.handle.Ptr != nil {
			mapping.Interrupt(c.handle)
		}
	})
	return func() {
		release()
		c.mu.Lock()
		defer c.mu.Unlock()
		stopped = true
	}
}

// Exec runs a statement whose result does not matter.
func (c *Conn) Exec(ctx context.Context, sql string) error {
	statement, err := c.Prepare(sql)
	if err != nil {
		return err
	}
	defer statement.Close()
	result, err := statement.Query(ctx)
	if err != nil {
		return err
	}
	defer result.Close()
	return result.Each(func(*Chunk) {})
}

// Error is an error of DuckDB's.
type Error struct {
	Class   string // as in "Binder", "Conversion" or "Out of Memory"
	Message string // its first line, since the rest quotes SQL that the user did not write
	Detail  string // the rest
}

func (e *Error) Error() string { return e.Message }

// generatedColumn matches the end of a message that names a column of generated SQL.
var generatedColumn = regexp.MustCompile(` when casting from source column (in\d+_[a-z]+|c)\d+$`)

// TooDeep is the message for SQL that nests deeper than DuckDB allows. Its own advises a setting that is locked.
const TooDeep = "a formula or a run of steps nests deeper than the limit of 1,000 levels; split the formula, or the recipe"

// IsTooDeep reports whether a message of DuckDB's is about that limit.
func IsTooDeep(message string) bool { return strings.Contains(message, "max_expression_depth") }

func failure(ctx context.Context, message string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	first, rest, _ := strings.Cut(message, "\n")
	class, text, found := strings.Cut(first, " Error: ")
	if !found {
		class, text = "", first
	}
	text = generatedColumn.ReplaceAllString(text, "")
	if class == "Out of Memory" {
		text = "out of memory; raise the limit with --memory: " + text
	}
	if IsTooDeep(text) {
		text = TooDeep
	}
	return &Error{Class: class, Message: text, Detail: rest}
}
