package sources

import (
	"bytes"
	"context"
	"errors"

	"decant/engine/planning"
	"decant/engine/spec"
	"decant/sources/content"
)

func init() {
	Sources.register(Kind[Source]{Key: "file", Summary: "A file or standard input", New: func() Source { return &fileSource{} }})
}

type fileSource struct {
	File      spec.File `spec:"required" help:"The file's path, or - for standard input"`
	Format    string    `choices:"csv|tsv|json|jsonl" help:"By default found from the name, or else the content"`
	Delimiter string    `help:"The character between cells; by default found from the content"`
	Header    string    `help:"The line that names the columns, or false if none does"`
	planning.JSON
	Typing
}

func (s *fileSource) Open(ctx context.Context, _ Env) (*Input, error) {
	path := string(s.File)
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

func (s *fileSource) read(ctx context.Context, opened content.Content, input *Input) error {
	text, err := content.WithoutBOM(opened)
	if err != nil {
		return err
	}
	format := s.Format
	if format == "" {
		format = formatOf(string(s.File))
	}
	if format == "" {
		const lookAhead = 4096
		start, err := content.Start(text, lookAhead)
		if err != nil {
			return err
		}
		start = bytes.TrimSpace(start)
		if format = "csv"; bytes.HasPrefix(start, []byte("{")) || bytes.HasPrefix(start, []byte("[")) || s.Fields != nil || s.Rows != "" {
			format = "json"
		}
		input.pin("format", format)
	}
	if format == "json" || format == "jsonl" {
		return readJSON(ctx, text, input, s.JSON, s.Typing, format == "jsonl")
	}
	return s.readCSV(text, input, format)
}

func (in *Input) pin(field, value string) {
	in.Detected = append(in.Detected, spec.Entry[string]{Key: field, Value: value})
}
