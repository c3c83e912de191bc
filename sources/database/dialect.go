package database

import (
	"context"
	"strings"
	"time"

	"decant/engine"
	"decant/engine/rel"
)

// dialect is what one kind of database spells in its own way.
type dialect struct {
	name, port                     string
	passwordVariable, passwordFile string
	// complete adds the user's own settings to an address.
	complete func(Address) (Address, error)
	dial     func(context.Context, Address, purpose) (wire, error)

	quoteMark string
	syntax    syntax
	catalog   catalog
	// databaseIsSchema says that the schema in schema.table is another database of the same server.
	databaseIsSchema bool
	// maxNameBytes is where the server would cut a name short in silence, or 0.
	maxNameBytes int

	// columnType returns the type that a new table's column gets.
	columnType func(t rel.Type, seen extent, key bool) string
	// rule returns how a column takes values.
	rule func(declared) rule
	// instantLayout writes a point in time.
	instantLayout string
	tableOptions  string
	// createCommits says that creating a table ends the transaction.
	createCommits bool
	// begin starts a write. lock keeps other writers off a table, where deleting its rows does not.
	begin, lock string
	// insertInto and insertOptions stand before and after the table and columns of an INSERT.
	insertInto, insertOptions string
	// updateFrom has the table, the table of new rows, the assignments and the condition as its arguments.
	updateFrom string
	// assign has a column as its argument.
	assign string
}

// catalog holds queries about tables. All but the first three take a schema and a table's name.
type catalog struct {
	// tables gives the names that a source may have as its table.
	tables string
	// schema gives the schemas in which a table's name alone is looked for.
	schema string
	// listens gives the server's port, and its sockets with commas between them.
	listens string
	// find takes an empty schema for the default. It gives the schema, the name and a tableKind.
	find string
	// columns gives the fields of declared.
	columns string
	// keys gives whether a unique index is the primary key, its name and a column, in the index's order.
	keys string
	// cascades gives the tables whose rows change when the table's are deleted.
	cascades string
}

func (d *dialect) quote(name string) string {
	return d.quoteMark + strings.ReplaceAll(name, d.quoteMark, d.quoteMark+d.quoteMark) + d.quoteMark
}

func (d *dialect) quoteAll(names []string) string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = d.quote(name)
	}
	return strings.Join(quoted, ", ")
}

// purpose is what a connection is for.
type purpose struct {
	// writes is false for a connection that stays in one read-only transaction.
	writes bool
	zone   *time.Location
	// resumes asks that a time which the server sends means the same when it is sent back months later.
	resumes bool
}

// wire is a connection in a server's own protocol. Only interrupt may be called while another method runs.
type wire interface {
	exec(sql string) error
	// query starts a query. No other may start until its rows have all been read.
	query(sql string, args []argument) (*result, error)
	// load adds rows to a table, whose name is quoted. The rules have been applied to them.
	load(ctx context.Context, table string, columns []target, rows engine.Stream, log *engine.Log) error
	// interrupt stops the statement that runs, on the server too, and leaves the connection of no further use.
	interrupt()
	// close rolls back what has not been committed.
	close()
}

// argument is a value that is bound to a statement.
type argument struct {
	text   string
	number bool
}

// result is a running query.
type result struct {
	columns []column
	// next stores the next row's text in out and sets its cells, or returns io.EOF.
	next func(out *engine.Builder, row []engine.Cell) error
}

// column is a column of a result.
type column struct {
	rel.Column
	// table is where it comes from, if that is known.
	table tableName
	// respell appends the cell that the server's text stands for. It is nil if that is the text itself.
	respell func(out, text []byte) []byte
	// textual says that the server compares its values as text, even those that look like numbers.
	textual bool
	// exact is how to select it, given its name, if the server would round it otherwise.
	exact string
}

// plain reports whether the column's type promises cells that are engine.Simple.
func (c column) plain() bool {
	kind := c.Type.Kind
	return kind.IsNumber() || kind.IsTime() || kind == rel.Boolean
}

func (c column) form() engine.Form {
	if c.plain() {
		return engine.Bare | engine.Simple
	}
	return engine.Bare
}

// bytesType is the type of a binary column, whose cells are written \x00ff.
var bytesType = rel.Type{Kind: rel.Text, Spelling: rel.Hex}

// decimalType returns the type of a column with so many digits, of which scale follow the point.
func decimalType(digits, scale int) rel.Type {
	t := rel.Exact(min(scale, rel.WideDigits-1))
	t.Wide, t.HasInvalid = digits >= rel.NarrowDigits, digits > rel.WideDigits || scale >= rel.WideDigits
	return t
}
