// Package file reads and writes files, globs, archives and pipes, in any of the formats that formats.go lists.
package file

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"decant/engine"
	"decant/engine/infer"
	"decant/engine/spec"
	"decant/internal/paths"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/formats/parquet"
)

// Source is the fields of a file source.
type Source struct {
	File       spec.File  `spec:"required" help:"The file's path, a glob such as logs/*.csv.gz, a folder of Parquet, or - for standard input"`
	Format     ReadFormat `help:"By default found from the name, or else the content"`
	Encoding   string     `label:"Text encoding" help:"The text's encoding, such as gb18030, unless it is UTF-8 or has a byte order mark"`
	Readers    Readers    `spec:"union"`
	Member     string     `label:"File in the zip" form:"more" help:"The name or glob of the files to read, if a zip has several"`
	FileColumn string     `label:"Add file's name as" form:"more" help:"The name of a column to add, which tells each row's file"`
	infer.Typing
}

// Open implements sources.Source.
func (s *Source) Open(ctx context.Context, env sources.Env) (*sources.Input, error) {
	path := string(s.File)
	if content.IsGlob(path) {
		return s.openGlob(ctx, env, path)
	}
	mayBeParquet := s.Format == "" || string(s.Format) == parquet.Format.Name
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != sources.Stdio && mayBeParquet {
		return s.openFolder(ctx, env, path)
	}
	opened, err := env.Files.Open(path)
	if err != nil {
		return nil, err
	}
	input := &sources.Input{Name: path, Reads: []string{path}, Close: func() { _ = opened.Close() }} // it was only read
	if path == sources.Stdio {
		input.Name, input.Reads = stdinName, []string{paths.Stdin}
	}
	if file, ok := opened.(*content.Snapshot); ok {
		input.Verify = verifyAll(file)
	}
	if err := s.Read(ctx, env, opened, env.Origins.Named(input.Name), input); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return input, nil
}

const stdinName = "stdin"

// Reader returns the source's reader of a format, which knows the columns to expect.
func (s *Source) Reader(format *formats.Format) formats.Reader {
	reader := s.Readers.For(format)
	if expecting, ok := reader.(formats.Expecting); ok && len(s.Columns) > 0 {
		expecting.Expect(s.Columns)
	}
	return reader
}

// Read makes an input read any content, in any format. File is used only for its extension. The caller closes the content.
func (s *Source) Read(ctx context.Context, env sources.Env, opened content.Content, origin engine.Origin, input *sources.Input) error {
	return s.readAll(ctx, []document{documentOf(env, opened, origin, filepath.Base(string(s.File)))}, input)
}

func (s *Source) openGlob(ctx context.Context, env sources.Env, pattern string) (*sources.Input, error) {
	folder, names, err := content.Glob(pattern)
	if err != nil {
		return nil, err
	}
	if data := slices.DeleteFunc(slices.Clone(names), jobMarker.MatchString); len(data) > 0 {
		names = data
	}
	return s.openFiles(ctx, env, folder, names)
}

func (s *Source) openFolder(ctx context.Context, env sources.Env, folder string) (*sources.Input, error) {
	names, err := parquetFiles(folder)
	if err != nil {
		return nil, err
	}
	stated := *s
	stated.Format = ReadFormat(parquet.Format.Name) // Hive's files have no extension
	return stated.openFiles(ctx, env, folder, names)
}

// openFiles reads some files in turn, given their paths from a folder.
func (s *Source) openFiles(ctx context.Context, env sources.Env, folder string, names []string) (*sources.Input, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	input := &sources.Input{Name: string(s.File), Close: func() {}}
	documents := make([]document, len(names))
	files := make([]*content.Snapshot, len(names))
	for i, name := range names {
		path := filepath.Join(folder, name)
		opened, err := env.Files.OpenLightly(path)
		if err != nil {
			return nil, err
		}
		files[i] = opened
		input.Reads = append(input.Reads, path)
		documents[i] = documentOf(env, opened, env.Origins.Named(path), name)
		documents[i].partitions = partitionsOf(absolute, name)
	}
	input.Verify = verifyAll(files...)
	if err := s.readAll(ctx, documents, input); err != nil {
		return nil, err
	}
	return input, nil
}
