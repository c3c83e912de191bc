package sources

import (
	"bytes"
	"cmp"
	"context"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/spec"
	"decant/engine/sqlgen"
	"decant/sources/content"
	"decant/sources/database"
)

// Folder is a file output as a cluster writes it.
type Folder struct {
	output       *fileOutput
	path, format string
	options      map[string]string
}

// FolderOf returns the folder that a cluster writes for an output's fields. It is nil for standard output, or a table.
func FolderOf(fields *yaml.Node, params spec.Params) (*Folder, error) {
	declared, err := Outputs.Decode(fields, params)
	o, isFile := declared.(*fileOutput)
	if err != nil || !isFile || o.File == Stdout {
		return nil, err
	} else if err := refuseOthers(fields, ClusterFolderFields); err != nil {
		return nil, err
	}
	name := string(o.File)
	f := &Folder{output: o, format: cmp.Or(o.Format, formatOf(name), "csv")}
	compression := strings.TrimPrefix(name, content.Uncompressed(name))
	switch {
	case f.format != "csv" && f.format != "tsv" && f.format != "jsonl" && f.format != "parquet":
		return nil, sqlgen.Refuse("it writes CSV, TSV, JSON Lines and Parquet, not %s", f.format)
	case compression != "" && (compression != ".gz" || f.format == "parquet"):
		return nil, sqlgen.Refuse("it compresses only text, and only as .gz")
	case f.format != "parquet":
		f.options = map[string]string{"lineSep": o.lineEnd(), "compression": map[string]string{"": "none", ".gz": "gzip"}[compression]}
	}
	f.path, err = clusterPath(name)
	return f, err
}

// CreateTable is database.CreateByCluster for an output's fields. It reports false for what is no table.
func CreateTable(ctx context.Context, fields *yaml.Node, env Env, schema rel.Schema, fill func(options map[string]string) error) (bool, error) {
	declared, err := Outputs.Decode(fields, env.Params)
	o, isTable := declared.(*databaseOutput)
	if err != nil || !isTable {
		return false, err
	}
	address, err := o.address(env.Params)
	if err != nil {
		return false, err
	}
	keys, err := o.Keys.In(schema)
	if err != nil {
		return false, err
	}
	to := database.Destination{Table: o.Table, Mode: database.Mode(o.Mode), Keys: schema.Pick(keys).Names(), Zone: env.Zone}
	return database.CreateByCluster(ctx, address, to, schema, fill)
}

// For returns how rows with the given columns are written.
func (f *Folder) For(schema rel.Schema) *spark.Folder {
	folder := &spark.Folder{Path: f.path, Options: f.options}
	if f.format == "parquet" {
		return folder
	} else if folder.Text = (&sqlgen.TextStyle{QuoteAll: f.output.Quote == "all"}); f.format == "jsonl" {
		return folder
	}
	usual := map[string]string{"csv": ",", "tsv": "\t"}[f.format]
	folder.Text.Delimiter, _ = parseDelimiter(f.output.Delimiter, usual) // Output has checked it
	folder.Text.Header = string(bytes.TrimSuffix(delimited(usual)(f.output, schema).Head, []byte(f.output.lineEnd())))
	return folder
}
