package cluster

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spark"
	"decant/engine/spark/sparksql"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/file"
	"decant/sources/formats"
	"decant/sources/formats/csv"
	"decant/sources/formats/json"
	"decant/sources/formats/parquet"
)

// clusterPath returns a path as a cluster has to be told it: it has another working folder, and maybe another default file system.
func clusterPath(path string) (string, error) {
	scheme, rest, isURL := strings.Cut(path, "://")
	if !isURL {
		absolute, err := filepath.Abs(path)
		return "file:" + absolute, err
	}
	authority, _, _ := strings.Cut(rest, "/")
	if user, _, hasUser := strings.Cut(authority, "@"); hasUser && strings.Contains(user, ":") {
		return "", diag.Usagef("Spark would show the password of this %s URL in its messages", scheme).
			Hintf("set it in the cluster's configuration")
	}
	return path, nil
}

// compressionOf returns the extension that says how a file is compressed, such as ".gz", or nothing.
func compressionOf(path string) string { return strings.TrimPrefix(path, content.Uncompressed(path)) }

// clusterFile is a file source that is being opened for a cluster.
type clusterFile struct {
	*file.Source
	env     sources.Env
	cluster *spark.Engine
	name    string
	files   sparksql.Files
	first   spark.File
}

func openFile(ctx context.Context, cluster *spark.Engine, s *file.Source, env sources.Env) (_ *sources.Input, err error) {
	f := &clusterFile{Source: s, env: env, cluster: cluster, name: string(s.File)}
	if f.name == content.Stdin {
		return nil, sparksql.Refuse("it cannot read this machine's standard input")
	}
	if s.Readers.For(csv.Format).(*csv.Reader).OnBadRow == "reject" {
		return nil, sparksql.Refuse("it does not set bad rows aside, as on_bad_row: reject asks")
	}
	f.files.Path, err = clusterPath(f.name)
	if err != nil {
		return nil, err
	}
	if _, err := os.Stat(f.name); err == nil {
		f.files.Path = spark.Literal(f.files.Path)
	}
	f.first.Path = f.name
	if cluster.Connected() {
		f.first, err = cluster.First(ctx, f.files.Path)
		if err != nil {
			return nil, err
		}
	}
	f.files.Several = f.first.HasOthers
	if compression := compressionOf(f.first.Path); compression != "" && compression != ".gz" && compression != ".bz2" {
		return nil, sparksql.Refuse("it opens .gz and .bz2 files, not %s", compression)
	}
	switch format := cmp.Or(file.FormatOf(string(s.Format), f.name), file.FormatOf("", f.first.Path)); format {
	case csv.Format, csv.Tabbed:
		return f.openDelimited(ctx, format)
	case json.Lines:
		return f.openLines(ctx)
	case parquet.Format:
		return f.openParquet(ctx)
	case nil:
		return nil, sparksql.Refuse("the name of %s does not tell its format", f.name).Hintf("add format: csv, tsv, jsonl or parquet")
	case json.Format:
		return nil, sparksql.Refuse("it cannot split a JSON document").Hintf("if %s has one on each line, add format: jsonl", f.name)
	default:
		return nil, sparksql.Refuse("it reads CSV, TSV, JSON Lines and Parquet, not %s", format.Name)
	}
}

// start returns the first lines as UTF-8, and whether the source has no others.
func (f *clusterFile) start(ctx context.Context) (text []byte, small bool, err error) {
	encoding, err := content.LookUpEncoding(f.Encoding)
	if err != nil {
		return nil, false, err
	}
	f.files.Encoding = strings.Replace(encoding.Name, "gbk", "gb18030", 1)
	if !encoding.IsUTF8() && f.files.Encoding != "gb18030" && !strings.HasPrefix(encoding.Name, "windows-125") {
		return nil, false, sparksql.Refuse("it reads UTF-8, GB18030 and windows-1250 to 1258, not %s", encoding.Name)
	}
	if f.cluster.Connected() {
		text, small, err = f.cluster.Start(ctx, f.first)
	} else {
		text, small, err = f.localStart()
	}
	text = bytes.TrimPrefix(text, []byte(content.BOM))
	if err == nil && !encoding.IsUTF8() {
		text, err = encoding.NewDecoder().Bytes(text)
	}
	return text, small && !f.files.Several, err
}

// localStart reads the file's first lines on this machine, and reports whether they are all.
func (f *clusterFile) localStart() (text []byte, whole bool, err error) {
	const size = 1 << 20
	path := f.name
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || compressionOf(path) != "" {
		return nil, false, diag.Usagef("%s is no plain file on this machine", path).
			Hintf("name a cluster that can read it with --engine sc://host:port")
	}
	opened, err := f.env.Files.Open(path)
	if err != nil {
		return nil, false, err
	}
	text, err = content.Start(opened, size)
	if len(text) == size {
		return text[:bytes.LastIndexByte(text, '\n')+1], false, errors.Join(err, opened.Close())
	}
	return text, true, errors.Join(err, opened.Close())
}

func (f *clusterFile) openDelimited(ctx context.Context, format *formats.Format) (*sources.Input, error) {
	if err := f.RefuseForeign(format, f.name); err != nil {
		return nil, err
	}
	reader := *f.Reader(format).(*csv.Reader)
	if _, err := reader.Options(); err != nil { // a wrong field is reported before the file is read
		return nil, err
	}
	text, small, err := f.start(ctx)
	if err != nil {
		return nil, err
	}
	if !small {
		text = wholeRows(text)
	}
	start := content.Held(bytes.NewReader(text))
	found, err := reader.ReadHeader(start, f.env.Origins.Named(f.name))
	if err != nil {
		return nil, err
	}
	offset, line := found.FirstRow()
	above := bytes.SplitAfter(text[:offset], []byte{'\n'})
	if len(found.Names) == 0 {
		return nil, diag.Errorf("%s has no columns", f.name)
	}
	if len(above) != line && int(offset) < len(text) {
		return nil, sparksql.Refuse("the lines of %s end in a carriage return alone", f.name)
	}
	if !found.IsUsual() {
		return nil, sparksql.Refuse("%s has unusual quotes, escapes or runs of delimiters", f.name)
	}
	guard, fills := found.Guard()
	if !fills {
		return nil, sparksql.Refuse("%s has a range, a footer, a margin or a header of several rows", f.name)
	}
	names := found.Names[:found.Named()]
	stored := &sparksql.Delimited{
		Files: f.files, Delimiter: found.Delimiter, Skipped: line - 1, KeepBlank: found.KeepBlank,
		Trailing: found.Trailing + len(found.Names) - len(names), Guard: guard,
	}
	if !found.NoHeader {
		stored.Skipped = found.Header.First - 1
		stored.Header = strings.TrimSuffix(strings.TrimSuffix(string(bytes.Join(above[stored.Skipped:], nil)), "\n"), "\r")
	}
	table := &sparksql.Table{Name: f.name, Layout: stored, Small: small}
	log := engine.NewLog(f.env.Origins)
	rows := found.Rows(ctx, found.Blocks(start, log), nil, log)
	scan, err := scanOf(ctx, table, rel.Untyped(names), engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		return emit(&engine.Batch{Rows: b.Rows, Columns: b.Columns[:len(names)], Positions: b.Positions})
	}))
	return inputOf(f.Typing, scan, found.Marks(), f.name), err
}

// wholeRows returns some lines up to the last that leaves no quote open.
func wholeRows(text []byte) []byte {
	var at, end, quotes int
	for line := range bytes.Lines(text) {
		at += len(line)
		quotes += bytes.Count(line, []byte{'"'})
		if quotes%2 == 0 {
			end = at
		}
	}
	return text[:end]
}

func (f *clusterFile) openLines(ctx context.Context) (*sources.Input, error) {
	text, small, err := f.start(ctx)
	if err != nil {
		return nil, err
	}
	if f.Readers.For(json.Lines).(*json.Reader).Reshapes(ctx, text) {
		return nil, sparksql.Refuse("it reads JSON records, not rows as arrays, columns as arrays or objects keyed by id")
	}
	scanFor := func(x infer.Extraction) (engine.Scan, error) {
		source := json.Extraction{Origin: f.env.Origins.Named(f.name), Paths: x.Paths}
		rows, err := source.Rows(ctx, content.Held(bytes.NewReader(text)), engine.Pass{Log: engine.NewLog(f.env.Origins)}, nil)
		if err != nil {
			return engine.Scan{}, err
		}
		table := &sparksql.Table{Name: f.name, Layout: sparksql.JSONLines{Files: f.files, Paths: x.Paths}, Small: small}
		return scanOf(ctx, table, rel.Untyped(x.Names), rows)
	}
	plan := func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		var unread error
		found, err := f.Readers.For(json.Lines).(*json.Reader).PlanSource(sampler, func(x infer.Extraction) rel.Node {
			var records engine.Scan
			records, unread = scanFor(x)
			return &records
		})
		err = cmp.Or(unread, err)
		if err != nil {
			return nil, err
		}
		scan, err := scanFor(found)
		if err != nil {
			return nil, err
		}
		found.Mark(&scan)
		return f.Plan(sampler, scan, rel.PointMark)
	}
	return &sources.Input{Name: f.name, Reads: []string{f.name}, Close: func() {}, Plan: plan}, nil
}

// isPartitioned reports whether the first file of a folder or glob lies in a folder such as year=2024, which gives a column.
func isPartitioned(source, first string) bool {
	fixed := source
	if wildcard := strings.IndexAny(source, "*?["); wildcard >= 0 {
		fixed = filepath.Dir(source[:wildcard])
	} else if filepath.Base(source) == filepath.Base(first) {
		return false
	}
	folder := filepath.Dir(first)
	return strings.Contains(filepath.Base(folder), "=") || strings.Count(folder, "=") > strings.Count(fixed, "=")
}

func (f *clusterFile) openParquet(ctx context.Context) (*sources.Input, error) {
	if isPartitioned(f.files.Path, f.first.Path) {
		return nil, sparksql.Refuse("it would change the values that %s keeps in the names of folders, as from 007 to 7", f.name)
	}
	names, types, err := f.cluster.ParquetColumns(ctx, f.files.Path)
	if err != nil {
		return nil, err
	}
	columns := rel.Untyped(names)
	for i, name := range types {
		columns[i].Type = sparksql.ParquetType(name)
	}
	table := &sparksql.Table{Name: f.name, Layout: sparksql.Parquet{Files: f.files, Types: types}}
	pass := engine.Pass{Head: true, Zone: f.env.Zone, Log: engine.NewLog(f.env.Origins)}
	first, err := f.cluster.Rows(ctx, &engine.Scan{Source: &remoteTable{table: table}, Columns: columns}, pass, rel.UseCell)
	if err != nil {
		return nil, err
	}
	scan, err := scanOf(ctx, table, columns, first)
	table.Small = scan.Source.(*remoteTable).head.Len() < spark.HeadRows
	return inputOf(f.Typing, scan, rel.PointLikely, f.name), err
}
