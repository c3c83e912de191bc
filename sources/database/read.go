package database

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/database/driver"
)

// Selection says which rows to read: a table's or a query's.
type Selection struct {
	Table, Query string
	Params       spec.Params
	Zone         *time.Location
	Origins      *engine.Origins
	// Cursor names a column that grows. Only the rows in which it exceeds After are read, in its order.
	// If After is empty, every row is read.
	Cursor, After string
	back          lookback
}

// Name is what messages call the rows.
func (s Selection) Name() string { return cmp.Or(s.Table, "query") }

// Rows is a running query.
type Rows struct {
	// Stream holds the rows. Closing it stops the query and ends the connection, and may be done at any time.
	Stream engine.Stream
	Schema rel.Schema
	// Reads holds the Address.Place of each table that the columns come from.
	Reads []string
	Resumption
}

// sourceQuery is the statement that reads a selection.
type sourceQuery struct {
	driver.Statement
	// table is the selection's table, if it has one.
	table  driver.TableName
	isView bool
	// from is what follows FROM, order the columns of ORDER BY, and setUp a statement that has to come first.
	from, setUp string
	order       []string
	Resumption
}

// Read starts a query on a connection of its own, which lasts until ctx ends or the stream is closed.
func Read(ctx context.Context, address Address, s Selection) (*Rows, error) {
	c, err := connect(ctx, address, driver.Options{Zone: s.Zone, Resumable: s.Cursor != ""})
	if err != nil {
		return nil, err
	}
	rows, err := c.read(s)
	if err != nil {
		c.Close()
		return nil, c.explain(err)
	}
	return rows, nil
}

func (c *conn) read(s Selection) (*Rows, error) {
	query, err := c.prepare(s)
	if err != nil {
		return nil, err
	}
	places, err := c.placeFinder() // now, since the connection is busy once the rows are coming
	if err != nil {
		return nil, err
	}
	result, err := c.start(query, query.SQL)
	if err != nil {
		return nil, err
	}
	if len(result.Columns) == 0 {
		return nil, diag.Usagef("the query gives no columns").Hintf("a source needs a SELECT")
	}
	if query.Columns != nil {
		result.Columns = query.Columns
	} else if at := slices.IndexFunc(result.Columns, func(column driver.Column) bool { return column.Garbled }); at >= 0 {
		return nil, diag.Usagef("the server may send the BIT column %q as digits or as bytes", result.Columns[at].Name).
			Hintf("add 0 to it in the query")
	}
	if s.Table == "" && len(query.Args) > 0 {
		c.dialect.CheckArguments(c.Conn, result, query.Args)
	}
	return &Rows{
		Stream: c.stream(s.Origins.Named(s.Name()), result), Schema: schemaOf(result.Columns),
		Reads: places(query.table, result.Columns), Resumption: query.Resumption,
	}, nil
}

// start sends one of the statements that read a query's table.
func (c *conn) start(query sourceQuery, sql string) (*driver.Result, error) {
	if err := driver.ExecAll(c.Conn, query.setUp); err != nil {
		return nil, err
	}
	return c.Query(sql, query.Args)
}

func schemaOf(columns []driver.Column) rel.Schema {
	schema := rel.Untyped(rel.FreeNames(columnNames(columns)))
	for i, column := range columns {
		schema[i].Type = column.Type
	}
	return schema
}

// placeFinder asks the server now, and returns a function that gives Rows.Reads later. A query has no table to pass to it.
func (c *conn) placeFinder() (func(driver.TableName, []driver.Column) []string, error) {
	defaultSchemas, err := driver.FirstColumn(c.Conn, c.Catalog.Schemas)
	if err != nil {
		return nil, err
	}
	addresses, err := c.addresses()
	if err != nil {
		return nil, err
	}
	overlapping, err := c.overlappingTables()
	return func(table driver.TableName, columns []driver.Column) []string {
		tables := map[driver.TableName]bool{table: true}
		for _, column := range columns {
			tables[column.Table] = true
		}
		for table := range maps.Clone(tables) {
			for _, other := range overlapping[table] {
				tables[other] = true
			}
		}
		return places(tables, addresses, defaultSchemas)
	}, err
}

// places returns the Address.Place of each way in which an output could name one of the tables.
func places(tables map[driver.TableName]bool, addresses []Address, defaultSchemas []string) []string {
	var all []string
	for table := range tables {
		if table.Name == "" {
			continue
		}
		for _, address := range addresses {
			all = append(all, address.Place(table.Schema+"."+table.Name))
			if slices.Contains(defaultSchemas, table.Schema) {
				all = append(all, address.Place(table.Name))
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func columnNames(columns []driver.Column) []string {
	names := make([]string, len(columns))
	for i, column := range columns {
		names[i] = column.Name
	}
	return names
}

// prepare returns the query for a selection.
func (c *conn) prepare(s Selection) (query sourceQuery, err error) {
	if s.Table == "" {
		query.SQL, query.Args, err = bind(c.Syntax, s.Query, s.Params)
		if err != nil {
			return query, err
		}
		if err := c.refuseDoubtfulDates(query.Statement); err != nil {
			return query, err
		}
		if s.Cursor == "" {
			return sourceQuery{Statement: c.dialect.KeepDigits(c.Conn, query.Statement)}, nil
		}
		query.from = driver.Subquery(query.SQL)
	} else {
		query, err = c.prepareTable(s)
		if err != nil {
			return query, err
		}
	}
	query.Columns, err = c.describe(query.from, query.Args, query.table)
	if err != nil {
		return query, err
	}
	if s.Table != "" && !query.isView {
		for i, column := range query.Columns {
			query.Columns[i].Exact = cmp.Or(column.ExactInTable, column.Exact)
		}
	}
	var condition string
	if s.Cursor != "" {
		condition, err = c.afterCursor(&query, s)
		if err != nil {
			return query, err
		}
		query.order = append([]string{s.Cursor}, query.order...)
	}
	query.SQL = query.selecting(c.Quoter, query.Columns, condition)
	return query, nil
}

// prepareTable finds a selection's table, and how to have its rows in one order whatever is asked of them.
func (c *conn) prepareTable(s Selection) (sourceQuery, error) {
	name, kind, err := c.findExisting(s.Table)
	if err != nil {
		return sourceQuery{}, err
	}
	query := sourceQuery{table: name, isView: kind == driver.View, from: c.QuoteTable(name)}
	query.order, _, err = c.uniqueKeys(name)
	if query.order == nil && !query.isView && s.Cursor == "" {
		query.from, query.setUp = query.from+c.StoredOrder, c.KeepStoredOrder
	}
	return query, err
}

// selecting returns the statement for some columns of the rows that meet a condition, which may be empty. No columns stand for all.
func (q sourceQuery) selecting(quoter driver.Quoter, columns []driver.Column, condition string) string {
	from := q.from
	if condition != "" {
		from += " WHERE " + condition
	}
	if len(q.order) > 0 {
		from += " ORDER BY " + quoter.QuoteAll(q.order)
	}
	if columns == nil {
		return "SELECT * FROM " + from
	}
	return driver.SelectExact(quoter, columns, from)
}

// describe returns the columns of what follows FROM. If that is a table, its invisible columns are among them.
func (c *conn) describe(from string, args []driver.Argument, table driver.TableName) ([]driver.Column, error) {
	list := "*"
	if table.Name != "" && c.Catalog.WithInvisible != "" {
		names, err := driver.FirstColumn(c.Conn, c.Catalog.WithInvisible, slices.Repeat(table.Args(), 2)...)
		if err != nil {
			return nil, err
		}
		list = cmp.Or(c.QuoteAll(names), list)
	}
	return driver.Describe(c.Conn, "SELECT "+list+" FROM "+from, args)
}
