package sources

import (
	"context"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/spec"
	"decant/engine/sqlgen"
	"decant/engine/store"
	"decant/sources/database"
)

// The fields that keep their meaning on a cluster, by the key of their kind. Any other is refused.
var (
	ClusterSourceFields = map[string][]string{
		"file":     {"file", "format", "encoding", "delimiter", "header", "on_bad_row", "blank_rows", "fields", "rows", "nulls", "types", "decimal"},
		"database": {"database", "password", "table", "query", "cursor", "nulls", "types", "decimal"},
		"inline":   {"inline", "nulls", "types", "decimal"},
	}
	ClusterFolderFields = []string{"file", "format", "delimiter", "header", "line_ending", "quote"}
)

func refuseOthers(fields *yaml.Node, allowed []string) error {
	for key := range spec.Pairs(fields) {
		if !slices.Contains(allowed, key.Value) {
			return spec.At(key, sqlgen.Refuse("it has no counterpart of the field %s", key.Value))
		}
	}
	return nil
}

// OpenOnCluster opens a source that a cluster is to read. Here it gives only its first rows, to plan by.
func OpenOnCluster(ctx context.Context, cluster *spark.Engine, fields *yaml.Node, env Env) (*Input, error) {
	declared, err := Sources.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	kind, _ := Sources.Of(fields) // Decode has found it
	source, ok := declared.(interface {
		openOn(context.Context, *spark.Engine, Env) (*Input, error)
	})
	if !ok {
		return nil, sqlgen.Refuse("it reads files, databases and inline rows, not a source with %s", kind.Key)
	} else if err := refuseOthers(fields, ClusterSourceFields[kind.Key]); err != nil {
		return nil, err
	}
	return source.openOn(ctx, cluster, env)
}

// remote is a source on a cluster, and its first rows.
type remote struct {
	table *sqlgen.Table
	head  *store.Table
}

func (r *remote) String() string { return r.table.Name }

// Table implements sqlgen.Tabled.
func (r *remote) Table() *sqlgen.Table { return r.table }

func (r *remote) Rows(_ context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	if !r.table.Small {
		pass.Log.MarkPartial()
	}
	return r.head.Rows(), nil
}

// Table implements sqlgen.Tabled.
func (s *typedSource) Table() *sqlgen.Table {
	source, ok := s.Source.(sqlgen.Tabled)
	if !ok {
		return nil
	}
	table := *source.Table()
	table.Nulls = s.nulls
	return &table
}

// remoteScan returns the scan of a table, given its first rows.
func remoteScan(ctx context.Context, table sqlgen.Table, columns rel.Schema, first engine.Stream) (rel.Scan, error) {
	source := &remote{table: &table, head: store.NewTable(len(columns))}
	return rel.Scan{Source: source, Columns: columns}, source.head.Append(ctx, first)
}

// remoteInput returns the input whose plan gives a scan its types.
func (t Typing) remoteInput(scan rel.Scan, marks cells.Marks, reads ...string) *Input {
	return &Input{Name: scan.Source.String(), Reads: reads, Close: func() {}, Plan: func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return t.Plan(sampler, scan, marks)
	}}
}

func (s *databaseSource) openOn(ctx context.Context, _ *spark.Engine, env Env) (*Input, error) {
	address, selection, err := s.selection(ctx, env)
	if err != nil {
		return nil, err
	}
	layout, err := database.ForCluster(ctx, address, selection)
	if err != nil {
		return nil, err
	}
	rows, err := database.Read(ctx, address, selection)
	if err != nil {
		return nil, err
	}
	log := engine.NewLog()
	scan, err := remoteScan(ctx, sqlgen.Table{Name: selection.Name(), Layout: layout}, rows.Schema, engine.Head(rows.Stream, log))
	scan.Source.(*remote).table.Small = !log.Partial()
	return s.remoteInput(scan, cells.PointLikely, rows.Reads...), err
}

func (s *inlineSource) openOn(ctx context.Context, _ *spark.Engine, env Env) (*Input, error) {
	return s.Open(ctx, env)
}

// Table implements sqlgen.Tabled.
func (t *inlineRows) Table() *sqlgen.Table {
	rows := make(sqlgen.Inline, len(t.rows))
	for i, values := range t.rows {
		rows[i] = make([]*string, len(t.names))
		for at, name := range t.names {
			if text, ok := values[name]; ok {
				rows[i][at] = &text
			}
		}
	}
	return &sqlgen.Table{Name: t.String(), Layout: rows, Small: true}
}
