package sources

import (
	"context"
	"errors"
	"strconv"
	"strings"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/sources/content"
	"decant/sources/formats/csv"
	"decant/sources/formats/parquet"
	"decant/sources/formats/xlsx"
	"decant/sources/layout"
)

// table is a part in a format that names its columns: any but JSON.
type table struct {
	part
	marks cells.Marks
}

func (s *fileSource) readTables(ctx context.Context, documents []document, input *Input) error {
	if s.Fields != nil || s.Rows != "" {
		return diag.Usagef("fields and rows are for JSON, and %s is read as %s", documents[0].name, documents[0].format)
	}
	header, err := parseHeader(s.Header)
	if err != nil {
		return err
	}
	options := layout.Options{Header: header, KeepBlank: s.BlankRows == "keep", SkipBlank: s.BlankRows == "skip", Reject: s.OnBadRow == "reject"}
	parts, marks, told := make([]part, len(documents)), cells.PointLikely, false
	for i, d := range documents {
		t := &table{part: part{document: d}}
		if parts[i], err = peek(ctx, d, func(c content.Content) (part, error) {
			err := s.openTable(ctx, t, c, options)
			return t.part, err
		}); err != nil {
			return err
		} else if documents[i] = t.document; len(t.columns) == 0 {
			continue
		} else if !told {
			marks, told = t.marks, true
		} else if t.marks != marks {
			marks = cells.MixedMarks
		}
	}
	input.pinCommon(documents)
	scan, err := s.scanOf(input.Name, parts)
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		return s.Typing.Plan(sampler, scan, marks)
	}
	return err
}

func (s *fileSource) openTable(ctx context.Context, t *table, c content.Content, options layout.Options) error {
	switch t.format {
	case "csv", "tsv":
		return t.openCSV(c, s.Delimiter, options)
	case "xlsx":
		return t.openSheet(c, s.Sheet, options)
	case "parquet":
		file, err := parquet.Open(ctx, c, t.name)
		if err == nil {
			t.columns, t.rows = file.Columns, file.Rows
		}
		return err
	}
	return mixedFormats(t.document)
}

func mixedFormats(d document) error {
	return diag.Usagef("%s is %s, and JSON cannot be read together with other formats; narrow the glob, or use an append step", d.name, d.format)
}

func (t *table) openCSV(c content.Content, delimiter string, options layout.Options) error {
	delimiter, err := parseDelimiter(delimiter, map[string]string{"tsv": "\t"}[t.format])
	if err != nil {
		return err
	}
	opened, err := csv.Open(c, t.name, csv.Dialect{Delimiter: delimiter, Options: options})
	if err != nil {
		return err
	} else if delimiter == "" && len(opened.Names) > 0 {
		t.pin("delimiter", opened.Delimiter)
	}
	switch strings.TrimSuffix(opened.Delimiter, " ") {
	case ",":
		t.marks = cells.PointLikely
	case ";":
		t.marks = cells.OpenMark
	default:
		t.marks = cells.EitherMark
	}
	t.found(opened.Names, options.Header, opened.Header, func(c content.Content, log *engine.Log) (engine.Stream, error) {
		return opened.Rows(c, log), nil
	})
	return nil
}

func (t *table) openSheet(c content.Content, name string, options layout.Options) error {
	sheet, err := xlsx.Open(c, t.name, name, options)
	if several, ok := errors.AsType[xlsx.SeveralSheets](err); ok {
		return diag.Usagef("%w", &Choice{t.name, "sheet", several})
	} else if err != nil {
		return err
	} else if name == "" && sheet.HasSiblings {
		t.pin("sheet", sheet.Name)
	}
	t.found(sheet.Names, options.Header, sheet.Header, sheet.Rows)
	return nil
}

// found completes a table whose header has been read.
func (t *table) found(names []string, givenHeader, header int, rows func(content.Content, *engine.Log) (engine.Stream, error)) {
	if givenHeader == 0 && header > 1 {
		t.pin("header", strconv.Itoa(header))
	}
	t.columns = rel.Untyped(names)
	t.rows = func(_ context.Context, c content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
		all, err := rows(c, pass.Log)
		if err != nil || !pass.Head {
			return all, err
		}
		return engine.Head(all, pass.Log), nil
	}
}

func parseDelimiter(text, otherwise string) (string, error) {
	const longest = 16
	switch {
	case text == "":
		return otherwise, nil
	case text == `\t` || strings.EqualFold(text, "tab"):
		return "\t", nil
	case len(text) > longest || strings.ContainsAny(text, "\"\r\n\x00") || strings.ToValidUTF8(text, "") != text:
		return "", diag.About(text, "the delimiter is up to %d bytes of text with no quote or line break, not %q", longest, text)
	}
	return text, nil
}

func parseHeader(text string) (int, error) {
	switch strings.ToLower(text) {
	case "":
		return 0, nil
	case "true":
		return 1, nil
	case "false":
		return layout.NoHeader, nil
	}
	line, err := strconv.Atoi(text)
	if err != nil || line < 1 {
		return 0, diag.About(text, "header is a line's number or false, not %q", text)
	}
	return line, nil
}
