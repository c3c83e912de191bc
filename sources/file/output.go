package file

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/atomicfile"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// Output is the fields of a file output.
type Output struct {
	File    spec.File     `spec:"required" help:"The file's path, or - for standard output; .gz, .zst or .zip compresses it"`
	Format  WriteFormat   `help:"By default found from the name, or else csv"`
	SplitBy []spec.Column `label:"A file for each" form:"more" help:"Write a file for each value of these columns, which the path names as in regions/{region}.csv"`
	Writers Writers       `spec:"union"`
}

// unwritten lists the extensions that promise a format which is not written. The default format under such a name would mislead.
var unwritten = strings.Fields(`
	.xls .xlsb .xlsm .xltx .xltm .ods .fods .numbers .et
	.pdf .doc .docx .odt .rtf .ppt .pptx .tex .png .jpg .jpeg .svg
	.xml .html .htm .xhtml .yaml .yml .toml .kml .gpx .rss .atom .fwf .prn .logfmt .sql
	.avro .orc .arrow .feather .ipc .bson .msgpack .pkl .pickle .h5 .hdf5 .npy .mat .rds .rdata .sav .dta .sas7bdat .xpt
	.sqlite .sqlite3 .db .duckdb .mdb .accdb .dbf .shp .gpkg
	.bz2 .xz .lz4 .br .7z .rar .tar .tgz`)

// FileFormat returns the format that is written.
func (o *Output) FileFormat() *formats.Format {
	if format := FormatOf(string(o.Format), string(o.File)); format != nil && format.NewWriter != nil {
		return format
	}
	return all[0]
}

// CheckName refuses a name that promises a format which is not written, unless the format is stated.
func (o *Output) CheckName() error {
	if extension := extensionOf(string(o.File)); o.Format == "" && slices.Contains(unwritten, extension) {
		return diag.Usagef("%s files are not written", extension).
			Hintf("end the name in .csv, .xlsx, .json or .parquet, and .gz, .zst or .zip to compress it; to keep the name, give format or --format")
	}
	return nil
}

func (o *Output) encoder() (formats.Encoder, error) {
	if err := cmp.Or(o.CheckName(), checkOptions(&o.Writers)); err != nil {
		return formats.Encoder{}, err
	}
	return o.Writers.For(o.FileFormat()).Encoder()
}

// Output implements sources.Destination.
func (o *Output) Output(env sources.Env) (*sources.Output, error) {
	encoder, err := o.encoder()
	if err != nil {
		return nil, err
	}
	path := string(o.File)
	output := &sources.Output{
		Name: path, Writes: path, Use: o.FileFormat().Use | encoder.Use, Locates: encoder.Locates, Atomic: atomicfile.Replaceable(path),
	}
	if len(o.SplitBy) > 0 {
		return o.split(output, encoder, env)
	}
	open := func(ctx context.Context, write func(io.Writer) error) error {
		return atomicfile.WriteContext(ctx, path, 0o666, write)
	}
	if path == sources.Stdio {
		output.Name, output.Writes, output.Atomic = "standard output", "", false
		open = func(_ context.Context, write func(io.Writer) error) error { return write(env.Stdout) }
	} else {
		output.Check = func(context.Context, rel.Schema, engine.Pass) error { return atomicfile.Check(path) }
	}
	if env.Staging != nil && encoder.Sheet != "" {
		output.Name, output.Part = output.Name+" ("+encoder.Sheet+")", encoder.Sheet
		output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
			book, err := stageBook(ctx, env.Staging, output, open, encoder.NewBook)
			if err != nil {
				return err
			}
			return book.Add(ctx, encoder.Sheet, schema, rows, pass)
		}
		return output, nil
	}
	if env.Staging != nil {
		open = staged(env.Staging, output, open)
	}
	output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		return open(ctx, func(w io.Writer) error {
			return content.Compress(w, path, func(w io.Writer) error { return encoder.Encode(ctx, w, schema, rows, pass) })
		})
	}
	return output, nil
}

// Appending implements sources.Appendable.
func (o *Output) Appending(env sources.Env) (*sources.Appending, error) {
	if len(o.SplitBy) > 0 {
		return nil, diag.Usagef("--every and --once add rows to one file, so they do not go with split_by")
	}
	output, err := o.Output(env)
	if err != nil {
		return nil, err
	}
	path := string(o.File)
	format := o.FileFormat()
	if format.Appending == formats.NoAppending || content.Uncompressed(path) != path {
		names := formatNames(func(f *formats.Format) bool { return f.Appending != formats.NoAppending })
		return nil, diag.Usagef("--every adds rows to %s, uncompressed, and %s is none of them", diag.Either(names), output.Name)
	}
	encoder, err := o.encoder()
	return &sources.Appending{Output: output, Encode: encoder.Encode, FixedColumns: format.Appending == formats.UnderHeader}, err
}
