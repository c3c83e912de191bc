// Package postgres is the dialect of PostgreSQL.
package postgres

import (
	"bytes"
	"strconv"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// namedTable is the table that a catalog query's arguments name.
const namedTable = `to_regclass(concat_ws('.', quote_ident(nullif($1, '')), quote_ident($2)))`

// withFamily starts a query in which family is that table and its partitions.
const withFamily = `WITH RECURSIVE family (id) AS (SELECT ` + namedTable + `::oid
	UNION SELECT inhrelid FROM pg_inherits JOIN family ON inhparent = id)`

// Dialect implements driver.Server.
type Dialect struct{ driver.Defaults }

var _ driver.Server = Dialect{}

// Traits implements driver.Dialect.
func (Dialect) Traits() driver.Traits { return traits }

const quoter driver.Quoter = `"`

const maxNameBytes = 63

var traits = driver.Traits{
	Quoter: quoter,
	Scheme: "postgresql", DefaultPort: "5432", PasswordVariable: "PGPASSWORD", PasswordFile: "~/.pgpass",
	// A bitmap scan still uses an index, and gives rows as they are stored.
	KeepStoredOrder: "SET LOCAL enable_indexscan = off; SET LOCAL enable_indexonlyscan = off; " +
		"SET LOCAL max_parallel_workers_per_gather = 0; SET LOCAL synchronize_seqscans = off",
	Like:          `%s COLLATE "C"`, // some collations refuse it
	SocketHasPort: true, MaxNameBytes: maxNameBytes,
	Syntax: driver.Syntax{
		Tokens: driver.Tokens(`--[^\n]*`, `"[^"]*"`, `\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$\$.*?\$\$`),
		Unquote: func(token string) string {
			switch token[0] {
			case '$':
				return token[len("$$") : len(token)-len("$$")]
			case '\'':
				return driver.Unquote(token)
			}
			return driver.Unquote(token[len("E"):], driver.BackslashEscapes()...)
		},
		Placeholder: func(n int) string { return "$" + strconv.Itoa(n) },
		TypedLiterals: map[string]string{
			"date": "date", "time": "time", "timestamp": "timestamp", "timestamptz": "timestamptz", "interval": "interval",
		},
		WantsNumber: func(string) bool { return false },
	},
	Catalog: driver.Catalog{
		Tables: `SELECT nspname || '.' || relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND has_table_privilege(c.oid, 'SELECT') ORDER BY 1`,
		Partitions: `WITH RECURSIVE above (part, whole) AS (SELECT inhrelid, inhparent FROM pg_inherits
			UNION SELECT part, inhparent FROM above JOIN pg_inherits ON inhrelid = whole)
			SELECT pn.nspname, p.relname, wn.nspname, w.relname FROM above
			JOIN pg_class p ON p.oid = part JOIN pg_namespace pn ON pn.oid = p.relnamespace
			JOIN pg_class w ON w.oid = whole JOIN pg_namespace wn ON wn.oid = w.relnamespace WHERE w.relkind IN ('r', 'p')`,
		Schemas: "SELECT unnest(current_schemas(false))",
		// A user who may not see the sockets gets none.
		Listeners: "SELECT current_setting('port'), (SELECT setting FROM pg_settings WHERE name = 'unix_socket_directories')",
		Find: `SELECT nspname, relname, CASE WHEN relkind NOT IN ('r', 'p') THEN 'view'
			WHEN row_security_active(c.oid) THEN 'no bulk load' ELSE 'table' END
			FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ` + namedTable + ` AND relname = $2::text`,
		// A domain is described as the type beneath all its layers. A negative scale is shown as its low eleven bits.
		Columns: `SELECT column_name, format_type(id, NULL),
			format_type(id, modifier) || CASE id WHEN 'money'::regtype THEN ', as in ' || 1234::money ELSE '' END,
			information_schema._pg_char_max_length(id, modifier),
			COALESCE((information_schema._pg_numeric_scale(id, modifier) # 1024) - 1024, information_schema._pg_datetime_precision(id, modifier),
				CASE id WHEN 'money'::regtype THEN scale(0::money::numeric) END),
			(is_nullable = 'YES')::int
			FROM information_schema.columns JOIN pg_attribute ON attrelid = ` + namedTable + ` AND attname = column_name
			CROSS JOIN LATERAL (WITH RECURSIVE layers (id, modifier, depth) AS (SELECT atttypid, atttypmod, 0
				UNION ALL SELECT typbasetype, typtypmod, depth + 1 FROM layers JOIN pg_type ON oid = id AND typtype = 'd')
				SELECT id, modifier FROM layers ORDER BY depth DESC LIMIT 1) AS base
			WHERE table_schema = $1 AND table_name = $2 ORDER BY ordinal_position`,
		Repertoires: `SELECT attname, CASE getdatabaseencoding() WHEN 'UTF8' THEN 1114111 ELSE 126 END
			FROM pg_attribute WHERE attrelid = ` + namedTable + ` AND attcollation <> 0`,
		Estimate: withFamily + `
			SELECT sum(reltuples::float8)::bigint FROM pg_class WHERE oid IN (TABLE family) AND relkind <> 'p' AND reltuples > 0`,
		Keys: `SELECT indisprimary::int, indexrelid, attname FROM pg_index
			CROSS JOIN unnest(indkey) WITH ORDINALITY AS k(number, place)
			LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.number
			WHERE indrelid = ` + namedTable + ` AND indisunique AND indpred IS NULL AND place <= indnkeyatts ORDER BY place`,
		Heirs: `SELECT inhrelid FROM pg_inherits JOIN pg_class c ON c.oid = inhparent WHERE relkind = 'r' AND inhparent = ` + namedTable,
		Referrers: withFamily + `
			SELECT DISTINCT nspname, relname, conrelid::regclass::text, (conrelid IN (TABLE family))::int, (confdeltype NOT IN ('a', 'r'))::int
			FROM pg_constraint JOIN pg_class c ON c.oid = conrelid JOIN pg_namespace n ON n.oid = relnamespace WHERE confrelid IN (TABLE family)`,
		// The bits of tgtype stand for FOR EACH ROW, BEFORE and INSERT.
		Required: withFamily + `
			SELECT attname FROM pg_attribute JOIN pg_type t ON t.oid = atttypid WHERE attrelid = ` + namedTable + `
			AND attnum > 0 AND (attnotnull OR typnotnull) AND NOT atthasdef AND attidentity = '' AND typdefault IS NULL
			AND NOT EXISTS (SELECT 1 FROM pg_trigger WHERE tgrelid IN (TABLE family) AND tgtype & 7 = 7) ORDER BY attnum`,
		CascadingColumns: withFamily + `
			SELECT DISTINCT attname FROM pg_constraint JOIN pg_attribute ON attrelid = confrelid AND attnum = ANY (confkey)
			WHERE confrelid IN (TABLE family) AND confupdtype NOT IN ('a', 'r')`,
		Identities: `SELECT attname FROM pg_attribute WHERE attrelid = ` + namedTable + ` AND attidentity = 'a'`,
	},
	Settings: []string{"application_name", "channel_binding", "options", "currentSchema"},
	UseUTC:   "SET LOCAL TimeZone = 'UTC'",
	Begin:    "BEGIN; " + setFormats, Lock: "LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE", Analyze: "ANALYZE %s",
	InsertInto: "INSERT INTO", InsertOptions: "OVERRIDING SYSTEM VALUE",
	UpdateFrom: "UPDATE %s AS _old SET %[3]s FROM %[2]s AS _new WHERE %[4]s", Assign: "%[1]s = _new.%[1]s",
	// Every type has a text, while json has no equality and 1.0 equals 1.00.
	Differs:     "ROW(_old.%[1]s)::text <> ROW(_new.%[1]s)::text",
	DeleteUsing: "DELETE FROM %s USING %s AS _new WHERE %s",
}

// CreateStaging implements driver.Dialect.
func (Dialect) CreateStaging(c driver.Conn, s driver.Staging) error {
	if err := c.Exec("CREATE TEMPORARY TABLE " + s.Name + " ON COMMIT DROP AS " + s.Select(quoter)); err != nil || !s.Numbered {
		return err
	}
	return c.Exec("ALTER TABLE " + s.Name + " ADD " + driver.RowNumber + " bigint PRIMARY KEY")
}

// CheckDeferred implements driver.Dialect.
func (Dialect) CheckDeferred(c driver.Conn) error { return c.Exec("SET CONSTRAINTS ALL IMMEDIATE") }

// ColumnType implements driver.Dialect.
func (Dialect) ColumnType(t rel.Type, stats driver.Statistics, _ bool) string {
	switch {
	case t.Kind == rel.Integer && !stats.PastInt64:
		return "bigint"
	case t.Kind.IsExact():
		return "numeric"
	case t.Kind == rel.Float:
		return "double precision"
	case t.Kind == rel.Timestamp && stats.Zoned:
		return "timestamptz"
	case t.Kind == rel.Boolean, t.Kind.IsTime(), t.Kind == rel.JSON:
		return t.Kind.String()
	case t == driver.BinaryType():
		return "bytea"
	}
	return "text"
}

// Rule implements driver.Dialect.
func (Dialect) Rule(d driver.ColumnDefinition) driver.Rule {
	switch d.TypeName {
	case "smallint", "integer", "bigint", "numeric":
		return driver.Rule{Class: driver.ClassExact}
	case "money":
		return driver.Rule{Check: checkMoney(d)}
	case "real":
		return driver.Rule{Class: driver.ClassFloat32}
	case "double precision":
		return driver.Rule{Class: driver.ClassFloat64}
	case "boolean":
		return driver.Rule{Class: driver.ClassBoolean}
	case "date":
		return driver.Rule{Class: driver.ClassDate}
	case "timestamp without time zone":
		return driver.Rule{Class: driver.ClassTimestamp}
	case "timestamp with time zone":
		return driver.Rule{Class: driver.ClassInstant}
	case "time without time zone": // the server would drop a date or a zone
		return driver.Rule{Class: driver.ClassTime, Check: driver.Refuse(driver.ErrCut, func(value []byte) bool {
			return len(bytes.Trim(value, "0123456789:. APMapm")) > 0
		})}
	case "time with time zone":
		return driver.Rule{Class: driver.ClassTime}
	case "interval":
		return driver.Rule{Class: driver.ClassTime, Check: checkInterval(d.FullType)}
	case "jsonb":
		return driver.Rule{Class: driver.ClassJSON, Check: driver.CheckJSON(func(string) bool { return true })}
	case "json":
		return driver.Rule{Class: driver.ClassJSON}
	case "bytea":
		return driver.Rule{Class: driver.ClassBinary}
	case "name":
		return driver.Rule{Check: driver.Refuse(driver.ErrCut, func(value []byte) bool { return len(value) > maxNameBytes })}
	case `"char"`:
		return driver.Rule{Check: driver.Refuse(driver.ErrCut, func(value []byte) bool { return len(value) > 1 })}
	}
	return driver.Rule{Class: driver.ClassText}
}

// ClaimTable implements driver.Server. Nothing clears unfinished tables here, so none needs a claim.
func (Dialect) ClaimTable(driver.TableName) string { return "" }

// RenameTable implements driver.Server.
func (Dialect) RenameTable(from, to driver.TableName) string {
	return "ALTER TABLE " + quoter.QuoteTable(from) + " RENAME TO " + quoter.Quote(to.Name)
}
