// Package parquet reads and writes Parquet through a DuckDB that can reach only the one file.
package parquet

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/duck"
	"decant/engine/rel"
	"decant/engine/sqlgen"
	"decant/internal/scratch"
	"decant/sources/content"
)

// memoryBytes is what DuckDB may hold for one file. It works a row group at a time, so it seldom comes near.
const memoryBytes = 1 << 30

var dialect sqlgen.DuckDB

// session is a DuckDB with one private file. That file's name is ours, since DuckDB would read * or key=value in a user's.
type session struct {
	*duck.Conn
	path   string
	db     *duck.DB
	folder *scratch.Folder
}

// start opens a session once prepare, if set, has made its file.
func start(prepare func(path string) error) (_ *session, err error) {
	s := &session{}
	s.folder, err = scratch.NewFolder()
	if err != nil {
		return nil, err
	}
	s.path = filepath.Join(s.folder.Path, "rows.parquet")
	if prepare != nil {
		err = prepare(s.path)
	}
	if err == nil {
		s.db, err = duck.Open(duck.Options{Memory: memoryBytes, Files: []string{s.path}})
	}
	if err == nil {
		s.Conn, err = s.db.Connect()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	if s.Conn != nil {
		s.Close()
	}
	if s.db != nil {
		s.db.Close()
	}
	_ = s.folder.Close() // a folder that cannot be removed is no reason to fail
}

// startOn opens a session whose file is a link to c, or else a copy of it.
func startOn(c content.Content) (*session, error) {
	return start(func(path string) error {
		if original := content.Path(c); original != "" {
			original, err := filepath.Abs(original)
			return errors.Join(err, os.Symlink(original, path))
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content.Reader(c))
		return errors.Join(err, file.Close())
	})
}

func (s *session) scan() string {
	return "read_parquet(" + dialect.Text(s.path) + ", hive_partitioning = false)"
}

// table is a Parquet file whose schema has been read.
type table struct {
	columns rel.Schema
	origin  engine.Origin
	cellSQL []string      // the SQL that gives each column's cells
	forms   []engine.Form // of each column's cells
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
	types, err := s.Strings(ctx, "SELECT column_type FROM (DESCRIBE FROM "+s.scan()+")")
	if err != nil {
		return err
	}
	names, err := storedNames(ctx, s)
	if err != nil {
		return err
	}
	if len(names) != len(columns) {
		return f.origin.Errorf("its schema does not list its columns")
	}
	for i, name := range rel.FreeNames(names) {
		sql, t := cellSQL("#"+strconv.Itoa(i+1), columns[i], types[i][0])
		form := engine.Bare
		if columns[i].Nested {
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

// storedNames returns the columns' names as the file has them. DuckDB's own would rename QTY beside qty.
func storedNames(ctx context.Context, s *session) ([]string, error) {
	tree, err := s.Strings(ctx,
		"SELECT name, CAST(num_children AS VARCHAR) FROM parquet_schema("+dialect.Text(s.path)+") OFFSET 1")
	var names []string
	inner := 0 // the nodes still to come below the last column
	for _, node := range tree {
		if inner == 0 {
			names = append(names, node[0])
		} else {
			inner--
		}
		children, _ := strconv.Atoi(node[1]) // it is null for a leaf
		inner += children
	}
	return names, err
}

// cellSQL returns the SQL for a column's cells, and their type. An unknown type is left for the cells to tell.
func cellSQL(value string, column duck.ResultColumn, sqlType string) (string, rel.Type) {
	text := "CAST(" + value + " AS VARCHAR)"
	t := column.Type
	switch {
	case column.Nested:
		return "CAST(to_json(" + value + ") AS VARCHAR)", rel.Of(rel.JSON)
	case sqlType == "FLOAT": // widening it would turn 0.1 into 0.10000000149
		return dialect.FormatValue("CAST("+text+" AS DOUBLE)", t), t
	case t.Kind == rel.Float:
		return dialect.FormatValue(value, t), t
	case sqlType == "BLOB": // older writers do not mark their strings
		return "coalesce(TRY(decode(" + value + ")), " + text + ")", rel.Of(rel.Text)
	case column.Zoned:
		return text, rel.Of(rel.Timestamp)
	case sqlType == "TIMESTAMP_NS":
		return text, rel.Type{}
	case t.Kind == rel.Decimal && t.Scale == 0:
		return text, rel.Type{Kind: rel.Integer, Wide: t.Wide}
	case t.Kind == rel.Other:
		return text, rel.Of(rel.Text)
	}
	return text, column.Type
}

// rows returns the rows of the same content that was opened. It reads only the columns that have a use.
func (f *table) rows(ctx context.Context, c content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	var used []int
	var items []string
	for i, use := range uses {
		if use != 0 {
			used = append(used, i)
			items = append(items, f.cellSQL[i])
		}
	}
	if items == nil { // only the number of rows matters
		items = []string{"1"}
	}
	s, err := startOn(c)
	if err != nil {
		return engine.Stream{}, err
	}
	rows := engine.Stream{OnClose: s.close}
	statement, err := s.Prepare("SELECT " + strings.Join(items, ", ") + " FROM " + s.scan())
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
