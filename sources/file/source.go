// Package file reads and writes files, globs, archives and pipes, in any of the formats that formats.go lists.
package file

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: sources.FileKey, Summary: "A file, a glob or standard input", New: func() sources.Source { return &Source{} },
		Locate: locate, Overruled: overruled,
		Applies: func(fields *spec.Value, name string) bool {
			written := spec.AsWritten[Source](fields)
			return ReadingApplies(written.Format, string(written.File), name)
		},
	})
}

// Source is the fields of a file source.
type Source struct {
	File       spec.File  `spec:"required" help:"The file's path, a glob such as logs/*.csv.gz, or - for standard input"`
	Format     ReadFormat `help:"By default found from the name, or else the content"`
	Encoding   string     `help:"The text's encoding, such as gb18030, unless it is UTF-8 or has a byte order mark"`
	Readers    Readers    `spec:"union"`
	Member     string     `help:"The name or glob of the files to read, if a zip has several"`
	FileColumn string     `help:"The name of a column to add, which tells each row's file"`
	infer.Typing
}

// ReadingApplies reports whether a field has any effect on reading a path. Every field may, if the format cannot be told.
func ReadingApplies(stated ReadFormat, path, field string) bool {
	format := FormatOf(string(stated), path)
	switch {
	case format == nil || format.NewReader == nil:
		return true
	case field == "member":
		return FormatOf("", path) == nil || strings.EqualFold(filepath.Ext(path), ".zip")
	case field == "encoding":
		return !format.Binary
	}
	return !isForeign(field, &Readers{}, format.NewReader())
}

var extensions = regexp.MustCompile(`(?i)(\.[a-z0-9]+)?\.(gz|zst|zip)$|\.[^.]*$`)

// Stem returns the last part of a path without its extension, and without that of its compression.
func Stem(path string) string {
	if path == "" {
		return ""
	}
	return extensions.ReplaceAllString(filepath.Base(path), "")
}

func locate(fields *spec.Value, params spec.Params) sources.Location {
	written := string(spec.AsWritten[Source](fields).File)
	return sources.Location{Title: Stem(params.TextOrWritten(written)), Stdio: written == sources.Stdio}
}

// Open implements sources.Source.
func (s *Source) Open(ctx context.Context, env sources.Env) (*sources.Input, error) {
	path := string(s.File)
	if content.IsGlob(path) {
		return s.openGlob(ctx, env, path)
	}
	opened, err := env.Files.Open(path)
	if err != nil {
		return nil, err
	}
	input := &sources.Input{Name: path, Reads: []string{path}, Close: func() { _ = opened.Close() }} // it was only read
	if path == sources.Stdio {
		input.Name, input.Reads = stdinName, nil
	}
	if err := s.Read(ctx, env, opened, env.Origins.Named(input.Name), input); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return input, nil
}

const stdinName = "stdin"

// Read makes an input read any content, in any format. File is used only for its extension. The caller closes the content.
func (s *Source) Read(ctx context.Context, env sources.Env, opened content.Content, origin engine.Origin, input *sources.Input) error {
	return s.readAll(ctx, []document{documentOf(env, opened, origin, filepath.Base(string(s.File)))}, input)
}

func (s *Source) openGlob(ctx context.Context, env sources.Env, pattern string) (*sources.Input, error) {
	folder, names, err := content.Glob(pattern)
	if err != nil {
		return nil, err
	}
	input, documents := &sources.Input{Name: pattern, Close: func() {}}, make([]document, len(names))
	for i, name := range names {
		path := filepath.Join(folder, name)
		opened, err := env.Files.OpenLightly(path)
		if err != nil {
			return nil, err
		}
		input.Reads, documents[i] = append(input.Reads, path), documentOf(env, opened, env.Origins.Named(path), name)
	}
	if err := s.readAll(ctx, documents, input); err != nil {
		return nil, err
	}
	return input, nil
}

// readAll makes an input read some files in turn.
func (s *Source) readAll(ctx context.Context, files []document, input *sources.Input) error {
	encoding, err := content.LookUpEncoding(s.Encoding)
	if err != nil {
		return err
	}
	var documents []document
	for _, file := range files {
		file.encoding = encoding
		found, err := s.identify(ctx, file, true)
		if err != nil {
			return err
		}
		documents = append(documents, found...)
	}
	first := documents[0]
	if err := s.RefuseForeign(first.format, first.origin.Name); err != nil {
		return err
	}
	for _, d := range documents {
		if d.format.Syntax != first.format.Syntax {
			return diag.Usagef("%s is %s, and %s cannot be read together with other formats", d.origin.Name, d.format.Name, cmp.Or(first.format.Syntax, d.format.Syntax)).
				Hintf("narrow the glob, or use an append step")
		}
	}
	if first.format.Syntax != "" {
		return s.readNested(ctx, documents, input)
	}
	return s.readTables(ctx, documents, input)
}

// insisted returns the format whose own options the recipe gives, and their names, or nil.
func (s *Source) insisted() (*formats.Format, string) {
	for _, format := range all {
		if reader, ok := s.Readers.For(format).(formats.Insistent); ok {
			if options, given := reader.Insists(); given {
				return format, options
			}
		}
	}
	return nil, ""
}

// RefuseForeign returns an error if the recipe gives options that make no sense in the format of the named file.
func (s *Source) RefuseForeign(format *formats.Format, name string) error {
	if other, options := s.insisted(); other != nil && (other.Syntax == "" && other != format || other.Syntax != format.Syntax) {
		return diag.Usagef("%s are for %s, and %s is read as %s", options, other.Title, name, format.Name)
	}
	return nil
}

func (s *Source) openTable(ctx context.Context, d document) (*formats.Table, error) {
	return peek(ctx, d, func(c content.Content) (*formats.Table, error) { return s.Readers.For(d.format).Open(ctx, c, d.origin) })
}

// readTables makes an input read files that each name their columns.
func (s *Source) readTables(ctx context.Context, documents []document, input *sources.Input) error {
	parts, marks, told := make([]part, len(documents)), rel.PointLikely, false
	for i, d := range documents {
		table, err := s.openTable(ctx, d)
		if err != nil {
			return err
		}
		documents[i].detected = slices.Concat(d.detected, table.Detected)
		parts[i] = part{document: d, columns: table.Columns, rows: table.Rows, rejects: table.Rejects}
		switch {
		case len(table.Columns) == 0:
		case !told:
			marks, told = table.Marks, true
		case table.Marks != marks:
			marks = rel.MixedMarks
		}
	}
	input.Detected = detectedInAll(documents)
	scan, err := scanOf(input.Name, parts, s.FileColumn)
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) { return s.Plan(sampler, scan, marks) }
	return err
}

// readNested makes an input read files of documents. The first one settles where the records are.
func (s *Source) readNested(ctx context.Context, documents []document, input *sources.Input) error {
	table, err := s.openTable(ctx, documents[0])
	if err != nil {
		return err
	}
	nested := table.Nested
	input.Detected = slices.Concat(detectedInAll(documents), table.Detected)
	input.JSON = firstText(ctx, documents[0], nested, input)
	partsOf := func(x infer.Extraction) []part {
		parts, columns := make([]part, len(documents)), rel.Untyped(x.Names)
		for i, d := range documents {
			parts[i] = part{document: d, columns: columns, rows: nested.Rows(d.origin, x.Paths)}
		}
		return parts
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		found, err := nested.Paths.Plan(sampler, true, func(x infer.Extraction) rel.Node {
			records, _ := scanOf(input.Name, partsOf(x), "") // one column is never too many
			return &records
		})
		if err != nil {
			return nil, err
		}
		scan, err := scanOf(input.Name, partsOf(found), s.FileColumn)
		if err != nil {
			return nil, err
		}
		scan.Provisional, scan.Keyless = found.Provisional, len(found.Names) == 0
		return s.Plan(sampler, scan, table.Marks)
	}
	return nil
}

// firstText returns an Input.JSON. The text is opened once it is asked for, under the input's ctx, and closes with the input.
func firstText(ctx context.Context, d document, nested *formats.Nested, input *sources.Input) func(context.Context) (extract.Text, error) {
	inUse, cancel := context.WithCancel(context.Background())
	closeInput := input.Close
	input.Close = func() {
		cancel()
		closeInput()
	}
	open := sync.OnceValues(func() (extract.Text, error) {
		text, err := d.open(ctx, true)
		if err != nil {
			return extract.Text{}, err
		}
		context.AfterFunc(inUse, func() { _ = text.Close() }) // it was only read
		return nested.Text(text, d.origin), nil
	})
	return func(context.Context) (extract.Text, error) { return open() }
}

// detectedInAll returns what was detected alike in all documents.
func detectedInAll(documents []document) spec.Map[string] {
	return slices.DeleteFunc(slices.Clone(documents[0].detected), func(entry spec.Entry[string]) bool {
		return slices.ContainsFunc(documents, func(d document) bool { return !slices.Contains(d.detected, entry) })
	})
}
