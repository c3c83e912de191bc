// Package sqlite is the dialect of SQLite.
package sqlite

import (
	"strconv"
	"strings"

	"decant/engine/rel"
	"decant/internal/lazy"
	"decant/sources/database/driver"
)

// Dialect implements driver.Dialect.
type Dialect struct{ driver.Defaults }

var _ driver.Dialect = Dialect{}

// Traits implements driver.Dialect.
func (Dialect) Traits() driver.Traits { return traits }

// Complete implements driver.Dialect. A file has no settings.
func (Dialect) Complete(e driver.Endpoint) (driver.Endpoint, error) { return e, nil }

// quoter is not the double quote, in which a name that is no column's would be taken for text.
const quoter driver.Quoter = "`"

var traits = driver.Traits{
	Quoter: quoter,
	Scheme: "sqlite", Untyped: true,
	Syntax: driver.Syntax{
		Tokens:      driver.Tokens(`--[^\n]*`, "\"[^\"]*\"|`[^`]*`|\\[[^\\]]*\\]", `'(?:[^']|'')*'`),
		Unquote:     func(token string) string { return driver.Unquote(token) },
		Placeholder: func(n int) string { return "?" + strconv.Itoa(n) },
		// Compared with an expression such as a sum, text would count as greater than every number.
		WantsNumber: func(string) bool { return true },
	},
	Catalog: driver.Catalog{
		Tables:  `SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*' ORDER BY 1`,
		Schemas: "SELECT 'main'",
		Find:    `SELECT 'main', name, type FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ?2 COLLATE NOCASE`,
		// The type's name is the column's affinity: https://sqlite.org/datatype3.html#determination_of_column_affinity
		Columns: `SELECT name, CASE WHEN type LIKE '%INT%' THEN 'NUMERIC'
			WHEN type LIKE '%CHAR%' OR type LIKE '%CLOB%' OR type LIKE '%TEXT%' THEN 'TEXT'
			WHEN type LIKE '%BLOB%' THEN 'BLOB'
			WHEN type = '' OR type LIKE 'ANY' AND (SELECT strict FROM pragma_table_list(?2) WHERE schema = ?1) THEN ''
			WHEN type LIKE '%REAL%' OR type LIKE '%FLOA%' OR type LIKE '%DOUBLE%' THEN 'REAL' ELSE 'NUMERIC' END,
			type, '', '', NOT "notnull"
			FROM pragma_table_info(?2, ?1)`,
		Keys: `SELECT 1, '', name, pk FROM pragma_table_info(?2, ?1) WHERE pk > 0 UNION ALL
			SELECT 0, l.name, i.name, seqno FROM pragma_index_list(?2, ?1) l, pragma_index_info(l.name, ?1) i
			WHERE "unique" AND NOT partial ORDER BY 4`,
		CascadingColumns: `SELECT DISTINCT c.name FROM sqlite_schema s, pragma_foreign_key_list(s.name, ?1) k, pragma_table_xinfo(?2, ?1) c
			WHERE s.type = 'table' AND k."table" = ?2 COLLATE NOCASE AND on_update NOT IN ('RESTRICT', 'NO ACTION')
			AND (c.name = k."to" COLLATE NOCASE OR k."to" IS NULL AND c.pk > 0)`,
		Referrers: `SELECT DISTINCT ?1, s.name, s.name, s.name = ?2, on_delete NOT IN ('RESTRICT', 'NO ACTION')
			FROM sqlite_schema s, pragma_foreign_key_list(s.name, ?1) k WHERE s.type = 'table' AND k."table" = ?2 COLLATE NOCASE`,
		// A primary key that has no index is the rowid, which numbers itself.
		Required: `SELECT name FROM pragma_table_info(?2, ?1) WHERE "notnull" AND dflt_value IS NULL
			AND (pk = 0 OR EXISTS (SELECT 1 FROM pragma_index_list(?2, ?1) WHERE origin = 'pk'))`,
	},
	StoredOrder: " NOT INDEXED",
	Begin:       "BEGIN IMMEDIATE", BeginShared: "BEGIN EXCLUSIVE",
	// OR ABORT overrules a table that would skip or replace a row silently.
	InsertInto: "INSERT OR ABORT INTO",
	UpdateFrom: "UPDATE OR ABORT %s AS _old SET %[3]s FROM %[2]s AS _new WHERE %[4]s", Assign: "%[1]s = _new.%[1]s",
	Differs:     "_old.%[1]s IS NOT _new.%[1]s COLLATE BINARY OR typeof(_old.%[1]s) <> typeof(_new.%[1]s)",
	DeleteUsing: "DELETE FROM %s WHERE EXISTS (SELECT 1 FROM %s AS _new WHERE %s)",
}

// Size implements driver.Dialect. SQLite holds no column to its size.
func (Dialect) Size(driver.ColumnDefinition) rel.Size { return rel.Size{} }

// SizedTypes implements driver.Dialect.
func (Dialect) SizedTypes(columns []driver.NewColumn) []string { return make([]string, len(columns)) }

// HoldsKey implements driver.Dialect. Keys are compared byte by byte, and may have any length.
func (Dialect) HoldsKey([]driver.NewColumn) bool { return true }

// ColumnType implements driver.Dialect.
func (Dialect) ColumnType(t rel.Type, stats driver.Statistics, _ bool) string {
	switch {
	case t.Kind == rel.Integer && !stats.PastInt64:
		return "INTEGER"
	case t.Kind == rel.Decimal && stats.Digits+stats.Scale <= driver.FloatDigits:
		return "DECIMAL"
	case t.Kind == rel.Float:
		return "REAL"
	case t.Kind == rel.Boolean, t.Kind.IsTime():
		return strings.ToUpper(t.Kind.String())
	case t.Kind == rel.JSON:
		return "JSON TEXT"
	case t == driver.BinaryType():
		return "BLOB"
	}
	return "TEXT" // also for numbers that neither an integer nor a float holds
}

// Rule implements driver.Dialect.
func (Dialect) Rule(d driver.ColumnDefinition) driver.Rule {
	switch {
	case d.TypeName == "TEXT" && strings.HasPrefix(strings.ToUpper(d.FullType), "JSON"):
		return driver.Rule{Class: driver.ClassJSON}
	case d.TypeName == "TEXT":
		return driver.Rule{Class: driver.ClassText}
	}
	rule := driver.Rule{Class: driver.ClassAny, Coerces: d.TypeName == "NUMERIC" || d.TypeName == "REAL"}
	switch {
	case strings.HasPrefix(strings.ToUpper(d.FullType), "STRING"):
		rule.Declared = rel.Text
	case fractional().MatchString(d.FullType):
		rule.Declared = rel.Decimal
	}
	return rule
}

var fractional = lazy.Regexp(`(?i)dec|real|floa|double|money|,`)

// newColumn gives a column the type that is declared for it, where the cells could not tell it.
// Any column may hold any value, so most are typed like a file's.
func newColumn(name, declaredType string) driver.Column {
	c := driver.Column{Column: rel.Column{Name: name}}
	declaredType = strings.ToUpper(declaredType)
	switch {
	case strings.HasPrefix(declaredType, "JSON"):
		c.Type = rel.Of(rel.JSON)
	case strings.Contains(declaredType, "BLOB"):
		c.Type = driver.BinaryType()
	case declaredType == "REAL", strings.HasPrefix(declaredType, "FLOA"), strings.HasPrefix(declaredType, "DOUBLE"):
		c.Type = rel.Type{Kind: rel.Float, HasInvalid: true}
	}
	c.Textual = strings.Contains(declaredType, "CHAR") || strings.Contains(declaredType, "TEXT") || strings.Contains(declaredType, "CLOB")
	return c
}
