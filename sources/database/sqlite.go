package database

import (
	"strconv"
	"strings"

	"decant/engine/rel"
)

var sqliteDialect = &dialect{
	name:     "sqlite",
	complete: func(a Address) (Address, error) { return a, nil }, dial: openSQLite,
	quoteMark: "`", // a name in double quotes that is no column's would be taken for text
	syntax: syntax{
		tokens:  tokens(`--[^\n]*`, "\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]", `'(?:[^']|'')*'`),
		unquote: func(token string) string { return unquoteWith(token) },
		mark:    func(n int) string { return "?" + strconv.Itoa(n) },
		// Beside a sum or any other expression, text would count as more than every number.
		wantsNumber: func(string) bool { return true },
	},
	catalog: catalog{
		tables: `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1`,
		schema: "SELECT 'main'",
		find:   `SELECT 'main', name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ?2 COLLATE NOCASE`,
		// The type's name is the column's affinity: https://sqlite.org/datatype3.html#determination_of_column_affinity
		columns: `SELECT name, CASE WHEN type LIKE '%INT%' THEN 'NUMERIC' WHEN type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%' THEN 'TEXT'
			WHEN type LIKE '%BLOB%' THEN 'BLOB' WHEN type IN ('', 'ANY') THEN ''
			WHEN type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUBLE%' THEN 'REAL' ELSE 'NUMERIC' END, type, '', '', NOT "notnull"
			FROM pragma_table_info(?2, ?1)`,
		keys: `SELECT 1, '', name, pk FROM pragma_table_info(?2, ?1) WHERE pk > 0 UNION ALL
			SELECT 0, l.name, i.name, seqno FROM pragma_index_list(?2, ?1) l, pragma_index_info(l.name, ?1) i WHERE "unique" AND NOT partial ORDER BY 4`,
		cascades: `SELECT DISTINCT s.name FROM sqlite_schema s, pragma_foreign_key_list(s.name, ?1) k
			WHERE s.type = 'table' AND k."table" = ?2 COLLATE NOCASE AND s.name <> ?2 AND on_delete NOT IN ('RESTRICT', 'NO ACTION')`,
	},
	columnType: sqliteColumnType, rule: sqliteRule,
	// OR ABORT overrules a table that would skip or replace a row in silence.
	begin: "BEGIN IMMEDIATE", insertInto: "INSERT OR ABORT INTO",
	updateFrom: "UPDATE OR ABORT %s AS _old SET %[3]s FROM %[2]s AS _new WHERE %[4]s", assign: "%[1]s = _new.%[1]s",
}

func sqliteColumnType(t rel.Type, seen extent, _ bool) string {
	switch {
	case t.Kind == rel.Integer && !seen.pastInt64:
		return "INTEGER"
	case t.Kind == rel.Decimal && seen.digits+seen.scale <= floatDigits:
		return "DECIMAL"
	case t.Kind == rel.Float:
		return "REAL"
	case t.Kind == rel.Boolean, t.Kind.IsTime():
		return strings.ToUpper(t.Kind.String())
	case t.Kind == rel.JSON:
		return "JSON TEXT"
	case t == bytesType:
		return "BLOB"
	}
	return "TEXT" // also for numbers that neither an integer nor a float holds
}

func sqliteRule(d declared) rule {
	switch {
	case d.typeName == "TEXT" && strings.HasPrefix(strings.ToUpper(d.fullType), "JSON"):
		return rule{holds: holdsJSON}
	case d.typeName == "TEXT":
		return rule{holds: holdsText}
	}
	return rule{holds: holdsAny, coerces: d.typeName == "NUMERIC" || d.typeName == "REAL"}
}

// sqliteColumn gives a column the type that is declared for it, where the cells could not tell it.
// Any column may hold any value, so most are typed like a file's.
func sqliteColumn(name, declaredType string) column {
	c, declaredType := column{Column: rel.Column{Name: name}}, strings.ToUpper(declaredType)
	switch {
	case strings.HasPrefix(declaredType, "JSON"):
		c.Type = rel.Of(rel.JSON)
	case strings.Contains(declaredType, "BLOB"):
		c.Type = bytesType
	case declaredType == "REAL", strings.HasPrefix(declaredType, "FLOA"), strings.HasPrefix(declaredType, "DOUBLE"):
		c.Type = rel.Type{Kind: rel.Float, HasInvalid: true}
	}
	c.textual = strings.Contains(declaredType, "CHAR") || strings.Contains(declaredType, "TEXT") || strings.Contains(declaredType, "CLOB")
	return c
}
