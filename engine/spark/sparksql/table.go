package sparksql

import (
	"fmt"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// Table is a source as a cluster reads it.
type Table struct {
	// Name is for people, and holds no password.
	Name   string
	Layout Layout
	// Small says that planning has seen all its rows.
	Small bool
}

// Layout says where a table's rows are and how they are stored. It is a *Delimited, JSONLines, Parquet, Database or Inline.
type Layout interface {
	// read adds the CTEs that give the table's cells.
	read(s *spark, table *Table, columns rel.Schema) *sqlgen.Relation
}

// Tabled is what the source of an engine.Scan has to be, for a cluster to read it.
type Tabled interface {
	Table() *Table
}

// Files is the files at a path, which may be a folder or a glob. They are read in the order of their names.
type Files struct {
	Path    string
	Several bool
	// Encoding is Java's name for that of their text, unless it is UTF-8.
	Encoding string
}

// Delimited is text such as CSV or TSV.
type Delimited struct {
	Files
	Delimiter string
	// Skipped is the number of lines above the header, or above the first row. Header is its text, if there is one.
	Skipped int
	Header  string
	// Trailing is the number of delimiters that may end a line without starting a cell.
	Trailing  int
	KeepBlank bool
	// Multiline says that quoted cells hold line breaks, so one task has to find all of a file's rows.
	Multiline bool
	Guard     engine.RowGuard
}

// JSONLines is a document on each line.
type JSONLines struct {
	Files
	Paths rel.Paths
}

// Parquet is files whose columns have the given types of Spark's.
type Parquet struct {
	Files
	Types []string
}

// Database is a query over JDBC whose columns are all text, named c0, c1 and so on.
type Database struct {
	// Options is for Spark's reader. It holds the password.
	Options map[string]string
	// Key is a further column that orders the rows. Without one, a single task reads them in order.
	Key string
	// Singles lists the columns of 32-bit floats, which the server sends with the digits of 64-bit ones.
	Singles []int
}

// Inline is rows of cells, in which nil is null.
type Inline [][]*string

// ViewName returns the name of the view through which a query reads Query.Tables[table], if that is a Database.
func ViewName(table int) string { return fmt.Sprintf("database%d", table+1) }
