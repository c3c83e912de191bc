package cluster

import (
	"context"
	"errors"
	"slices"

	"decant/engine"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spark/sparksql"
	"decant/engine/spec"
	"decant/engine/store"
	"decant/sources"
	"decant/sources/database"
	"decant/sources/file"
	"decant/sources/inline"
)

// SourceFields returns the fields that keep their meaning on a cluster, given the key of a kind of source.
// Any other field is refused, and so is a kind that has none.
func SourceFields(kind string) []string {
	switch kind {
	case "file":
		return []string{
			"file", "format", "encoding", "delimiter", "header", "on_bad_row", "blank_rows", "totals", "footer",
			"fields", "rows", "columns", "nulls", "types", "decimal",
		}
	case "database":
		return []string{"database", "password", "table", "query", "cursor", "columns", "nulls", "types", "decimal"}
	case "inline":
		return []string{"inline", "nulls", "types", "decimal"}
	}
	return nil
}

func refuseOthers(fields *spec.Value, allowed []string) error {
	for key := range fields.Pairs() {
		if !slices.Contains(allowed, key) {
			return spec.At(fields.Key(key), sparksql.Refuse("it has no counterpart of the field %s", key))
		}
	}
	return nil
}

// refuseUnsupported turns what a database cannot do over JDBC into a refusal. Any other error stays as it is.
func refuseUnsupported(err error) error {
	if errors.Is(err, errors.ErrUnsupported) {
		return sparksql.RefuseFor(err)
	}
	return err
}

// Open opens a source that the cluster is to read. Here it gives only its first rows, to plan by.
func (b *backend) Open(ctx context.Context, fields *spec.Value, env sources.Env) (*sources.Input, error) {
	declared, err := sources.Sources.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	kind, _ := sources.Sources.Of(fields) // Decode has found it
	if allowed := SourceFields(kind.Key); allowed != nil {
		if err := refuseOthers(fields, allowed); err != nil {
			return nil, err
		}
	}
	switch source := declared.(type) {
	case *file.Source:
		return openFile(ctx, b.remote, source, env)
	case *database.Source:
		return openDatabase(ctx, source, env)
	case *inline.Source:
		return openInline(ctx, source, env)
	}
	return nil, sparksql.Refuse("it reads files, databases and inline rows, not a source with %s", kind.Key)
}

// remoteTable is a source on a cluster. As an engine.Source it gives its first rows only.
type remoteTable struct {
	table *sparksql.Table
	head  *store.Table
}

func (r *remoteTable) String() string { return r.table.Name }

// Table implements sparksql.Tabled.
func (r *remoteTable) Table() *sparksql.Table { return r.table }

func (r *remoteTable) Rows(_ context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	if !r.table.Small {
		pass.Log.MarkPartial()
	}
	return r.head.Rows(), nil
}

// scanOf returns the scan of a table, given its first rows.
func scanOf(ctx context.Context, table *sparksql.Table, columns rel.Schema, first engine.Stream) (engine.Scan, error) {
	source := &remoteTable{table: table, head: store.NewTable(len(columns))}
	return engine.Scan{Source: source, Columns: columns}, source.head.Append(ctx, first)
}

// inputOf returns the input whose plan gives a scan its types.
func inputOf(typing infer.Typing, scan engine.Scan, marks rel.Marks, reads ...string) *sources.Input {
	plan := func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return typing.Plan(sampler, scan, marks)
	}
	return &sources.Input{Name: scan.Source.String(), Reads: reads, Close: func() {}, Plan: plan}
}

func openDatabase(ctx context.Context, source *database.Source, env sources.Env) (*sources.Input, error) {
	address, selection, err := source.Selection(ctx, env)
	if err != nil {
		return nil, err
	}
	jdbc, err := database.ReadOverJDBC(ctx, address, selection)
	if err != nil {
		return nil, refuseUnsupported(err)
	}
	rows, err := database.Read(ctx, address, selection)
	if err != nil {
		return nil, err
	}
	log := engine.NewLog(env.Origins)
	table := &sparksql.Table{Name: selection.Name(), Layout: sparksql.Database(jdbc)}
	scan, err := scanOf(ctx, table, rows.Schema, engine.Head(rows.Stream, log))
	table.Small = !log.Partial()
	scan.Declare = database.Declarer(address, selection, rows.Schema)
	return inputOf(source.Typing, scan, rel.PointLikely, rows.Reads...), err
}

func openInline(ctx context.Context, source *inline.Source, env sources.Env) (*sources.Input, error) {
	table, err := source.Table(env)
	if err != nil {
		return nil, err
	}
	rows, err := table.Rows(ctx, engine.Pass{}, nil)
	if err != nil {
		return nil, err
	}
	remote := &sparksql.Table{Name: table.String(), Layout: sparksql.Inline(table.Cells()), Small: true}
	scan, err := scanOf(ctx, remote, table.Columns(), rows)
	return inputOf(source.Typing, scan, rel.PointLikely), err
}
