package json

import (
	"bytes"
	"context"
	"io"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
)

// findTable returns the table that rows names or that the text holds, or nil if it is to be read as records.
func (r *Reader) findTable(ctx context.Context, text extract.Text, detected *formats.Table) (*extract.Table, error) {
	table, named := extract.ParseTable(string(r.Rows))
	if r.Fields != nil || r.Given() && !named {
		return nil, nil
	}
	if !named || table.Layout == extract.Arrays && r.Header == "" {
		tables, err := extract.FindTables(ctx, text)
		if err != nil {
			return nil, err
		}
		options := make([]string, len(tables))
		for i, found := range tables {
			options[i] = found.String()
			if !named {
				table = found
			} else if found.Path == table.Path {
				table.Header = found.Header
			}
		}
		switch {
		case named:
		case len(tables) == 0:
			return nil, nil
		case len(tables) > 1:
			return nil, sources.ChooseRecords(text.Origin.Name, options)
		default:
			detected.Detect(sources.RecordsField, table.String())
		}
	}
	switch {
	case table.Layout != extract.Arrays:
	case r.Header == "":
		detected.Detect("header", map[bool]string{true: "1", false: "false"}[table.Header])
	case r.Header == "1" || strings.EqualFold(r.Header, "false"):
		table.Header, table.Stated = r.Header == "1", true
	default:
		return nil, diag.About(r.Header, "for arrays in JSON, header is 1 or false")
	}
	return &table, nil
}

// Reshapes reports whether the start of some JSON Lines would be read as anything but records.
func (r *Reader) Reshapes(ctx context.Context, start []byte) bool {
	text := extract.Text{ReaderAt: bytes.NewReader(start), Lines: true}
	table, _ := r.findTable(ctx, text, &formats.Table{}) // reading the text reports its faults
	return table != nil
}

// reshaped returns an Extraction.Text that gives a table's rows as records.
func reshaped(table extract.Table) func(context.Context, content.Content, engine.Origin) extract.Text {
	return func(ctx context.Context, file content.Content, origin engine.Origin) extract.Text {
		return Converted(ctx, origin, func(out io.Writer) error {
			return table.Reshape(ctx, extract.Text{ReaderAt: file, Origin: origin, Passed: file.Forget}, out)
		})
	}
}

// Converted returns the marked JSON that write makes while it is read, until ctx ends.
func Converted(ctx context.Context, origin engine.Origin, write func(io.Writer) error) extract.Text {
	in, out := io.Pipe()
	go func() { out.CloseWithError(diag.Catch(func() error { return write(out) })) }()
	text := content.Spool(ctx, in)
	context.AfterFunc(ctx, func() { _ = text.Close() }) // it was only read
	return extract.Text{ReaderAt: text, Origin: origin, Passed: text.Forget, Marked: true}
}
