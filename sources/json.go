package sources

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/content"
)

// ChoiceOfRecords is the error for JSON that has several lists of objects, when the recipe names none.
type ChoiceOfRecords struct {
	Name  string
	Lists []string
}

func (e *ChoiceOfRecords) Error() string {
	return e.Name + " has several lists of records: " + diag.List(e.Lists) + "; name one as the source's rows, or with --rows"
}

// readJSON makes an input read documents that are all JSON. The first one settles where the records are.
func (s *fileSource) readJSON(ctx context.Context, documents []document, input *Input) error {
	if other := slices.IndexFunc(documents, func(d document) bool { return !d.isJSON() }); other >= 0 {
		return mixedFormats(documents[other])
	}
	input.pinCommon(documents)
	input.JSON = firstText(ctx, documents[0], input)
	paths, chosen := s.JSON, ""
	if paths.Fields == nil && paths.Rows == "" {
		var err error
		if chosen, err = findRecords(ctx, documents[0]); err != nil {
			return err
		}
		paths.Rows = spec.JSONPath(cmp.Or(chosen, "$"))
		input.pin("rows", string(paths.Rows))
	}
	partsOf := func(x infer.Extraction) []part {
		parts, columns := make([]part, len(documents)), rel.Untyped(x.Names)
		for i, d := range documents {
			parts[i] = part{d, columns, func(ctx context.Context, c content.Content, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
				return (&jsonSource{name: d.name, text: c, paths: x.Paths, chosen: chosen}).Rows(ctx, pass, uses)
			}}
		}
		return parts
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		found, err := paths.Plan(sampler, true, func(x infer.Extraction) rel.Node {
			records, _ := new(fileSource).scanOf(input.Name, partsOf(x)) // one column is never too many
			return &records
		})
		if err != nil {
			return nil, err
		}
		scan, err := s.scanOf(input.Name, partsOf(found))
		if err != nil {
			return nil, err
		}
		scan.Provisional, scan.Keyless = found.Provisional, len(found.Names) == 0
		return s.Typing.Plan(sampler, scan, cells.PointMark)
	}
	return nil
}

// firstText returns an Input.JSON. The text is opened once it is asked for, under the input's ctx, and closes with the input.
func firstText(ctx context.Context, d document, input *Input) func(context.Context) (extract.Text, error) {
	inUse, cancel := context.WithCancel(context.Background())
	closeInput := input.Close
	input.Close = func() {
		cancel()
		closeInput()
	}
	open := sync.OnceValues(func() (extract.Text, error) {
		text, err := d.open(ctx, true)
		if err == nil {
			context.AfterFunc(inUse, func() { _ = text.Close() }) // it was only read
		}
		return extract.Text{ReaderAt: text, Name: d.name}, err
	})
	return func(context.Context) (extract.Text, error) { return open() }
}

// findRecords returns the path to a document's one list of records, or nothing if each JSON value in it is a record.
func findRecords(ctx context.Context, d document) (string, error) {
	if d.format == "jsonl" {
		return "", nil
	}
	return peek(ctx, d, func(text content.Content) (string, error) {
		outline, lines, err := extract.Survey(ctx, extract.Text{ReaderAt: text, Name: d.name})
		if err != nil || lines {
			return "", err
		}
		lists := outline.Lists()
		if len(lists) > 1 {
			return "", diag.Usagef("%w", &ChoiceOfRecords{d.name, lists})
		}
		return cmp.Or(lists...), nil
	})
}

type jsonSource struct {
	name  string
	text  content.Content
	paths rel.Paths
	// chosen is the list that was taken for the records because the start of the text shows no other.
	chosen string
}

func (s *jsonSource) Rows(ctx context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	plan, err := extract.Compile(s.paths)
	if err != nil {
		return engine.Stream{}, err
	}
	text := extract.Text{ReaderAt: s.text, Name: s.name}
	if !pass.Retain {
		text.Passed = s.text.Forget
	}
	var outline *extract.Outline
	if s.chosen != "" {
		outline = &extract.Outline{}
	}
	run := plan.Start(pass.Log)
	rows := run.Documents(ctx, text, outline).AfterFinish(run.Finish)
	if outline != nil {
		rows = rows.AfterFinish(func() error { return s.reportOutside(outline, pass.Log) })
	}
	if pass.Head {
		return engine.Head(rows, pass.Log), nil
	}
	return rows, nil
}

func (s *jsonSource) reportOutside(outline *extract.Outline, log *engine.Log) error {
	if lists := outline.Lists(); len(lists) > 0 && !slices.Equal(lists, []string{s.chosen}) {
		return diag.Usagef("%w", &ChoiceOfRecords{s.name, lists})
	} else if others := outline.Others(); len(others) > 0 {
		log.Notef(engine.Origin(s.name), "the rows are %s, which leaves out %s; fields can take those too", s.chosen, diag.List(others))
	}
	return nil
}
