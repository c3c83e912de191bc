package cluster

import (
	"bytes"
	"context"
	"errors"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/spark/sparksql"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
	"decant/sources/file"
	"decant/sources/formats/csv"
	"decant/sources/formats/json"
	"decant/sources/formats/parquet"
)

// Writer has the cluster write a folder or a new table. Any other output gets the rows as they come back.
func (b *backend) Writer(ctx context.Context, fields *spec.Value, env sources.Env, audit bool) (*sources.Writer, error) {
	declared, err := sources.Outputs.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	if env.Staging != nil {
		return nil, sparksql.Refuse("it cannot commit several outputs together")
	}
	output, err := declared.Output(env)
	if err != nil {
		return nil, err
	}
	if audit {
		return nil, sparksql.Refuse("it gathers no warnings, rejected rows or counts, which --strict, --rejects, --max-rejects, --report and --dry-run need")
	}
	writer := sources.Streaming(b, output)
	switch declared := declared.(type) {
	case *file.Output:
		if declared.File == sources.Stdio {
			break
		}
		if err := b.writeFolder(writer, declared, fields); err != nil {
			return nil, err
		}
	case *database.Output:
		b.fillTable(writer, declared, env)
	}
	if b.remote.Connected() {
		if err := b.remote.Reach(ctx); err != nil {
			return nil, err
		}
	}
	// Any output can start over, since the cluster looks at every row before it gives the first.
	run := writer.Run
	writer.Restartable = true
	writer.Run = func(ctx context.Context, plan rel.Node, pass engine.Pass, watch sources.Watch) error {
		return explainGuess(run(ctx, plan, pass, watch), engine.Guesses(plan, output.Use))
	}
	return writer, nil
}

// explainGuess makes a failure an engine.ErrWrongGuess only if planning from all rows could mend it.
func explainGuess(err error, guessed bool) error {
	if _, ofRow := errors.AsType[*sparksql.DataError](err); ofRow && guessed {
		return sources.MaybeWrongGuess(err) // Spark may parse a cell before it checks the guess about its column
	}
	if errors.Is(err, engine.ErrWrongGuess) && !guessed {
		return diag.Errorf("the JSON records have more than %d different sets of keys, or have changed during the run", sparksql.MaxShapes).
			Hintf("name the columns under fields")
	}
	return err
}

// FolderFields returns the fields of a file output that keep their meaning on a cluster. Any other is refused.
func FolderFields() []string {
	return []string{"file", "format", "delimiter", "header", "line_ending", "quote"}
}

// writeFolder makes a writer have the cluster write a folder of part files.
func (b *backend) writeFolder(writer *sources.Writer, output *file.Output, fields *spec.Value) error {
	if err := refuseOthers(fields, FolderFields()); err != nil {
		return err
	}
	folderFor, err := folderOf(output)
	if err != nil {
		return err
	}
	writer.Run = func(ctx context.Context, plan rel.Node, pass engine.Pass, _ sources.Watch) error {
		err := b.remote.Write(ctx, plan, pass, writer.Use, folderFor(plan.Schema()))
		if errors.Is(err, spark.ErrExists) {
			return diag.Errorf("the output %s: %w", writer.Name, err)
		}
		return err
	}
	writer.Explain = func(plan rel.Node, pass engine.Pass) (string, error) {
		return b.remote.Explain(plan, pass, writer.Use, folderFor(plan.Schema()))
	}
	return nil
}

// folderOf returns how a file output's rows are written, given their columns.
func folderOf(output *file.Output) (func(rel.Schema) *spark.Folder, error) {
	if err := output.CheckName(); err != nil {
		return nil, err
	}
	name := string(output.File)
	format := output.FileFormat()
	compression := compressionOf(name)
	if format != csv.Format && format != csv.Tabbed && format != json.Lines && format != parquet.Format {
		return nil, sparksql.Refuse("it writes CSV, TSV, JSON Lines and Parquet, not %s", format.Name)
	}
	if compression != "" && (compression != ".gz" || format.Binary) {
		return nil, sparksql.Refuse("it compresses only text, and only as .gz")
	}
	path, err := clusterPath(name)
	if err != nil {
		return nil, err
	}
	if format.Binary {
		return func(rel.Schema) *spark.Folder { return &spark.Folder{Path: path} }, nil
	}
	delimited, isDelimited := output.Writers.For(format).(*csv.Writer)
	if !isDelimited { // the options that JSON Lines has are among those of CSV
		delimited = output.Writers.For(csv.Format).(*csv.Writer)
	}
	if isDelimited && delimited.Decimal != "" {
		return nil, sparksql.Refuse("the cluster writes numbers with the decimal mark that they have")
	}
	style, err := delimited.Style()
	if err != nil {
		return nil, err
	}
	options := map[string]string{"lineSep": style.LineEnd, "compression": "none"}
	if compression != "" {
		options["compression"] = "gzip"
	}
	return func(schema rel.Schema) *spark.Folder {
		text := &sparksql.TextStyle{QuoteAll: style.QuoteAll}
		if isDelimited {
			text.Delimiter = style.Delimiter
			text.Header = string(bytes.TrimSuffix(style.Layout(schema).Head, []byte(style.LineEnd)))
		}
		return &spark.Folder{Path: path, Options: options, Text: text}
	}, nil
}

// fillTable makes a writer have the cluster fill a table over JDBC, if the table is new and the rows need no conversion.
func (b *backend) fillTable(writer *sources.Writer, output *database.Output, env sources.Env) {
	stream := writer.Run
	writer.Run = func(ctx context.Context, plan rel.Node, pass engine.Pass, watch sources.Watch) error {
		address, err := output.Resolve(env)
		if err != nil {
			return err
		}
		schema := plan.Schema()
		keys, err := output.Keys.In(schema)
		if err != nil {
			return err
		}
		to := output.Destination(env)
		to.Keys, to.Log, to.Plan = schema.Pick(keys).Names(), pass.Log, plan
		written, err := database.CreateOverJDBC(ctx, address, to, schema, func(options map[string]string) error {
			return b.remote.Fill(ctx, plan, pass, options)
		})
		if written {
			return err
		}
		if err != nil {
			return refuseUnsupported(err)
		}
		return stream(ctx, plan, pass, watch)
	}
}
