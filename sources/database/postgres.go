package database

import (
	"bytes"
	"strconv"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
)

// postgresTable is the table that a catalog query's arguments name.
const postgresTable = `to_regclass(concat_ws('.', quote_ident(nullif($1, '')), quote_ident($2)))`

var postgresDialect = &dialect{
	name: "postgresql", port: "5432", passwordVariable: "PGPASSWORD", passwordFile: "~/.pgpass",
	complete: completePostgres, dial: dialPostgres,
	quoteMark: `"`, maxNameBytes: 63,
	syntax: syntax{
		tokens: tokens(`--[^\n]*`, `"[^"]*"`, `\b[eE]'(?:[^'\\]|\\.|'')*'|'(?:[^']|'')*'|\$\$.*?\$\$`),
		unquote: func(token string) string {
			switch token[0] {
			case '$':
				return token[len("$$") : len(token)-len("$$")]
			case '\'':
				return unquoteWith(token)
			}
			return unquoteWith(token[len("E"):], backslashEscapes...)
		},
		mark: func(n int) string { return "$" + strconv.Itoa(n) },
		typed: map[string]string{
			"date": "date", "time": "time", "timestamp": "timestamp", "timestamptz": "timestamptz", "interval": "interval",
		},
		wantsNumber: func(string) bool { return false },
	},
	catalog: catalog{
		tables: `SELECT nspname || '.' || relname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
			WHERE relkind IN ('r', 'p', 'v', 'm', 'f') AND nspname !~ '^pg_' AND nspname <> 'information_schema'
			AND has_table_privilege(c.oid, 'SELECT') ORDER BY 1`,
		schema: "SELECT unnest(current_schemas(false))",
		// A user who may not see the sockets gets none.
		listens: "SELECT current_setting('port'), (SELECT setting FROM pg_settings WHERE name = 'unix_socket_directories')",
		find: `SELECT nspname, relname, CASE WHEN relkind IN ('r', 'p') THEN 'table' ELSE 'view' END
			FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = ` + postgresTable + ` AND relname = $2::text`,
		// A negative scale is shown as its low eleven bits.
		columns: `SELECT column_name, data_type, format_type(atttypid, atttypmod), character_maximum_length,
			COALESCE((numeric_scale # 1024) - 1024, datetime_precision, CASE data_type WHEN 'money' THEN scale(0::money::numeric) END), (is_nullable = 'YES')::int
			FROM information_schema.columns JOIN pg_attribute ON attrelid = ` + postgresTable + ` AND attname = column_name
			WHERE table_schema = $1 AND table_name = $2 ORDER BY ordinal_position`,
		keys: `SELECT indisprimary::int, indexrelid, attname FROM pg_index
			CROSS JOIN unnest(indkey) WITH ORDINALITY AS k(number, place) LEFT JOIN pg_attribute ON attrelid = indrelid AND attnum = k.number
			WHERE indrelid = ` + postgresTable + ` AND indisunique AND indpred IS NULL AND place <= indnkeyatts ORDER BY place`,
		cascades: `SELECT DISTINCT conrelid::regclass::text FROM pg_constraint
			WHERE confrelid = ` + postgresTable + ` AND conrelid <> confrelid AND confdeltype NOT IN ('a', 'r')`,
	},
	columnType: postgresColumnType, rule: postgresRule, instantLayout: cells.TimestampLayout + "-07:00",
	begin: "BEGIN", lock: "LOCK TABLE %s IN SHARE ROW EXCLUSIVE MODE",
	insertInto: "INSERT INTO", insertOptions: "OVERRIDING SYSTEM VALUE",
	updateFrom: "UPDATE %s AS _old SET %[3]s FROM %[2]s AS _new WHERE %[4]s", assign: "%[1]s = _new.%[1]s",
}

func postgresColumnType(t rel.Type, seen extent, _ bool) string {
	switch {
	case t.Kind == rel.Integer && !seen.pastInt64:
		return "bigint"
	case t.Kind.IsExact():
		return "numeric"
	case t.Kind == rel.Float:
		return "double precision"
	case t.Kind == rel.Timestamp && seen.offset:
		return "timestamptz"
	case t.Kind == rel.Boolean, t.Kind.IsTime(), t.Kind == rel.JSON:
		return t.Kind.String()
	case t == bytesType:
		return "bytea"
	}
	return "text"
}

func postgresRule(d declared) rule {
	switch d.typeName {
	case "smallint", "integer", "bigint", "numeric":
		return rule{holds: holdsExact}
	case "money": // it may come with a currency's sign
		return rule{check: refuse(errRounded, func(value []byte) bool {
			_, fraction, _ := strings.Cut(string(value), ".")
			return len(strings.TrimRight(fraction, "0")) > d.scale
		})}
	case "real":
		return rule{holds: holdsFloat32}
	case "double precision":
		return rule{holds: holdsFloat64}
	case "boolean":
		return rule{holds: holdsBoolean}
	case "date":
		return rule{holds: holdsDate}
	case "timestamp without time zone":
		return rule{holds: holdsTimestamp}
	case "timestamp with time zone":
		return rule{holds: holdsInstant}
	case "time without time zone": // the server would drop a date or a zone
		return rule{holds: holdsClock, check: refuse(errCut, func(value []byte) bool { return len(bytes.Trim(value, "0123456789:. APMapm")) > 0 })}
	case "time with time zone", "interval":
		return rule{holds: holdsClock}
	case "json", "jsonb":
		return rule{holds: holdsJSON}
	case "bytea":
		return rule{holds: holdsBytes}
	case "name":
		return rule{check: refuse(errCut, func(value []byte) bool { return len(value) > 63 })}
	case `"char"`:
		return rule{check: refuse(errCut, func(value []byte) bool { return len(value) > 1 })}
	}
	return rule{holds: holdsText}
}
