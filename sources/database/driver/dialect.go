// Package driver defines what package database needs of one kind of database: a Dialect and its Conn.
// It also holds the few helpers that several dialects share.
package driver

import (
	"context"
	"errors"
	"strings"
	"time"

	"decant/engine/rel"
)

// Dialect is what one kind of database does in its own way. Embed Defaults to get the methods that few need.
type Dialect interface {
	// Traits returns the dialect's fixed names, limits and SQL.
	Traits() Traits
	// Complete adds the user's own settings, such as a saved password, to an endpoint.
	Complete(Endpoint) (Endpoint, error)
	// Dial connects to a complete endpoint. It returns an *AccessDenied if the server refuses the password.
	Dial(context.Context, Endpoint, Options) (Conn, error)

	// Size returns the limit that a column's type sets on every value that is read from it.
	Size(ColumnDefinition) rel.Size
	// SizedTypes returns for each column of a new table the SQL type that has its size, or else empty text.
	SizedTypes([]NewColumn) []string
	// HoldsKey reports whether some columns, as a new table's primary key, take all their cells and tell them apart.
	HoldsKey([]NewColumn) bool
	// ColumnType returns the SQL type of a new table's column that has no size.
	ColumnType(t rel.Type, stats Statistics, key bool) string
	// Rule returns how a table's column takes values.
	Rule(ColumnDefinition) Rule

	// CreateStaging makes an empty temporary table, which no later user of a pooled connection finds.
	CreateStaging(Conn, Staging) error
	// RespellKeys gives each staged key the spelling in which the table holds its value, if the table could hold several.
	RespellKeys(Conn, Staging) error
	// Apply deletes or updates rows in the open transaction. It fails if a key that the catalog hides may change another table's.
	Apply(Conn, Change) error
	// CheckDeferred fails if the open transaction breaks a constraint that would be checked only at its commit.
	CheckDeferred(Conn) error

	// KeepOrder rewrites a query so that its ORDER BY still counts when it is a subquery.
	KeepOrder(query string) string
	// KeepDigits rewrites a user's query so that the server rounds none of its values.
	KeepDigits(Conn, Statement) Statement
	// TakesAsTime reports whether the server reads a query's nth argument, counted from 0, as a date or a time.
	TakesAsTime(c Conn, st Statement, n int) (bool, error)
	// CheckArguments makes the result of a user's query fail at its end if the server misread an argument.
	CheckArguments(Conn, *Result, []Argument)
}

// Staging describes the temporary table in which rows wait to be merged into another.
type Staging struct {
	// Name is quoted.
	Name string
	// Like is the table that has the Columns.
	Like    TableName
	Columns []ColumnDefinition
	// Types holds for each column the type of the cells that it is filled from.
	Types []rel.Type
	// Keys are the columns of one of its unique indexes, or none. They have to compare as they do there.
	Keys []string
	// Numbered asks for one more column, RowNumber, which is its primary key.
	Numbered bool
}

// RowNumber is the column that numbers staged rows.
const RowNumber = "_decant_row"

// Select returns a query that has the columns and no rows.
func (s Staging) Select(q Quoter) string {
	names := make([]string, len(s.Columns))
	for i, column := range s.Columns {
		names[i] = column.Name
	}
	return "SELECT " + q.QuoteAll(names) + " FROM " + q.QuoteTable(s.Like) + " LIMIT 0"
}

// Change is a DELETE or an UPDATE statement.
type Change struct {
	Table TableName
	SQL   string
	Args  []Argument
	// All says that it leaves no row.
	All bool
	// Sets is one of the columns that an UPDATE sets. It is empty for a DELETE.
	Sets string
}

// ErrCascades is the refusal to change rows that a foreign key leads to, which the catalog did not show.
var ErrCascades = errors.New("a foreign key would carry the change to a table that this account cannot see")

// Defaults implements the methods of Dialect for a database that needs no workaround.
type Defaults struct{}

// Apply implements Dialect, for a catalog that shows every foreign key.
func (Defaults) Apply(c Conn, change Change) error {
	_, err := Texts(c, change.SQL, change.Args...)
	return err
}

// RespellKeys implements Dialect, for a database whose types hold each value in one way.
func (Defaults) RespellKeys(Conn, Staging) error { return nil }

// KeepOrder implements Dialect.
func (Defaults) KeepOrder(query string) string { return query }

// KeepDigits implements Dialect.
func (Defaults) KeepDigits(_ Conn, st Statement) Statement { return st }

// TakesAsTime implements Dialect, for a database that has no dates.
func (Defaults) TakesAsTime(Conn, Statement, int) (bool, error) { return false, nil }

// CheckArguments implements Dialect.
func (Defaults) CheckArguments(Conn, *Result, []Argument) {}

// Server is a dialect whose databases are on a network, where a cluster can reach them over JDBC.
type Server interface {
	Dialect
	// JDBCOptions returns the options that make a cluster's connections as secure as c, and format times alike.
	// The URL that it is given names the endpoint, and the options hold it as "url".
	JDBCOptions(c Conn, e Endpoint, url string) (map[string]string, error)
	// AsText returns the SQL that has the server format a column, given as an expression, as Conn.Query would.
	AsText(expression string, column Column, zone *time.Location) (string, error)

	// ClaimTable returns the statement that marks an unfinished table as in use by this connection. It may be empty.
	ClaimTable(TableName) string
	// RenameTable returns the statement that renames a table within its schema.
	RenameTable(from, to TableName) string
}

// NonTransactional is a server that cannot roll back a CREATE TABLE, nor any change to a table of kind NoRollback.
// Its methods serve to make such writes atomic by other means.
type NonTransactional interface {
	Server
	// CreateUnfinished makes and claims a table, unless the account could not rename it later.
	CreateUnfinished(c Conn, table TableName, definition string) error
	// CheckRename fails if a table, which is not there yet, could not be given a name. It commits an open transaction.
	CheckRename(c Conn, from, to TableName) error
	// RenameTables returns the one statement that commits the open transaction, and then renames all of some tables or none.
	RenameTables(from, to []TableName) string
	// AbandonedTables lists an unfinished table, if it is still there, and those beside it that nobody claims.
	AbandonedTables(c Conn, own TableName) ([]string, error)
	// TwinDefinition returns what follows CREATE TABLE and a name, to make an empty table that can replace another.
	TwinDefinition(Conn, TableName) (string, error)
	// SwapTables returns the statement that puts an unfinished table in the place of another.
	// AbandonedTables then lists the one that was replaced.
	SwapTables(unfinished, table TableName) string
	// CopyForTrial returns the statements that lock a table and copy it to a temporary one.
	CopyForTrial(table, trial TableName) []string
}

// UnfinishedPrefix starts the name of a table that is being built, and is renamed once it is whole.
const UnfinishedPrefix = "_decant_unfinished_"

// Traits holds the parts of a dialect that are plain data.
type Traits struct {
	Quoter
	Scheme, DefaultPort            string
	PasswordVariable, PasswordFile string
	// SocketHasPort says that a Unix socket is named after the server's port, so an address needs both.
	SocketHasPort bool
	// DatabaseIsSchema says that the schema in schema.table is another database of the same server.
	DatabaseIsSchema bool
	// Untyped says that any column may hold any value, so that only the values tell how they compare.
	Untyped bool
	// MixesAsFloats says that the server may compare text with a number by making floats of both.
	MixesAsFloats bool
	// MaxNameBytes is the length at which the server silently truncates a name, or 0.
	MaxNameBytes int

	Syntax  Syntax
	Catalog Catalog

	// Settings names the options of a URL that only this dialect takes.
	Settings []string
	// UseUTC puts a reading session in UTC.
	UseUTC string
	// NearUTC is a format that turns a time in UTC into one of the session's that is a little earlier. It serves Column.InUTC.
	NearUTC string
	// StoredOrder follows the name of a table that has no primary key, and KeepStoredOrder comes before its query.
	// They keep the server from reading it in the order of some index.
	StoredOrder, KeepStoredOrder string
	// AsUnicode is a format that lets a column be compared with any text. It may be empty.
	AsUnicode string
	// Like is a format that lets LIKE take a column. It is empty if the dialect takes no conditions.
	Like string
	// TableOptions follows the columns in CREATE TABLE.
	TableOptions string
	// Begin starts a write.
	Begin string
	// BeginShared replaces Begin for one of several outputs, whose commit must not have to wait for a lock. It may be empty.
	BeginShared string
	// Lock keeps other writers off the table %s. It is empty if deleting the table's rows does that.
	Lock string
	// Analyze tells the planner what the temporary table %s holds. It is empty if the planner needs no telling.
	Analyze string
	// InsertInto and InsertOptions stand before and after the table and columns of an INSERT.
	InsertInto, InsertOptions string
	// UpdateFrom is a format whose arguments are the table, the table of new rows, the assignments and the condition.
	UpdateFrom string
	// Assign is the format of one such assignment. Its argument is a column.
	Assign string
	// Differs is the format of the condition that a column is not exactly the same in _old and _new, whatever its collation.
	Differs string
	// DeleteUsing is a format whose arguments are the table, the table of keys, which is to be called _new, and the condition.
	DeleteUsing string
}

// Catalog holds the queries that describe a database. All but the first four take TableName.Args.
type Catalog struct {
	// Tables gives the names that a source may have as its table.
	Tables string
	// Schemas gives the schemas in which an unqualified table is looked for.
	Schemas string
	// Listeners gives the server's port, and its sockets with commas between them.
	Listeners string
	// Partitions gives the schema and name of each partition, and those of a table above it. It is empty if partitions are not tables.
	Partitions string
	// Find gives a table's schema, name and TableKind. An empty schema stands for the default one.
	Find string
	// Columns gives the fields of a ColumnDefinition, in their order.
	Columns string
	// WithInvisible gives the names of all columns, if SELECT * leaves some out. It may be empty.
	WithInvisible string
	// Repertoires gives each column of text with the last code point up to which it holds them all. It may be empty.
	Repertoires string
	// Estimate gives about how many rows a table has, or null. It is empty if the database is a file, which is read like any other.
	Estimate string
	// Keys gives a row for each column of a unique index, in the index's order:
	// whether the index is the primary key, its name, and the column's name.
	Keys string
	// Heirs gives the tables whose rows are read with this one's, but are not bound by its keys. It is empty if there can be none.
	Heirs string
	// Referrers gives the tables that have a foreign key to this one: the schema, the name, the name for people,
	// whether it is this table, and whether its rows change when this table's are deleted.
	Referrers string
	// Required gives the columns that an INSERT has to set. It gives none if a trigger may set them.
	Required string
	// WithoutDefault is Required whatever the triggers. It is empty if Conn.Load need not know of such columns.
	WithoutDefault string
	// CascadingColumns gives the columns whose update changes the rows that refer to them.
	CascadingColumns string
	// Referable gives the columns whose update may set off a foreign key that the account cannot see. It takes the
	// table three times, and is empty if no key is hidden.
	Referable string
	// Identities gives the columns that an INSERT may set and an UPDATE may not. It is empty if there can be none.
	Identities string
}

// TableKind is what Catalog.Find says of a table. Any other text stands for an ordinary table.
type TableKind string

// The kinds of table that need special handling.
const (
	Absent TableKind = ""
	View   TableKind = "view"
	// NoRollback is a table whose storage engine has no transactions. Only a NonTransactional dialect has them.
	NoRollback TableKind = "no rollback"
	// NoBulkLoad is a table that Conn.Load cannot fill, as under PostgreSQL's row-level security.
	NoBulkLoad TableKind = "no bulk load"
)

// TableName is a table's name, with its schema if that is known.
type TableName struct{ Schema, Name string }

// Args returns the name as the arguments of a Catalog query.
func (t TableName) Args() []Argument { return []Argument{{Text: t.Schema}, {Text: t.Name}} }

// Sibling returns the name of another table in the same schema.
func (t TableName) Sibling(name string) TableName { return TableName{t.Schema, name} }

// Quoter is the mark that a dialect puts around names.
type Quoter string

// Quote returns a name as SQL.
func (q Quoter) Quote(name string) string {
	mark := string(q)
	return mark + strings.ReplaceAll(name, mark, mark+mark) + mark
}

// QuoteAll returns names as a list in SQL.
func (q Quoter) QuoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = q.Quote(name)
	}
	return strings.Join(quoted, ", ")
}

// QuoteTable returns a table's name as SQL.
func (q Quoter) QuoteTable(t TableName) string {
	if t.Schema == "" {
		return q.Quote(t.Name)
	}
	return q.Quote(t.Schema) + "." + q.Quote(t.Name)
}
