package sources

import (
	"context"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/sources/database"
)

func init() {
	Sources.register(Kind[Source]{
		Key: "database", Summary: "A table or query of MySQL, MariaDB, PostgreSQL or SQLite", New: func() Source { return &databaseSource{} },
		Remote: true, Scrub: scrubConnection,
	})
}

// Connection is the fields that say how to reach a database.
type Connection struct {
	Database spec.Template `spec:"required" help:"As in mysql://user@host/name, postgresql://user@host/name, shop.db, or a saved connection's name"`
	Password spec.Secret   `help:"Never saved; a replay takes it from MYSQL_PWD, PGPASSWORD, ~/.my.cnf, ~/.pgpass or a ${env:NAME} reference"`
}

func (c Connection) address(params spec.Params) (database.Address, error) {
	return database.Resolve(string(c.Database), string(c.Password), params)
}

// DatabaseOf returns the address in the fields of a database source or output. It does not connect.
func DatabaseOf(fields *yaml.Node, params spec.Params) (database.Address, error) {
	var c Connection
	own := spec.With(spec.With(nil, "database", spec.Get(fields, "database")), "password", spec.Get(fields, "password"))
	if err := spec.Decode(own, &c, params); err != nil {
		return database.Address{}, err
	}
	return c.address(params)
}

// Tables tests the connection in a database source's fields, and lists its tables.
func Tables(ctx context.Context, fields *yaml.Node, params spec.Params) ([]string, error) {
	address, err := DatabaseOf(fields, params)
	if err != nil {
		return nil, err
	}
	return database.Tables(ctx, address)
}

// NeedsTable reports whether fields name a database, and nothing to read from it.
func NeedsTable(fields *yaml.Node) bool {
	return spec.Get(fields, "database") != nil && spec.Get(fields, "table") == nil && spec.Get(fields, "query") == nil
}

// MoveDatabaseFile returns fields with the path of their SQLite file, if they have one, passed through move.
func MoveDatabaseFile(fields *yaml.Node, move func(path *yaml.Node) *yaml.Node) *yaml.Node {
	old := spec.Get(fields, "database")
	path, isFile := database.FileOf(spec.GetText(fields, "database"))
	if !isFile {
		return fields
	} else if moved := move(spec.Scalar(path)).Value; moved != path {
		return spec.With(fields, "database", spec.Inherit(spec.Scalar(database.FileURL(moved)), old))
	}
	return fields
}

func scrubConnection(fields *yaml.Node) *yaml.Node {
	if clean, password := database.SplitPassword(spec.GetText(fields, "database")); password != "" && !spec.IsReference(password) {
		fields = spec.With(fields, "database", spec.Scalar(clean))
	}
	if !spec.IsReference(spec.GetText(fields, "password")) {
		fields = spec.With(fields, "password", nil)
	}
	return fields
}

type databaseSource struct {
	Connection
	Table  string        `help:"The table to read, in the order of its primary key; schema.table names one in another schema"`
	Query  spec.Template `help:"A SELECT, instead of a table; each ${name} in it is bound as a value"`
	Cursor string        `help:"A column whose values only grow, by which --every finds new rows"`
	Typing
}

func (s *databaseSource) selection(ctx context.Context, env Env) (database.Address, database.Selection, error) {
	selection := database.Selection{Table: s.Table, Query: strings.TrimSpace(string(s.Query)), Params: env.Params, Zone: env.Zone}
	address, err := s.address(env.Params)
	if err != nil || (selection.Table == "") != (selection.Query == "") {
		return address, selection, err
	} else if selection.Table != "" {
		return address, selection, diag.Usagef("give a table or a query, not both")
	}
	tables, _ := database.Tables(ctx, address) // they are only a hint
	return address, selection, diag.Usagef("give a table or a query%s", diag.Suggest("", tables))
}

func (s *databaseSource) Open(ctx context.Context, env Env) (*Input, error) {
	input, _, err := s.open(ctx, env, "", "")
	return input, err
}

// open reads the rows whose cursor, if one is named, exceeds a value, and tells the value in the last of them.
func (s *databaseSource) open(ctx context.Context, env Env, cursor, after string) (input *Input, last string, err error) {
	address, selection, err := s.selection(ctx, env)
	if err != nil {
		return nil, "", err
	}
	selection.Cursor, selection.After = cursor, after
	rows, err := database.Read(ctx, address, selection)
	if err != nil {
		return nil, "", err
	}
	source := &queried{Recorder: store.NewRecorder(ctx, rows.Stream, len(rows.Schema)), name: selection.Name(), stop: rows.Stream.Close}
	input = &Input{Name: source.name, Reads: rows.Reads, Close: source.stop}
	if address.File != "" {
		input.Reads = append(input.Reads, address.File)
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return s.Plan(sampler, rel.Scan{Source: source, Columns: rows.Schema}, cells.PointLikely)
	}
	return input, rows.Last, nil
}

// queried is the rows of a query, which runs once.
type queried struct {
	*store.Recorder
	name string
	stop func()
}

func (q *queried) String() string { return q.name }

func (q *queried) Rows(ctx context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	rows, err := q.Recorder.Rows(ctx, pass)
	if err != nil || pass.Retain {
		return rows, err
	}
	// A query that is left half read would hold locks that the output may need.
	return rows.AfterClose(q.stop), nil
}
