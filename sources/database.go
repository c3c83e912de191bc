package sources

import (
	"cmp"
	"context"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/fault"
	"decant/engine/planning"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/sources/database"
)

func init() {
	Sources.register(Kind[Source]{
		Key: "database", Summary: "A table or query of MySQL or MariaDB", New: func() Source { return &databaseSource{} },
		Remote: true, Scrub: scrubConnection,
	})
}

// Connection is the fields that say how to reach a database.
type Connection struct {
	Database string      `spec:"required" help:"The server and database, as in mysql://user@host:3306/name"`
	Password spec.Secret `help:"Never saved; a replay takes it from MYSQL_PWD or a ${env:NAME} reference"`
}

func (c Connection) connect(ctx context.Context) (*database.Conn, error) {
	address, err := database.Parse(c.Database, string(c.Password))
	if err != nil {
		return nil, err
	}
	return database.Connect(ctx, address)
}

// Tables tests the connection in a database source's fields, and lists its tables.
func Tables(ctx context.Context, fields *yaml.Node, params spec.Params) ([]string, error) {
	var source databaseSource
	if err := spec.Decode(fields, &source, params); err != nil {
		return nil, err
	}
	conn, err := source.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Tables(ctx)
}

func scrubConnection(fields *yaml.Node) *yaml.Node {
	if clean, password := database.SplitPassword(spec.GetText(fields, "database")); !spec.IsReference(password) {
		fields = spec.With(fields, "database", spec.Scalar(clean))
	}
	if !spec.IsReference(spec.GetText(fields, "password")) {
		fields = spec.With(fields, "password", nil)
	}
	return fields
}

type databaseSource struct {
	Connection
	Table string        `help:"The table to read, in the order of its primary key"`
	Query spec.Template `help:"A SELECT, instead of a table; each ${name} in it is bound as a value"`
	Typing
}

func (s *databaseSource) Open(ctx context.Context, env Env) (*Input, error) {
	if (s.Table == "") == (s.Query == "") {
		return nil, fault.Usagef("give a table or a query")
	}
	conn, err := s.connect(ctx)
	if err != nil {
		return nil, err
	}
	source := &recorded{name: cmp.Or(s.Table, "query")}
	schema, live, err := s.read(ctx, conn, source.name, env.Params)
	if err != nil {
		conn.Close()
		return nil, err
	}
	source.Recorder = store.NewRecorder(ctx, live, len(schema))
	return &Input{Name: source.name, Close: live.Release, Plan: func(_ context.Context, sampler planning.Sampler) (rel.Node, error) {
		return s.Plan(sampler, rel.Scan{Source: source, Columns: schema}, cells.PointLikely)
	}}, nil
}

func (s *databaseSource) read(ctx context.Context, conn *database.Conn, name string, params spec.Params) (rel.Schema, engine.Stream, error) {
	var args []any
	sql, err := params.Expand(string(s.Query), func(param spec.Param) string {
		args = append(args, param.Value)
		return "?"
	})
	if s.Table != "" {
		sql, err = conn.TableQuery(ctx, s.Table)
	}
	if err != nil {
		return nil, engine.Stream{}, err
	}
	return conn.Read(ctx, name, sql, args...)
}

// recorded is a source whose rows are fetched once.
type recorded struct {
	*store.Recorder
	name string
}

func (r *recorded) String() string { return r.name }

func (r *recorded) Rows(ctx context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	return r.Recorder.Rows(ctx, pass)
}

// NeedsTable reports whether fields name a database, and nothing to read from it.
func NeedsTable(fields *yaml.Node) bool {
	return spec.Get(fields, "database") != nil && spec.Get(fields, "table") == nil && spec.Get(fields, "query") == nil
}
