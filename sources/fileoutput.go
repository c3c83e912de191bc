package sources

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/atomicfile"
	"decant/sources/content"
	"decant/sources/formats/encode"
)

func init() {
	Outputs.register(Kind[Destination]{
		Key: "file", Summary: "A file, replaced whole or not at all", New: func() Destination { return &fileOutput{} },
	})
}

// Stdout is the path that stands for standard output.
const Stdout = "-"

type fileOutput struct {
	File       spec.File `spec:"required" help:"The file's path, or - for standard output; .gz, .zst or .zip compresses it"`
	Format     string    `choices:"csv|tsv|json|jsonl|parquet|xlsx|markdown" help:"By default found from the name, or else csv"`
	Delimiter  string    `help:"The text between cells"`
	Encoding   string    `help:"The text's encoding, such as gb18030; by default UTF-8"`
	BOM        *bool     `help:"Start with a byte order mark, by which Excel knows UTF-8; by default only UTF-16 does"`
	Header     *bool     `help:"Start CSV or TSV with the columns' names, as by default"`
	LineEnding string    `choices:"lf|crlf" help:"By default lf"`
	Quote      string    `choices:"needed|all" help:"Which cells of CSV or TSV stand in quotes; null never does"`
}

// unwritten are extensions that promise what is not written, so the default format would mislead.
var unwritten = []string{".xls", ".xlsb", ".xlsm", ".ods", ".bz2", ".xz", ".7z", ".tar", ".tgz"}

func (o *fileOutput) Output(env Env) (*Output, error) {
	path, name := string(o.File), cmp.Or(o.Format, formatOf(string(o.File)), "csv")
	if extension := strings.ToLower(filepath.Ext(content.Uncompressed(path))); o.Format == "" && slices.Contains(unwritten, extension) {
		return nil, diag.Usagef("%s files are not written; a workbook is .xlsx, and .gz, .zst or .zip compresses", extension)
	} else if _, err := parseDelimiter(o.Delimiter, ""); err != nil {
		return nil, err
	}
	encoding, err := content.LookUpEncoding(o.Encoding)
	if err != nil {
		return nil, err
	} else if _, err := encoding.Encode([]byte(content.BOM)); err != nil && o.marked(encoding) {
		return nil, diag.Usagef("%s has no byte order mark; leave bom out", encoding.Name)
	}
	format := formats[slices.IndexFunc(formats, func(f format) bool { return f.name == name })]
	output := &Output{Name: path, Writes: path, Use: format.use, Atomic: atomicfile.Replaceable(path)}
	open := func(write func(io.Writer) error) error {
		return atomicfile.Write(path, 0o666, func(w io.Writer) error { return content.Compress(w, path, write) })
	}
	if path == Stdout {
		output.Name, output.Writes, output.Atomic = "standard output", "", false
		open = func(write func(io.Writer) error) error { return write(env.Stdout) }
	}
	output.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		if format.layout == nil {
			return open(func(w io.Writer) error { return format.write(ctx, w, schema, rows, pass) })
		}
		layout := format.layout(o, schema)
		if o.marked(encoding) {
			layout.Head = append([]byte(content.BOM), layout.Head...)
		}
		layout, err := layout.In(encoding, schema.Names())
		if err != nil {
			return err
		}
		return open(func(w io.Writer) error { return encode.Write(ctx, w, rows, layout) })
	}
	return output, nil
}

func (o *fileOutput) marked(encoding content.Encoding) bool {
	if o.BOM == nil {
		return encoding.IsUTF16()
	}
	return *o.BOM
}

func (o *fileOutput) lineEnd() string {
	if o.LineEnding == "crlf" {
		return "\r\n"
	}
	return "\n"
}
