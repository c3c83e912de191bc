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
	table, err := r.locate(ctx, text, detected)
	if table == nil || err != nil {
		return nil, err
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
	return table, nil
}

// locate is findTable without regard to the field header.
func (r *Reader) locate(ctx context.Context, text extract.Text, detected *formats.Table) (*extract.Table, error) {
	table, named := extract.ParseTable(string(r.Rows))
	switch {
	case r.Fields != nil:
		return nil, nil
	case named && (table.Layout != extract.Arrays || r.Header != ""):
		return &table, nil
	case named:
		found := extract.TableAt(ctx, text, table.Path)
		table.Header = found != nil && found.Header
		return &table, nil
	case r.Given():
		return extract.TableAt(ctx, text, string(r.Rows)), nil
	}
	tables, err := extract.FindTables(ctx, text)
	if len(tables) == 0 || err != nil {
		return nil, err
	}
	options := make([]string, len(tables))
	for i, found := range tables {
		options[i] = found.String()
	}
	if len(tables) > 1 {
		return nil, sources.ChooseRecords(text.Origin.Name, options)
	}
	detected.Detect(sources.RecordsField, options[0])
	return &tables[0], nil
}

// Reshapes reports whether the start of some JSON Lines would be read as anything but records.
func (r *Reader) Reshapes(ctx context.Context, start []byte) bool {
	text := extract.Text{ReaderAt: bytes.NewReader(start), Lines: true}
	table, _ := r.findTable(ctx, text, &formats.Table{}) // reading the text reports its faults
	return table != nil
}

// reshaped returns an Extraction.Text that gives a table's rows as records.
func reshaped(table extract.Table, lines, reject bool) func(context.Context, content.Content, engine.Origin) extract.Text {
	return func(ctx context.Context, file content.Content, origin engine.Origin) extract.Text {
		text := Converted(ctx, origin, func(out io.Writer) error {
			return table.Reshape(ctx, extract.Text{ReaderAt: file, Origin: origin, Passed: file.Forget, Lines: lines, Reject: reject}, out)
		})
		text.Marked, text.Lines, text.Reject = !reject, reject, reject
		return text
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
