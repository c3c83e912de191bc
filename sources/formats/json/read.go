package json

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
	"decant/sources/tail"
)

// Reader is the options for reading JSON.
type Reader struct {
	infer.JSON
	// These two are described with the formats that share them.
	Header   string
	OnBadRow string `choices:"fail|reject"`

	lines bool
}

// Insists implements formats.Insistent.
func (r *Reader) Insists() (string, bool) { return "fields and rows", r.Given() }

// Open implements formats.Reader. Unless the recipe gives paths, it looks for the document's one table.
func (r *Reader) Open(ctx context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	const lookedAt = 64 << 10
	start, err := content.Start(file, lookedAt)
	if err != nil {
		return nil, err
	}
	lines := r.lines || extract.LooksLikeLines(start)
	table := &formats.Table{Marks: rel.PointMark, Rejects: lines && r.OnBadRow == "reject"}
	textOf := func(_ context.Context, file content.Content, origin engine.Origin) extract.Text {
		return extract.Text{ReaderAt: file, Origin: origin, Lines: lines, Reject: table.Rejects, MayReshape: true}
	}
	x, paths := Extraction{Text: textOf}, r.JSON
	shaped, err := r.findTable(ctx, textOf(ctx, file, origin), table)
	switch {
	case err != nil:
		return nil, err
	case shaped != nil:
		paths.Rows, x.Text = "$", reshaped(*shaped, lines, table.Rejects)
		x.notes = shaped.Notes()
		if r.Given() && string(r.Rows) != shaped.String() {
			x.notes = append(x.notes, diag.Notef("the rows are %s", shaped).
				Hintf("rows: %s%s takes the values as they stand", r.Rows, extract.AsRecords))
		}
	case !r.Given():
		if !lines {
			x.Chosen, err = FindRecords(ctx, textOf(ctx, file, origin))
			if err != nil {
				return nil, err
			}
		}
		paths.Rows = spec.JSONPath(cmp.Or(x.Chosen, "$"))
		table.Detect(sources.RecordsField, string(paths.Rows))
	}
	table.Nested = x.Nested(paths)
	table.Nested.Text = textOf
	return table, nil
}

// FindRecords returns the path to a document's one list of records, or nothing if each JSON value in it is a record.
func FindRecords(ctx context.Context, text extract.Text) (string, error) {
	outline, lines, err := extract.Survey(ctx, text)
	if err != nil || lines {
		return "", err
	}
	lists := outline.Candidates()
	if len(lists) > 1 {
		return "", sources.ChooseRecords(text.Origin.Name, lists)
	}
	return cmp.Or(lists...), nil
}

// Follow implements formats.Follower. JSON that grows has a record on each line.
func (r *Reader) Follow(file formats.Beginning) (*formats.Growth, error) {
	// A text that starts with a bracket is more likely one array than an array on each line.
	if file.Guessed && !bytes.HasPrefix(bytes.TrimLeft(file.Stored, content.BOM+" \t\r\n"), []byte("{")) {
		return nil, formats.ErrNotFollowed
	}
	settled := spec.Map[string]{{Key: "format", Value: Lines.Name}}
	return &formats.Growth{Whole: tail.WholeLines, Settled: settled, Ragged: r.Fields == nil}, nil
}

// Extraction takes some paths out of the JSON of one origin.
type Extraction struct {
	Origin engine.Origin
	Paths  rel.Paths
	// Text returns a file as JSON until ctx ends. It is nil for a file that is that already.
	Text func(ctx context.Context, file content.Content, origin engine.Origin) extract.Text
	// Chosen is the list that was taken for the records because the start of the text shows no other.
	Chosen string

	notes []diag.Note
}

// Nested returns the reader that does as x does for any origin.
func (x Extraction) Nested(paths infer.JSON) *formats.Nested {
	return &formats.Nested{Paths: paths, Text: x.Text, Rows: func(origin engine.Origin, paths rel.Paths) formats.Rows {
		own := x
		own.Origin, own.Paths = origin, paths
		return own.Rows
	}}
}

// Rows is a formats.Rows.
func (x Extraction) Rows(ctx context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	plan, err := extract.Compile(x.Paths)
	if err != nil {
		return engine.Stream{}, err
	}
	ctx, cancel := context.WithCancel(ctx)
	file = content.Borrow(file, pass.Retain)
	text := extract.Text{ReaderAt: file, Origin: x.Origin}
	if x.Text != nil {
		text = x.Text(ctx, file, x.Origin)
	}
	if text.Passed == nil {
		text.Passed = file.Forget
	}
	for _, note := range x.notes {
		pass.Log.Add(x.Origin.Start, note)
	}
	var outline *extract.Outline
	if x.Chosen != "" {
		outline = &extract.Outline{}
	}
	run := plan.Start(pass.Log)
	rows := run.Documents(ctx, text, outline).AfterFinish(run.Finish).AfterClose(cancel)
	if outline != nil {
		rows = rows.AfterFinish(func() error { return x.reportOutside(outline, pass.Log) })
	}
	return pass.Bound(rows), nil
}

// reportOutside tells of what the whole text holds beside the chosen list.
func (x Extraction) reportOutside(outline *extract.Outline, log *engine.Log) error {
	if lists := outline.Candidates(); len(lists) > 0 && !slices.Equal(lists, []string{x.Chosen}) {
		return sources.ChooseRecords(x.Origin.Name, lists)
	}
	if others := outline.Others(); len(others) > 0 {
		log.Add(x.Origin.Start, diag.Notef("the rows are %s, which leaves out %s", x.Chosen, diag.List(others)).
			Hintf("fields can take those too"))
	}
	return nil
}
