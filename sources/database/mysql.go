package database

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"decant/engine/cells"
	"decant/engine/rel"
)

var mysqlDialect = &dialect{
	name: "mysql", port: "3306", passwordVariable: "MYSQL_PWD", passwordFile: "~/.my.cnf",
	complete: completeMySQL, dial: dialMySQL,
	quoteMark: "`", databaseIsSchema: true, createCommits: true,
	syntax: syntax{
		tokens: tokens(`(?:--\s|#)[^\n]*`, "`[^`]*`", `'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"`),
		unquote: func(token string) string {
			return unquoteWith(token, slices.Concat(backslashEscapes, []string{`\0`, "\x00", `\Z`, "\x1a", `\%`, `\%`, `\_`, `\_`, `\`, ""})...)
		},
		mark:        func(int) string { return "?" },
		typed:       map[string]string{"date": "DATE", "time": "TIME(6)", "timestamp": "DATETIME(6)"},
		wantsNumber: afterLimit.MatchString,
	},
	catalog: catalog{
		tables: `SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name) FROM information_schema.tables
			WHERE (table_schema = DATABASE() OR DATABASE() IS NULL AND table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys'))
			AND LOCATE('` + unfinished + `', table_name) <> 1 ORDER BY 1`,
		schema: "SELECT DATABASE()", listens: "SELECT @@port, @@socket",
		find: `SELECT table_schema, table_name, CASE WHEN t.engine IS NULL THEN 'view' WHEN e.transactions = 'YES' THEN 'table' ELSE 'no rollback' END
			FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
			WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?`,
		// MariaDB's JSON is a LONGTEXT with this collation.
		columns: `SELECT column_name, CASE WHEN generation_expression <> '' THEN 'generated'
			WHEN data_type = 'longtext' AND collation_name = 'utf8mb4_bin' THEN 'json' ELSE data_type END, column_type,
			character_maximum_length, COALESCE(numeric_scale, datetime_precision, IF(data_type IN ('bit', 'year'), 0, NULL)),
			is_nullable = 'YES' OR extra LIKE '%auto_increment%'
			FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`,
		keys: `SELECT index_name = 'PRIMARY', index_name, column_name FROM information_schema.statistics
			WHERE table_schema = ? AND table_name = ? AND non_unique = 0 ORDER BY seq_in_index`,
		cascades: `SELECT DISTINCT table_name FROM information_schema.referential_constraints
			WHERE unique_constraint_schema = ? AND referenced_table_name = ? AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')
			AND NOT (constraint_schema = unique_constraint_schema AND table_name = referenced_table_name)`,
	},
	columnType: mysqlColumnType, rule: mysqlRule, instantLayout: cells.TimestampLayout,
	tableOptions: " ENGINE=InnoDB CHARACTER SET utf8mb4",
	begin:        "START TRANSACTION", insertInto: "INSERT INTO",
	updateFrom: "UPDATE %[1]s AS _old JOIN %[2]s AS _new ON %[4]s SET %[3]s", assign: "_old.%[1]s = _new.%[1]s",
}

// afterLimit matches the one place where MySQL takes no text for a number. Anywhere else, a number would make '7x' equal 7.
var afterLimit = regexp.MustCompile(`(?i)\b(limit|offset)\s*([\d?]+\s*,\s*)?$`)

func mysqlColumnType(t rel.Type, seen extent, key bool) string {
	const mostDigits = 65
	switch {
	case t.Kind == rel.Integer && !seen.pastInt64:
		return "BIGINT"
	case t.Kind.IsExact():
		scale := max(t.Scale, seen.scale)
		return fmt.Sprintf("DECIMAL(%d, %d)", min(max(rel.WideDigits, seen.digits+scale), mostDigits), scale)
	case t.Kind == rel.Float:
		return "DOUBLE"
	case t.Kind == rel.Boolean:
		return "BOOLEAN"
	case t.Kind == rel.Date:
		return "DATE"
	case t.Kind == rel.Timestamp && seen.fraction:
		return "DATETIME(6)"
	case t.Kind == rel.Timestamp:
		return "DATETIME"
	case t == bytesType && key:
		return "VARBINARY(255)"
	case t == bytesType:
		return "LONGBLOB"
	case key: // a and A are two keys
		return "VARCHAR(255) COLLATE utf8mb4_bin"
	case t.Kind == rel.JSON:
		return "JSON"
	}
	return "LONGTEXT"
}

func mysqlRule(d declared) rule {
	zerofill := strings.HasSuffix(d.fullType, "zerofill")
	switch d.typeName {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal":
		return rule{holds: holdsExact, keepsZeros: zerofill}
	case "year": // 25 would become 2025
		return rule{holds: holdsExact, keepsZeros: true, check: refuse(errors.New("is not a year of four digits"), func(value []byte) bool {
			return len(value) != 4 && string(value) != "0"
		})}
	case "generated": // LOAD DATA would pass over the value
		return rule{check: func([]byte) error { return errors.New("would give way to what the server computes") }}
	case "bit":
		return rule{holds: holdsBits}
	case "float":
		return rule{holds: holdsFloat32, keepsZeros: zerofill}
	case "double":
		return rule{holds: holdsFloat64, keepsZeros: zerofill}
	case "date":
		return rule{holds: holdsDate}
	case "datetime":
		return rule{holds: holdsTimestamp}
	case "timestamp":
		return rule{holds: holdsInstant}
	case "time":
		return rule{holds: holdsClock}
	case "json":
		return rule{holds: holdsJSON}
	case "char":
		return rule{holds: holdsText, check: refuse(errors.New("would lose its trailing spaces"), func(value []byte) bool {
			return bytes.HasSuffix(value, []byte(" "))
		})}
	case "enum", "set": // 2 would become the second member
		escaper := strings.NewReplacer("'", "''", `\`, `\\`)
		return rule{check: refuse(errors.New("is not one of the choices"), func(value []byte) bool {
			members := []string{string(value)}
			if d.typeName == "set" {
				members = strings.FieldsFunc(members[0], func(r rune) bool { return r == ',' })
			}
			return slices.ContainsFunc(members, func(member string) bool { return !strings.Contains(d.fullType, "'"+escaper.Replace(member)+"'") })
		})}
	case "binary", "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector",
		"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection", "geomcollection":
		return rule{holds: holdsBytes}
	}
	return rule{holds: holdsText}
}

func refuse(reason error, when func(value []byte) bool) func([]byte) error {
	return func(value []byte) error {
		if when(value) {
			return reason
		}
		return nil
	}
}
