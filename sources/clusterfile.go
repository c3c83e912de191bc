package sources

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/sqlgen"
	"decant/sources/content"
	"decant/sources/formats/csv"
	"decant/sources/layout"
)

// clusterPath returns a path as a cluster has to be told it: it has another working folder, and maybe another default file system.
func clusterPath(path string) (string, error) {
	if scheme, rest, isURL := strings.Cut(path, "://"); !isURL {
		absolute, err := filepath.Abs(path)
		return "file:" + absolute, err
	} else if user, _, hasUser := strings.Cut(strings.SplitN(rest, "/", 2)[0], "@"); hasUser && strings.Contains(user, ":") {
		return "", diag.Usagef("Spark would show the password of this %s URL in its messages; set it in the cluster's configuration", scheme)
	}
	return path, nil
}

// clusterFile is a file source that is being opened for a cluster.
type clusterFile struct {
	*fileSource
	cluster *spark.Engine
	name    string
	files   sqlgen.Files
	first   spark.File
}

func (s *fileSource) openOn(ctx context.Context, cluster *spark.Engine, env Env) (_ *Input, err error) {
	f := &clusterFile{fileSource: s, cluster: cluster, name: string(s.File)}
	if f.name == content.Stdin {
		return nil, sqlgen.Refuse("it cannot read this machine's standard input")
	} else if s.OnBadRow == "reject" {
		return nil, sqlgen.Refuse("it does not set bad rows aside, as on_bad_row: reject asks")
	} else if f.files.Path, err = clusterPath(f.name); err != nil {
		return nil, err
	} else if _, err := os.Stat(f.name); err == nil {
		f.files.Path = spark.Literal(f.files.Path)
	}
	if f.first.Path = f.name; cluster.Connected() {
		if f.first, err = cluster.First(ctx, f.files.Path); err != nil {
			return nil, err
		}
	}
	f.files.Several = f.first.HasOthers
	if compression := strings.TrimPrefix(f.first.Path, content.Uncompressed(f.first.Path)); compression != "" && compression != ".gz" && compression != ".bz2" {
		return nil, sqlgen.Refuse("it opens .gz and .bz2 files, not %s", compression)
	}
	switch format := cmp.Or(s.Format, formatOf(f.name), formatOf(f.first.Path)); format {
	case "csv", "tsv":
		return f.openDelimited(ctx, format)
	case "jsonl":
		return f.openLines(ctx)
	case "parquet":
		return f.openParquet(ctx, env)
	case "":
		return nil, sqlgen.Refuse("the name of %s does not tell its format; add format: csv, tsv, jsonl or parquet", f.name)
	case "json":
		return nil, sqlgen.Refuse("it cannot split a JSON document; if %s has one on each line, add format: jsonl", f.name)
	default:
		return nil, sqlgen.Refuse("it reads CSV, TSV, JSON Lines and Parquet, not %s", format)
	}
}

// inMemory is bytes as content.
type inMemory struct{ *bytes.Reader }

func (inMemory) Close() error { return nil }

func (inMemory) Forget(int64) {}

// start returns the first lines as UTF-8, and whether the source has no others.
func (f *clusterFile) start(ctx context.Context) (text []byte, small bool, err error) {
	encoding, err := content.LookUpEncoding(f.Encoding)
	if err != nil {
		return nil, false, err
	} else if f.files.Encoding = strings.Replace(encoding.Name, "gbk", "gb18030", 1); !encoding.IsUTF8() &&
		f.files.Encoding != "gb18030" && !strings.HasPrefix(encoding.Name, "windows-125") {
		return nil, false, sqlgen.Refuse("it reads UTF-8, GB18030 and windows-1250 to 1258, not %s", encoding.Name)
	}
	if f.cluster.Connected() {
		text, small, err = f.cluster.Start(ctx, f.first)
	} else {
		text, small, err = localStart(ctx, f.name)
	}
	if text = bytes.TrimPrefix(text, []byte(content.BOM)); err == nil && !encoding.IsUTF8() {
		text, err = encoding.NewDecoder().Bytes(text)
	}
	return text, small && !f.files.Several, err
}

// localStart stands in for a cluster that is not there.
func localStart(ctx context.Context, path string) (text []byte, whole bool, err error) {
	const size = 1 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || content.Uncompressed(path) != path {
		return nil, false, diag.Usagef("%s is no plain file on this machine; name a cluster that can read it with --engine sc://host:port", path)
	}
	opened, err := content.Open(ctx, path)
	if err != nil {
		return nil, false, err
	}
	if text, err = content.Start(opened, size); len(text) == size {
		return text[:bytes.LastIndexByte(text, '\n')+1], false, errors.Join(err, opened.Close())
	}
	return text, true, errors.Join(err, opened.Close())
}

func (f *clusterFile) openDelimited(ctx context.Context, format string) (*Input, error) {
	if f.Fields != nil || f.Rows != "" {
		return nil, diag.Usagef("fields and rows are for JSON, and %s is read as %s", f.name, format)
	}
	header, err := parseHeader(f.Header)
	if err != nil {
		return nil, err
	}
	text, small, err := f.start(ctx)
	if err != nil {
		return nil, err
	}
	stored := &sqlgen.Delimited{Files: f.files}
	if !small {
		text = wholeRows(text)
	}
	opened := &table{part: part{document: document{name: f.name, format: format}}}
	// A byte order mark tells what blank rows mean. Spark drops it, so it is known only of a file that is here too.
	here, _, _ := localStart(ctx, f.name)
	skipBlank := f.BlankRows == "skip" || f.BlankRows == "" && bytes.HasPrefix(here, []byte(content.BOM))
	options, start := layout.Options{Header: header, KeepBlank: f.BlankRows == "keep", SkipBlank: skipBlank}, inMemory{bytes.NewReader(text)}
	if err := opened.openCSV(start, f.Delimiter, options); err != nil {
		return nil, err
	}
	delimiter, _ := parseDelimiter(f.Delimiter, map[string]string{"tsv": "\t"}[format]) // openCSV has checked both
	found, _ := csv.Open(start, f.name, csv.Dialect{Delimiter: delimiter, Options: options})
	stored.KeepBlank = found.KeepBlank
	offset, line := found.FirstRow()
	above := bytes.SplitAfter(text[:offset], []byte{'\n'})
	if len(found.Names) == 0 {
		return nil, fmt.Errorf("%s has no columns", f.name)
	} else if len(above) != line && int(offset) < len(text) {
		return nil, sqlgen.Refuse("the lines of %s end in a carriage return alone", f.name)
	}
	if stored.Delimiter, stored.Skipped, stored.Trailing = found.Delimiter, line-1, found.Trailing(); found.Header != layout.NoHeader {
		stored.Skipped = found.Header - 1
		stored.Header = strings.TrimSuffix(strings.TrimSuffix(string(bytes.Join(above[stored.Skipped:], nil)), "\n"), "\r")
	}
	scan, err := remoteScan(ctx, sqlgen.Table{Name: f.name, Layout: stored, Small: small}, opened.columns, found.Rows(start, engine.NewLog()))
	return f.remoteInput(scan, opened.marks, f.name), err
}

// wholeRows returns some lines up to the last that leaves no quote open.
func wholeRows(text []byte) []byte {
	at, end, quotes := 0, 0, 0
	for line := range bytes.Lines(text) {
		if at, quotes = at+len(line), quotes+bytes.Count(line, []byte{'"'}); quotes%2 == 0 {
			end = at
		}
	}
	return text[:end]
}

func (f *clusterFile) openLines(ctx context.Context) (*Input, error) {
	text, small, err := f.start(ctx)
	if err != nil {
		return nil, err
	}
	scanOf := func(x infer.Extraction) (rel.Scan, error) {
		source := &jsonSource{name: f.name, text: inMemory{bytes.NewReader(text)}, paths: x.Paths}
		rows, err := source.Rows(ctx, engine.Pass{Log: engine.NewLog()}, nil)
		if err != nil {
			return rel.Scan{}, err
		}
		table := sqlgen.Table{Name: f.name, Layout: sqlgen.JSONLines{Files: f.files, Paths: x.Paths}, Small: small}
		return remoteScan(ctx, table, rel.Untyped(x.Names), rows)
	}
	return &Input{Name: f.name, Reads: []string{f.name}, Close: func() {}, Plan: func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		var unread error
		found, err := f.JSON.Plan(sampler, true, func(x infer.Extraction) rel.Node {
			var records rel.Scan
			records, unread = scanOf(x)
			return &records
		})
		if err = cmp.Or(unread, err); err != nil {
			return nil, err
		}
		scan, err := scanOf(found)
		if scan.Provisional = found.Provisional; err != nil {
			return nil, err
		}
		return f.Typing.Plan(sampler, scan, cells.PointMark)
	}}, nil
}

func (f *clusterFile) openParquet(ctx context.Context, env Env) (*Input, error) {
	names, types, err := f.cluster.ParquetColumns(ctx, f.files.Path)
	if err != nil {
		return nil, err
	}
	columns := rel.Untyped(names)
	for i, name := range types {
		columns[i].Type = sqlgen.ParquetType(name)
	}
	table := sqlgen.Table{Name: f.name, Layout: sqlgen.Parquet{Files: f.files, Types: types}}
	pass := engine.Pass{Head: true, Zone: env.Zone, Log: engine.NewLog()}
	first, err := f.cluster.Rows(ctx, &rel.Scan{Source: &remote{table: &table}, Columns: columns}, pass, rel.UseCell)
	if err != nil {
		return nil, err
	}
	scan, err := remoteScan(ctx, table, columns, first)
	source := scan.Source.(*remote)
	source.table.Small = source.head.Len() < spark.HeadRows
	return f.remoteInput(scan, cells.PointLikely, f.name), err
}
