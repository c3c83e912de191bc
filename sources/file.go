package sources

import (
	"context"
	"errors"
	"path/filepath"

	"decant/engine/infer"
	"decant/engine/spec"
	"decant/sources/content"
)

func init() {
	Sources.register(Kind[Source]{Key: "file", Summary: "A file, a glob or standard input", New: func() Source { return &fileSource{} }})
}

type fileSource struct {
	File       spec.File `spec:"required" help:"The file's path, a glob such as logs/*.csv.gz, or - for standard input"`
	Format     string    `choices:"csv|tsv|json|jsonl|parquet|xlsx" help:"By default found from the name, or else the content"`
	Encoding   string    `help:"The text's encoding, such as gb18030, unless it is UTF-8 or has a byte order mark"`
	Delimiter  string    `help:"The text between cells; by default found from the content"`
	Header     string    `help:"The line that names the columns, or false if none does; by default the first below any titles"`
	Sheet      string    `help:"The sheet to read, by name or number, if a workbook has several"`
	Member     string    `help:"The name or glob of the files to read, if a zip has several"`
	FileColumn string    `help:"The name of a column to add, which tells each row's file"`
	OnBadRow   string    `choices:"fail|reject" help:"Whether a row with too many cells or a stray quote stops the run, as by default, or is left out"`
	BlankRows  string    `choices:"skip|keep" help:"Whether a row of empty cells is skipped or is a row of nulls; by default skipped, unless the file is laid out as decant writes one"`
	infer.JSON
	Typing
}

func (s *fileSource) Open(ctx context.Context, _ Env) (*Input, error) {
	path := string(s.File)
	if content.IsGlob(path) {
		return s.openGlob(ctx, path)
	}
	opened, err := content.Open(ctx, path)
	if err != nil {
		return nil, err
	}
	input := &Input{Name: path, Reads: []string{path}, Close: func() { _ = opened.Close() }} // it was only read
	if path == content.Stdin {
		input.Name, input.Reads = "stdin", nil
	}
	if err := s.read(ctx, opened, input); err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	return input, nil
}

// read makes an input read any content, in any format. File is used only for its extension. The caller closes the content.
func (s *fileSource) read(ctx context.Context, opened content.Content, input *Input) error {
	return s.readAll(ctx, []document{documentOf(opened, input.Name, filepath.Base(string(s.File)))}, input)
}

func (s *fileSource) openGlob(ctx context.Context, pattern string) (*Input, error) {
	folder, names, err := content.Glob(pattern)
	if err != nil {
		return nil, err
	}
	input, documents := &Input{Name: pattern, Close: func() {}}, make([]document, len(names))
	for i, name := range names {
		path := filepath.Join(folder, name)
		opened, err := content.OpenLightly(path)
		if err != nil {
			return nil, err
		}
		input.Reads, documents[i] = append(input.Reads, path), documentOf(opened, path, name)
	}
	if err := s.readAll(ctx, documents, input); err != nil {
		return nil, err
	}
	return input, nil
}

// readAll makes an input read some files in turn.
func (s *fileSource) readAll(ctx context.Context, files []document, input *Input) error {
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
	if documents[0].isJSON() {
		return s.readJSON(ctx, documents, input)
	}
	return s.readTables(ctx, documents, input)
}

func (in *Input) pin(field, value string) {
	in.Detected = append(in.Detected, spec.Entry[string]{Key: field, Value: value})
}
