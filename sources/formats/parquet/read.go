// Package parquet reads and writes Parquet through a DuckDB of its own.
package parquet

import (
	"context"
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/sources/content"
)

// scan returns the SQL that reads the file. Only as a struct does an INT96 keep both its nanoseconds and its range of years.
func (s *session) scan() string {
	return "read_parquet(" + dialect.Text(s.path) + ", hive_partitioning = false, int96_as = 'struct')"
}

func columnSQL(column int) string { return "#" + strconv.Itoa(column+1) }

// table is a Parquet file whose schema has been read.
type table struct {
	columns rel.Schema
	origin  engine.Origin
	cellSQL []string      // the SQL that gives each column's cells
	forms   []engine.Form // of each column's cells
	stored  []storedColumn
}

// open reads a file's schema.
func open(ctx context.Context, c content.Content, origin engine.Origin) (*table, error) {
	s, err := startOn(c)
	if err != nil {
		return nil, err
	}
	defer s.close()
	f := &table{origin: origin}
	return f, f.explain(s, f.describe(ctx, s))
}

// explain turns an error of DuckDB into one that names the user's file, and not the private one.
func (f *table) explain(s *session, err error) error {
	if failure, ok := errors.AsType[*duck.Error](err); ok {
		message := strings.ReplaceAll(failure.Message, s.path, f.origin.Name)
		return diag.Errorf("%s cannot be read as Parquet: %s", f.origin.Name, message)
	}
	return err
}

func (f *table) describe(ctx context.Context, s *session) error {
	statement, err := s.Prepare("FROM " + s.scan())
	if err != nil {
		return err
	}
	columns := statement.Columns()
	statement.Close()
	types, err := sqlTypes(ctx, s, columns)
	if err != nil {
		return err
	}
	f.stored, err = storedColumns(ctx, s)
	if err != nil {
		return err
	}
	if len(f.stored) != len(columns) {
		return f.origin.Errorf("its schema does not list its columns")
	}
	names := make([]string, len(columns))
	for i, column := range f.stored {
		names[i] = column.name
	}
	for i, name := range rel.FreeNames(names) {
		f.stored[i].sqlType = types[i]
		sql, t := f.stored[i].cellSQL(columnSQL(i), columns[i], types[i])
		form := engine.Bare
		if columns[i].Nested && t.Kind == rel.JSON {
			form = engine.Literal
		} else if t.Kind.IsNumber() || t.Kind.IsTime() || t.Kind == rel.Boolean {
			form |= engine.Simple
		}
		f.columns = append(f.columns, rel.Column{Name: name, Type: t})
		f.cellSQL = append(f.cellSQL, sql)
		f.forms = append(f.forms, form)
	}
	return nil
}

// sqlTypes names the type of each column. It asks for one column of each plain type,
// since DuckDB's time to bind a query grows with the square of its columns.
func sqlTypes(ctx context.Context, s *session, columns []duck.ResultColumn) ([]string, error) {
	var items []string
	itemOf, asked := make([]int, len(columns)), map[duck.Storage]int{}
	for i, column := range columns {
		if _, found := asked[column.Storage]; !found || column.Nested {
			asked[column.Storage] = len(items)
			items = append(items, columnSQL(i))
		}
		itemOf[i] = asked[column.Storage]
	}
	described, err := s.Strings(ctx, "SELECT column_type FROM (DESCRIBE SELECT "+strings.Join(items, ", ")+" FROM "+s.scan()+")")
	if err != nil {
		return nil, err
	}
	types := make([]string, len(columns))
	for i, item := range itemOf {
		types[i] = described[item][0]
	}
	return types, nil
}

// storedColumn is what the file's own schema says of a column and the values nested in it.
type storedColumn struct {
	name    string // DuckDB's would rename QTY beside qty
	digits  int    // of its widest decimal
	sqlType string // what DuckDB reads it as
	int96   bool   // it holds timestamps of the old kind
}

func storedColumns(ctx context.Context, s *session) ([]storedColumn, error) {
	tree, err := s.Strings(ctx, "SELECT name, CAST(num_children AS VARCHAR), type, CAST(precision AS VARCHAR) "+
		"FROM parquet_schema("+dialect.Text(s.path)+") OFFSET 1")
	var columns []storedColumn
	inner := 0 // the nodes still to come below the last column
	for _, node := range tree {
		if inner == 0 {
			columns = append(columns, storedColumn{name: node[0]})
		} else {
			inner--
		}
		children, _ := strconv.Atoi(node[1]) // it is null for a leaf
		digits, _ := strconv.Atoi(node[3])   // it is null unless the node is a decimal
		inner += children
		column := &columns[len(columns)-1]
		column.digits = max(column.digits, digits)
		column.int96 = column.int96 || node[2] == "INT96"
	}
	return columns, err
}

// rows returns the rows of the same content that was opened. It reads only the columns that have a use.
func (f *table) rows(ctx context.Context, c content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	return f.rowsWhere(ctx, c, pass, uses, "")
}

// rowsWhere is rows for those that pass a test in SQL, if one is given.
func (f *table) rowsWhere(ctx context.Context, c content.Content, pass engine.Pass, uses []rel.Use, where string) (engine.Stream, error) {
	var used []int
	var items []string
	for i, use := range uses {
		if use == 0 {
			continue
		}
		if digits := f.stored[i].digits; digits > rel.WideDigits { // DuckDB would round them to floats
			return engine.Stream{}, diag.Errorf("column %q of %s holds decimals of %d digits, and no more than %d can be read",
				f.columns[i].Name, f.origin.Name, digits, rel.WideDigits).Hintf("drop the column, or export it as text")
		}
		used = append(used, i)
		items = append(items, f.cellSQL[i])
	}
	if where != "" {
		items, where = append(items, rowNumber), " WHERE "+where
	}
	if items == nil { // only the number of rows matters
		items = []string{"1"}
	}
	s, err := startOn(c)
	if err != nil {
		return engine.Stream{}, err
	}
	rows := engine.Stream{OnClose: s.close}
	statement, err := s.Prepare("SELECT " + strings.Join(items, ", ") + " FROM " + s.scan() + where)
	if err != nil {
		rows.Close()
		return engine.Stream{}, f.explain(s, err)
	}
	result, err := statement.Query(ctx)
	if err != nil {
		statement.Close()
		rows.Close()
		return engine.Stream{}, f.explain(s, err)
	}
	closeLast := func() {} // the last morsel may have been fetched and never run, so its chunk is still open
	rows.OnClose = func() {
		closeLast()
		result.Close()
		statement.Close()
		s.close()
	}
	var spare engine.FreeList[fetched]
	next := f.origin.At(1)
	rows.Next = func() (engine.Morsel, error) {
		chunk, err := result.Next()
		if err != nil {
			return nil, f.explain(s, err)
		}
		if chunk == nil {
			return nil, io.EOF
		}
		first := next
		next += engine.Position(chunk.Rows)
		closeChunk := sync.OnceFunc(chunk.Close)
		closeLast = closeChunk
		return func(emit engine.Emit) error {
			out := spare.Get()
			defer spare.Put(out)
			out.fill(chunk, used, f.forms, first)
			if where != "" {
				for row, number := range chunk.Int64s(len(used)) {
					out.Positions[row] = f.origin.At(1 + int(number))
				}
			}
			closeChunk()
			return emit(&out.Batch)
		}, nil
	}
	return pass.Bound(rows), nil
}

// fetched is the memory of one batch.
type fetched struct {
	engine.Batch
	data []byte
}

func (b *fetched) fill(chunk *duck.Chunk, used []int, forms []engine.Form, first engine.Position) {
	b.Rows = chunk.Rows
	b.Columns = engine.Resize(b.Columns, len(forms))
	b.Positions = engine.Resize(b.Positions, chunk.Rows)
	b.data = b.data[:0]
	for row := range b.Positions {
		b.Positions[row] = first + engine.Position(row)
	}
	for item, i := range used {
		cells := engine.Resize(b.Columns[i].Cells, b.Rows)
		b.Columns[i].Cells = cells
		b.data = chunk.Texts(item).AppendTo(b.data, cells, forms[i])
	}
	for i := range b.Columns {
		b.Columns[i].Data = b.data
	}
}
