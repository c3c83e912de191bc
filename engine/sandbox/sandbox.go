// Package sandbox runs a user's SELECT in a DuckDB of its own, which holds nothing
// but the query's tables and reaches no file and no network.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/sqlgen"
)

// reserved starts the names of what decant itself keeps in a DuckDB.
const reserved = "decant_"

// DB is the database of one query.
type DB struct {
	db      *duck.DB
	conn    *duck.Conn
	zone    *time.Location
	tables  int
	raisers []*duck.Raiser
}

// Open starts a DB for some tables, which spills to disk beyond the given number of bytes.
// It uses one core, since the order in which threads meet would show in the order of rows and in sums of floats.
func Open(memory int64, zone *time.Location, tables []rel.Table) (*DB, error) {
	// Some of what DuckDB holds cannot spill, such as a vector for each column at each operator.
	const baseBytes, columnBytes = 96 << 20, 256 << 10
	least := int64(baseBytes)
	for _, table := range tables {
		least += int64(len(table.Rows.Schema())) * columnBytes
	}
	db, err := duck.Open(duck.Options{Memory: max(memory, least), Spills: true, Zone: zone})
	if err != nil {
		return nil, err
	}
	conn, err := db.Connect()
	if err != nil {
		db.Close()
		return nil, err
	}
	return &DB{db: db, conn: conn, zone: zone}, nil
}

// Close ends the DB, once its statement is closed.
func (db *DB) Close() {
	db.conn.Close()
	db.db.Close()
	for _, raiser := range db.raisers {
		raiser.Close()
	}
}

// Plan checks a query against the columns of its tables, and finds its own.
func Plan(ctx context.Context, text string, params spec.Params, zone *time.Location, tables []rel.Table) (*rel.Query, error) {
	if err := checkNames(tables); err != nil {
		return nil, err
	}
	db, err := Open(0, zone, tables)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	query := &rel.Query{Tables: tables}
	query.SQL, err = db.resolve(ctx, text, params)
	if err != nil {
		return nil, err
	}
	for _, table := range tables {
		empty := duck.Feed{Columns: FeedColumns(table.Rows.Schema()), Next: func() (*duck.Block, error) { return nil, nil }}
		if err := db.Load(ctx, table, &empty); err != nil {
			return nil, err
		}
	}
	statement, columns, err := db.Prepare(ctx, query.SQL)
	if err != nil {
		return nil, refusal(text, err)
	}
	statement.Close()
	query.Columns = columns
	return query, nil
}

// checkNames refuses reserved names, and names that SQL cannot tell apart because it ignores case.
func checkNames(tables []rel.Table) error {
	seen := map[string]bool{}
	for _, table := range tables {
		name := strings.ToLower(table.Name)
		if seen[name] || name == "" || strings.HasPrefix(name, reserved) {
			const reason = "a table cannot be named %q: names ignore case, and input and those that start with %s are taken"
			return diag.About(table.Name, reason, table.Name, reserved)
		}
		seen[name] = true
		columns := map[string]string{}
		for _, column := range table.Rows.Schema() {
			folded := strings.Map(lowerASCII, column.Name)
			if other, taken := columns[folded]; taken {
				return diag.Usagef("SQL cannot tell columns %q and %q of %s apart", other, column.Name, table.Name).
					Hintf("rename one first")
			}
			columns[folded] = column.Name
		}
	}
	return nil
}

func lowerASCII(r rune) rune {
	if 'A' <= r && r <= 'Z' {
		return r - 'A' + 'a'
	}
	return r
}

// refusal turns DuckDB's error about a query into an error of usage.
func refusal(text string, err error) error {
	failure, ok := errors.AsType[*duck.Error](err)
	if !ok {
		return err
	}
	message := failure.Message
	suggestion, _, _ := strings.Cut(failure.Detail, "\n")
	suggests := strings.HasPrefix(suggestion, "Candidate bindings") || strings.HasPrefix(suggestion, "Did you mean")
	if failure.Class == "Permission" {
		message = "a query reads only input and the sources named under tables, and no file or address: " + message
	} else if suggests && !strings.Contains(suggestion, reserved) {
		message += " " + suggestion
	}
	refused := diag.About(text, "%s", message)
	refused.NeedsAllRows = failure.Class == "Binder"
	return refused
}

// Prepare returns the statement that gives a query's cells as text, formatted like other computed values, and its columns.
func (db *DB) Prepare(ctx context.Context, sql string) (*duck.Statement, rel.Schema, error) {
	bare, err := db.conn.Prepare(sql)
	if err != nil {
		return nil, nil, err
	}
	results := bare.Columns()
	bare.Close()
	columns, items := make(rel.Schema, len(results)), make([]string, len(results))
	for i, result := range results {
		value, t := fmt.Sprintf("#%d", i+1), result.Type
		switch {
		case result.Zoned:
			const spelt = "CASE WHEN isfinite(%[1]s) THEN decant_spell_instant(timezone('UTC', %[1]s), %[2]s) ELSE CAST(%[1]s AS VARCHAR) END"
			value, t = fmt.Sprintf(spelt, value, sqlgen.DuckDB{}.Text(db.zone.String())), rel.Instant()
		case result.Interval: // some may count months
			t = rel.Type{Kind: rel.Duration, HasInvalid: true}
		case result.Nested:
			value, t = "to_json("+value+")", rel.Of(rel.JSON)
		case t.Kind == rel.Float: // by way of text, or a 4-byte 0.1 would become 0.10000000149
			value = "CAST(CAST(" + value + " AS VARCHAR) AS DOUBLE)"
		case t.Kind == rel.Decimal: // DuckDB's own widths leave no room for the zero before the point
			t.Wide = true
		}
		items[i] = "CAST(" + sqlgen.DuckDB{}.FormatValue(value, t) + " AS VARCHAR)"
		if t.Kind == rel.Other {
			t = rel.Of(rel.Text)
		}
		columns[i] = rel.Column{Name: result.Name, Type: t}
	}
	// Unlike a subquery, a view takes a text that ends in a semicolon or a comment.
	if err := db.conn.Exec(ctx, "CREATE VIEW "+reserved+"result AS "+sql); err != nil {
		return nil, nil, err
	}
	statement, err := db.conn.Prepare("SELECT " + strings.Join(items, ", ") + " FROM " + reserved + "result")
	return statement, columns, err
}
