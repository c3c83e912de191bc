package database

import (
	"context"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/engine/web"
	"decant/sources"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: "database", Summary: "A table or query of MySQL, MariaDB, PostgreSQL or SQLite",
		New:    func() sources.Source { return &Source{} },
		Locate: locate, Server: server, Scrub: scrubConnection, MovePaths: moveFile,
		Claims: claims,
	})
}

// Connection is the fields that say how to reach a database.
type Connection struct {
	Database spec.Template `spec:"required" help:"As in mysql://user@host/name, postgresql://user@host/name, shop.db, or a saved connection's name"`
	Password spec.Secret   `help:"Never saved; a replay takes it from MYSQL_PWD, PGPASSWORD, ~/.my.cnf, ~/.pgpass or a ${env:NAME} reference"`
}

// Resolve returns the connection's address. It does not connect.
func (c Connection) Resolve(env sources.Env) (Address, error) {
	address, err := Resolve(string(c.Database), string(c.Password), env.Params)
	address.prompt, address.serverZone = env.AskPassword, env.ZoneUnset
	return address, err
}

// AddressOf returns the address in the fields of a database source or output. It does not connect.
func AddressOf(fields *spec.Value, params spec.Params) (Address, error) {
	var c Connection
	if err := spec.Decode(fields.Only("database", "password"), &c, params); err != nil {
		return Address{}, err
	}
	return c.Resolve(sources.Env{Params: params})
}

// fileSchemes lead the paths of files that a cluster reads.
var fileSchemes = []string{"file", "hdfs", "webhdfs", "viewfs", "s3", "s3a", "gs", "abfs", "abfss", "wasb", "wasbs", "oss", "cosn", "obs"}

// claims takes any URL that is not a file's or a service's, so that a misspelt scheme is told which ones there are.
func claims(name string) bool {
	scheme, _, isURL := strings.Cut(strings.ToLower(name), "://")
	if isURL && (scheme == "http" || scheme == "https") {
		return false
	}
	_, isFile := FileOf(name)
	return isFile || isURL && !strings.ContainsAny(scheme, "/.") && !slices.Contains(fileSchemes, scheme)
}

func locate(fields *spec.Value, params spec.Params) sources.Location {
	written := spec.AsWritten[Source](fields)
	return sources.Location{
		Title: params.TextOrWritten(written.Table), Part: written.Table + string(written.Query),
		NeedsPart: fields.Only("table", "query").Len() == 0,
	}
}

func server(fields *spec.Value, params spec.Params) sources.Server {
	address, err := AddressOf(fields, params)
	if err != nil {
		return sources.Server{Host: web.Host(string(spec.AsWritten[Connection](fields).Database), params)}
	}
	found := sources.Server{PasswordVariable: address.PasswordVariable(), PasswordOrigin: address.PasswordOrigin()}
	if !address.Named {
		found.Host = address.Host()
	}
	return found
}

// moveFile returns fields with the path of their SQLite file, if they have one, passed through move.
func moveFile(fields *spec.Value, move func(path *spec.Value) *spec.Value) *spec.Value {
	old := fields.Get("database")
	path, isFile := FileOf(fields.Get("database").Text())
	if !isFile {
		return fields
	}
	if moved := move(spec.Scalar(path)).Text(); moved != path {
		return fields.With("database", spec.Scalar(FileURL(moved)).Replacing(old))
	}
	return fields
}

func scrubConnection(fields *spec.Value) *spec.Value {
	if clean, password := SplitPassword(fields.Get("database").Text()); password != "" && !spec.IsReference(password) {
		fields = fields.With("database", spec.Scalar(clean))
	}
	if !spec.IsReference(fields.Get("password").Text()) {
		fields = fields.Without("password")
	}
	return fields
}

// Source is the fields of a database source.
type Source struct {
	Connection
	Table    string        `help:"The table to read, in the order of its primary key; schema.table names one in another schema"`
	Query    spec.Template `label:"Or SQL" form:"code" help:"A SELECT, instead of a table; each ${name} in it is bound as a value"`
	Cursor   string        `label:"New rows by" form:"more" help:"A column whose values only grow, by which --every and --once find new rows"`
	Lookback string        `label:"Look back" form:"more" help:"How far below the cursor's last value to look again for rows that came late, as in 10m, or 100 for a number"`
	infer.Typing
}

// Selection returns the address and what to read there.
func (s *Source) Selection(ctx context.Context, env sources.Env) (Address, Selection, error) {
	selection := Selection{Table: s.Table, Query: strings.TrimSpace(string(s.Query)), Params: env.Params, Zone: env.Zone, Origins: env.Origins}
	address, err := s.Resolve(env)
	if err != nil || (selection.Table == "") != (selection.Query == "") {
		return address, selection, err
	}
	if selection.Table != "" {
		return address, selection, diag.Usagef("give a table or a query, not both")
	}
	tables, _ := Tables(ctx, address) // they are only a hint
	return address, selection, diag.Usagef("give a table or a query").Hintf("%s", diag.Suggest("", tables))
}

// Open implements sources.Source.
func (s *Source) Open(ctx context.Context, env sources.Env) (*sources.Input, error) {
	address, selection, err := s.Selection(ctx, env)
	if err != nil {
		return nil, err
	}
	if selection.Table != "" {
		table, err := openTable(ctx, address, selection, env.Queries)
		if err != nil {
			return nil, err
		}
		return s.input(address, selection, table, table.schema, table.reads, table.Close), nil
	}
	rows, err := Read(ctx, address, selection)
	if err != nil {
		return nil, err
	}
	return s.inputOfRows(ctx, address, selection, rows), nil
}

// inputOfRows returns the source whose rows those of a running query are.
func (s *Source) inputOfRows(ctx context.Context, address Address, selection Selection, rows *Rows) *sources.Input {
	source := &queried{Recorder: store.NewRecorder(ctx, rows.Stream, len(rows.Schema)), name: selection.Name(), stop: rows.Stream.Close}
	return s.input(address, selection, source, rows.Schema, rows.Reads, rows.Stream.Close)
}

func (s *Source) input(address Address, selection Selection, source engine.Source, schema rel.Schema, reads []string, stop func()) *sources.Input {
	input := &sources.Input{Name: source.String(), Reads: reads, Close: stop}
	if address.File != "" {
		input.Reads = append(input.Reads, address.File)
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		scan := engine.Scan{Source: source, Columns: schema, Stored: true, Declare: Declarer(address, selection, schema)}
		return s.Plan(sampler, scan, rel.PointLikely)
	}
	return input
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
