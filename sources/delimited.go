package sources

import (
	"context"
	"io"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/fault"
	"decant/engine/planning"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/csv"
)

func (s *fileSource) readCSV(text content.Content, input *Input, format string) (err error) {
	if s.Fields != nil || s.Rows != "" {
		return fault.Usagef("fields and rows are for JSON, and %s is read as %s", input.Name, format)
	}
	var dialect csv.Dialect
	if format == "tsv" {
		dialect.Delimiter = '\t'
	}
	if dialect.Delimiter, err = parseDelimiter(s.Delimiter, dialect.Delimiter); err != nil {
		return err
	} else if dialect.Header, err = parseHeader(s.Header); err != nil {
		return err
	}
	table, err := csv.Open(text, input.Name, dialect)
	if err != nil {
		return err
	}
	if dialect.Delimiter == 0 {
		input.pin("delimiter", string(table.Delimiter))
	}
	if dialect.Header == 0 && table.Header != 1 {
		input.pin("header", strconv.Itoa(table.Header))
	}
	marks := cells.EitherMark
	switch table.Delimiter {
	case ',':
		marks = cells.PointLikely
	case ';':
		marks = cells.OpenMark
	}
	input.Plan = func(_ context.Context, sampler planning.Sampler) (rel.Node, error) {
		return s.Typing.Plan(sampler, rel.Scan{Source: table, Columns: rel.Untyped(table.Names)}, marks)
	}
	return nil
}

func parseDelimiter(text string, otherwise byte) (byte, error) {
	switch {
	case text == "":
		return otherwise, nil
	case text == `\t` || strings.EqualFold(text, "tab"):
		return '\t', nil
	case len(text) != 1 || strings.ContainsAny(text, "\"\r\n\x00"):
		return 0, fault.About(text, "the delimiter is one ASCII character other than a quote, not %q", text)
	}
	return text[0], nil
}

func parseHeader(text string) (int, error) {
	switch strings.ToLower(text) {
	case "":
		return 0, nil
	case "true":
		return 1, nil
	case "false":
		return csv.NoHeader, nil
	}
	line, err := strconv.Atoi(text)
	if err != nil || line < 1 {
		return 0, fault.About(text, "header is a line's number or false, not %q", text)
	}
	return line, nil
}

func writeDelimited(usual byte) writeFunc {
	return func(ctx context.Context, w io.Writer, o *fileOutput, schema rel.Schema, rows engine.Stream) error {
		delimiter, _ := parseDelimiter(o.Delimiter, usual) // Output has checked it
		return csv.Write(ctx, w, schema.Names(), rows, delimiter)
	}
}
