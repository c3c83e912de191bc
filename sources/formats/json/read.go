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
	lines bool
}

// Insists implements formats.Insistent.
func (r *Reader) Insists() (string, bool) { return "fields and rows", r.Given() }

// Open implements formats.Reader. Unless the recipe gives paths, it looks for the document's one list of records.
func (r *Reader) Open(ctx context.Context, file content.Content, origin engine.Origin) (*formats.Table, error) {
	table := &formats.Table{Marks: rel.PointMark}
	paths := r.JSON
	var chosen string
	if !r.Given() {
		var err error
		chosen, err = r.findRecords(ctx, textOf(file, origin))
		if err != nil {
			return nil, err
		}
		paths.Rows = spec.JSONPath(cmp.Or(chosen, "$"))
		table.Detect(sources.RecordsField, string(paths.Rows))
	}
	table.Nested = &formats.Nested{Paths: paths, Text: textOf, Rows: func(origin engine.Origin, paths rel.Paths) formats.Rows {
		return Extraction{Origin: origin, Paths: paths, chosen: chosen}.Rows
	}}
	return table, nil
}

func textOf(file content.Content, origin engine.Origin) extract.Text {
	return extract.Text{ReaderAt: file, Origin: origin}
}

// findRecords returns the path to a document's one list of records, or nothing if each JSON value in it is a record.
func (r *Reader) findRecords(ctx context.Context, text extract.Text) (string, error) {
	if r.lines {
		return "", nil
	}
	outline, lines, err := extract.Survey(ctx, text)
	if err != nil || lines {
		return "", err
	}
	lists := outline.Lists()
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
	// chosen is the list that was taken for the records because the start of the text shows no other.
	chosen string
}

// Rows is a formats.Rows.
func (x Extraction) Rows(ctx context.Context, file content.Content, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	plan, err := extract.Compile(x.Paths)
	if err != nil {
		return engine.Stream{}, err
	}
	text := textOf(file, x.Origin)
	if !pass.Retain {
		text.Passed = file.Forget
	}
	var outline *extract.Outline
	if x.chosen != "" {
		outline = &extract.Outline{}
	}
	run := plan.Start(pass.Log)
	rows := run.Documents(ctx, text, outline).AfterFinish(run.Finish)
	if outline != nil {
		rows = rows.AfterFinish(func() error { return x.reportOutside(outline, pass.Log) })
	}
	return pass.Bound(rows), nil
}

// reportOutside tells of what the whole text holds beside the chosen list.
func (x Extraction) reportOutside(outline *extract.Outline, log *engine.Log) error {
	if lists := outline.Lists(); len(lists) > 0 && !slices.Equal(lists, []string{x.chosen}) {
		return sources.ChooseRecords(x.Origin.Name, lists)
	}
	if others := outline.Others(); len(others) > 0 {
		log.Add(x.Origin.Start, diag.Notef("the rows are %s, which leaves out %s", x.chosen, diag.List(others)).
			Hintf("fields can take those too"))
	}
	return nil
}
