// Package mysql is the dialect of MySQL and MariaDB.
package mysql

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/sources/database/driver"
)

// Dialect implements driver.NonTransactional.
type Dialect struct{ driver.Defaults }

var _ driver.NonTransactional = Dialect{}

// Traits implements driver.Dialect.
func (Dialect) Traits() driver.Traits { return traits }

const quoter driver.Quoter = "`"

// withoutDefault gives the columns that are NOT NULL and have no default. That of an ENUM is its first member.
const withoutDefault = `SELECT column_name FROM information_schema.columns c WHERE table_schema = ? AND table_name = ?
	AND is_nullable = 'NO' AND column_default IS NULL AND data_type <> 'enum'
	AND extra NOT LIKE '%auto_increment%' AND COALESCE(generation_expression, '') = ''`

var traits = driver.Traits{
	Quoter: quoter,
	Scheme: "mysql", DefaultPort: "3306", PasswordVariable: "MYSQL_PWD", PasswordFile: "~/.my.cnf",
	DatabaseIsSchema: true, MixesAsFloats: true,
	Syntax: driver.Syntax{
		Tokens: driver.Tokens(`(?:--\s|#)[^\n]*`, "`[^`]*`", `'(?:[^'\\]|\\.|'')*'|"(?:[^"\\]|\\.|"")*"`),
		Unquote: func(token string) string {
			return driver.Unquote(token, driver.BackslashEscapes(`\0`, "\x00", `\Z`, "\x1a", `\%`, `\%`, `\_`, `\_`, `\`, "")...)
		},
		Placeholder:   func(int) string { return "?" },
		TypedLiterals: map[string]string{"date": "DATE", "time": "TIME(6)", "timestamp": "DATETIME(6)"},
		WantsNumber:   afterLimit.MatchString,
		Operand:       "CAST(%s AS DECIMAL(65, %d))", // MySQL would give it 30 decimals, and MariaDB would make it a float
	},
	Catalog: driver.Catalog{
		Tables: `SELECT IF(DATABASE() IS NULL, CONCAT(table_schema, '.', table_name), table_name) FROM information_schema.tables
			WHERE (table_schema = DATABASE() OR DATABASE() IS NULL
			AND table_schema NOT IN ('information_schema', 'performance_schema', 'mysql', 'sys'))
			AND LOCATE('` + driver.UnfinishedPrefix + `', table_name) <> 1 ORDER BY 1`,
		Schemas:   "SELECT DATABASE()",
		Listeners: "SELECT @@port, @@socket",
		Find: `SELECT table_schema, table_name,
			CASE WHEN t.engine IS NULL THEN 'view' WHEN e.transactions = 'YES' THEN 'table' ELSE 'no rollback' END
			FROM information_schema.tables t LEFT JOIN information_schema.engines e ON e.engine = t.engine
			WHERE table_schema = COALESCE(NULLIF(?, ''), DATABASE()) AND table_name = ?`,
		// MariaDB's JSON is a LONGTEXT with this collation.
		Columns: `SELECT column_name, CASE WHEN generation_expression <> '' THEN 'generated'
			WHEN data_type = 'longtext' AND collation_name = 'utf8mb4_bin' THEN 'json' ELSE data_type END, column_type,
			character_maximum_length, COALESCE(numeric_scale, datetime_precision, IF(data_type IN ('bit', 'year'), 0, NULL)),
			is_nullable = 'YES' OR extra LIKE '%auto_increment%'
			FROM information_schema.columns WHERE table_schema = ? AND table_name = ? ORDER BY ordinal_position`,
		WithInvisible: `SELECT column_name FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND EXISTS
			(SELECT 1 FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND extra LIKE '%INVISIBLE%')
			ORDER BY ordinal_position`,
		Repertoires: `SELECT column_name, CASE character_set_name WHEN 'utf8mb4' THEN 1114111 WHEN 'swe7' THEN 0
			WHEN 'utf8mb3' THEN 65535 WHEN 'utf8' THEN 65535 WHEN 'sjis' THEN 91 ELSE 126 END
			FROM information_schema.columns WHERE table_schema = ? AND table_name = ? AND character_set_name IS NOT NULL`,
		Estimate: "SELECT table_rows FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
		Keys: `SELECT index_name = 'PRIMARY', index_name, column_name FROM information_schema.statistics
			WHERE table_schema = ? AND table_name = ? AND non_unique = 0 ORDER BY seq_in_index`,
		CascadingColumns: `SELECT DISTINCT referenced_column_name FROM information_schema.referential_constraints r
			JOIN information_schema.key_column_usage USING (constraint_schema, constraint_name, table_name)
			WHERE unique_constraint_schema = ? AND r.referenced_table_name = ? AND update_rule NOT IN ('RESTRICT', 'NO ACTION')`,
		// InnoDB lets a key refer to any index, and a generated column in one may follow any other column.
		Referable: `SELECT c.column_name FROM information_schema.columns c WHERE table_schema = ? AND table_name = ? AND EXISTS
			(SELECT 1 FROM information_schema.statistics s JOIN information_schema.columns i USING (column_name)
			WHERE s.table_schema = ? AND s.table_name = ? AND i.table_schema = ? AND i.table_name = ?
			AND (i.column_name = c.column_name OR i.generation_expression <> ''))`,
		Referrers: `SELECT DISTINCT constraint_schema, table_name, table_name,
			constraint_schema = unique_constraint_schema AND table_name = referenced_table_name, delete_rule NOT IN ('RESTRICT', 'NO ACTION')
			FROM information_schema.referential_constraints WHERE unique_constraint_schema = ? AND referenced_table_name = ?`,
		WithoutDefault: withoutDefault,
		Required: withoutDefault + `
			AND NOT EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = c.table_schema
			AND event_object_table = c.table_name AND event_manipulation = 'INSERT' AND action_timing = 'BEFORE') ORDER BY ordinal_position`,
	},
	Settings:    []string{"application_name"},
	UseUTC:      "SET time_zone = '+00:00'",
	NearUTC:     "CONVERT_TZ(%s, '+00:00', @@time_zone) - INTERVAL 2 HOUR", // no clocks go back by more
	StoredOrder: " USE INDEX ()", AsUnicode: "CONVERT(%s USING utf8mb4)",
	// In collations such as utf8mb4_bin, an index misses the rows in which an emoji, a rare hanzi or a tab follows the prefix.
	Like:         "CONCAT(%s)",
	TableOptions: " ENGINE=InnoDB CHARACTER SET utf8mb4",
	Begin:        "START TRANSACTION", InsertInto: "INSERT INTO",
	UpdateFrom: "UPDATE %[1]s AS _old JOIN %[2]s AS _new ON %[4]s SET %[3]s", Assign: "_old.%[1]s = _new.%[1]s",
	// The bytes tell a from A, and the values tell apart two FLOATs that are shown alike.
	Differs:     "NOT (_old.%[1]s <=> _new.%[1]s AND CAST(_old.%[1]s AS BINARY) <=> CAST(_new.%[1]s AS BINARY))",
	DeleteUsing: "DELETE %[1]s FROM %[1]s JOIN %[2]s AS _new ON %[3]s",
}

// afterLimit matches the one place where MySQL needs a number and refuses text.
// Anywhere else text is safer, since a number would make '7x' equal 7.
var afterLimit = regexp.MustCompile(`(?i)\b(limit|offset)\s*([\d?]+\s*,\s*)?$`)

// CheckDeferred implements driver.Dialect. InnoDB defers no constraint.
func (Dialect) CheckDeferred(driver.Conn) error { return nil }

// ColumnType implements driver.Dialect.
func (Dialect) ColumnType(t rel.Type, stats driver.Statistics, key bool) string {
	switch {
	case t.Kind == rel.Integer && !stats.PastInt64:
		return "BIGINT"
	case t.Kind.IsExact():
		scale := max(t.Scale, stats.Scale)
		return fmt.Sprintf("DECIMAL(%d, %d)", min(max(rel.WideDigits, stats.Digits+scale), mostDigits), scale)
	case t.Kind == rel.Float:
		return "DOUBLE"
	case t.Kind == rel.Boolean:
		return "BOOLEAN"
	case t.Kind == rel.Date:
		return "DATE"
	case t.Kind == rel.Timestamp && stats.Fraction:
		return "DATETIME(6)"
	case t.Kind == rel.Timestamp:
		return "DATETIME"
	case t == driver.BinaryType() && key:
		return fmt.Sprintf("VARBINARY(%d)", keyLength)
	case t == driver.BinaryType():
		return "LONGBLOB"
	case key: // without this collation, a and A would be one key
		return fmt.Sprintf("VARCHAR(%d) COLLATE utf8mb4_bin", keyLength)
	case t.Kind == rel.JSON:
		return "JSON"
	}
	return "LONGTEXT"
}

// Rule implements driver.Dialect.
func (Dialect) Rule(d driver.ColumnDefinition) driver.Rule {
	zerofill := strings.HasSuffix(d.FullType, "zerofill")
	switch d.TypeName {
	case "tinyint", "smallint", "mediumint", "int", "bigint", "decimal":
		return driver.Rule{Class: driver.ClassExact, KeepsZeros: zerofill}
	case "year": // 25 would become 2025, and 0 would become 2000 unless it is cast to a number, as bits are
		check := driver.Refuse(errors.New("is not a year of four digits"), func(value []byte) bool {
			return len(value) != 4 && string(value) != "0"
		})
		return driver.Rule{Class: driver.ClassBits, KeepsZeros: true, Check: check}
	case "generated": // LOAD DATA would ignore the value
		return driver.Rule{Check: func([]byte) error { return errors.New("would give way to what the server computes") }}
	case "bit":
		return driver.Rule{Class: driver.ClassBits, Check: driver.Refuse(errors.New("is out of range"), func(value []byte) bool {
			_, err := strconv.ParseUint(string(value), 10, 64)
			return err != nil
		})}
	case "float":
		return driver.Rule{Class: driver.ClassFloat32, KeepsZeros: zerofill}
	case "double":
		return driver.Rule{Class: driver.ClassFloat64, KeepsZeros: zerofill}
	case "date":
		return driver.Rule{Class: driver.ClassDate}
	case "datetime":
		return driver.Rule{Class: driver.ClassTimestamp}
	case "timestamp":
		return driver.Rule{Class: driver.ClassInstant}
	case "time": // a date would be dropped, and 1030 would become 00:10:30
		return driver.Rule{Class: driver.ClassTime, Check: driver.Refuse(errors.New("is not a time such as 10:30:00"), func(value []byte) bool {
			return !clockTime.Match(value)
		})}
	case "json":
		if d.FullType != "json" { // MariaDB keeps the text
			return driver.Rule{Class: driver.ClassJSON}
		}
		return driver.Rule{Class: driver.ClassJSON, Check: driver.CheckJSON(keptInJSON)}
	case "char":
		check := driver.Refuse(errors.New("would lose its trailing spaces"), func(value []byte) bool {
			return bytes.HasSuffix(value, []byte(" "))
		})
		return driver.Rule{Class: driver.ClassText, Check: check}
	case "enum", "set": // 2 would become the second member
		escaper := strings.NewReplacer("'", "''", `\`, `\\`)
		return driver.Rule{Check: driver.Refuse(errors.New("is not one of the choices"), func(value []byte) bool {
			members := []string{string(value)}
			if d.TypeName == "set" {
				members = strings.FieldsFunc(members[0], func(r rune) bool { return r == ',' })
			}
			return slices.ContainsFunc(members, func(member string) bool {
				return !strings.Contains(d.FullType, "'"+escaper.Replace(member)+"'")
			})
		})}
	case "binary":
		return driver.Rule{Class: driver.ClassBinary, Check: driver.Refuse(errors.New("would be padded with zero bytes"), func(value []byte) bool {
			return len(value) < len(`\x`)+2*d.Length
		})}
	case "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector",
		"geometry", "point", "linestring", "polygon", "multipoint", "multilinestring", "multipolygon", "geometrycollection", "geomcollection":
		return driver.Rule{Class: driver.ClassBinary}
	}
	return driver.Rule{Class: driver.ClassText}
}

var clockTime = regexp.MustCompile(`^\s*-?(\d+ )?\d+:\d\d?(:\d\d?(\.\d*)?)?\s*$`)

// keptInJSON reports whether a number is a 64-bit integer or float, the only ones that MySQL's JSON has.
func keptInJSON(number string) bool {
	_, signed := strconv.ParseInt(number, 10, 64)
	_, unsigned := strconv.ParseUint(number, 10, 64)
	if signed == nil || unsigned == nil {
		return true
	}
	value, _ := strconv.ParseFloat(number, 64)
	shown, isNumber := new(big.Rat).SetString(strconv.FormatFloat(value, 'e', -1, 64))
	written, isSmall := new(big.Rat).SetString(number)
	return isNumber && isSmall && shown.Cmp(written) == 0
}
