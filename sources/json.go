package sources

import (
	"context"
	"slices"

	"decant/engine"
	"decant/engine/cells"
	"decant/engine/extract"
	"decant/engine/fault"
	"decant/engine/planning"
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
	return e.Name + " has several lists of records: " + fault.List(e.Lists) + "; name one as the source's rows, or with --rows"
}

// readJSON makes input read JSON text. With lines, each document is a record unless paths say otherwise.
func readJSON(ctx context.Context, text content.Content, input *Input, paths planning.JSON, typing Typing, lines bool) error {
	source := jsonSource{name: input.Name, text: text}
	if paths.Fields == nil && paths.Rows == "" {
		if paths.Rows = "$"; !lines {
			outline, lines, err := extract.Survey(ctx, extract.Text{ReaderAt: text, Name: input.Name})
			if err != nil {
				return err
			} else if lists := outline.Lists(); !lines && len(lists) > 1 {
				return fault.Usagef("%w", &ChoiceOfRecords{input.Name, lists})
			} else if !lines && len(lists) == 1 {
				paths.Rows, source.chosen = spec.JSONPath(lists[0]), lists[0]
			}
		}
		input.pin("rows", string(paths.Rows))
	}
	scan := func(x planning.Extraction) *rel.Scan {
		source := source
		source.paths = x.Paths
		return &rel.Scan{Source: &source, Columns: rel.Untyped(x.Names), Provisional: x.Provisional}
	}
	input.Plan = func(_ context.Context, sampler planning.Sampler) (rel.Node, error) {
		found, err := paths.Plan(sampler, true, func(x planning.Extraction) rel.Node { return scan(x) })
		if err != nil {
			return nil, err
		}
		return typing.Plan(sampler, *scan(found), cells.PointMark)
	}
	return nil
}

type jsonSource struct {
	name  string
	text  content.Content
	paths rel.Paths
	// chosen is the list that was taken for the records because the start of the text shows no other.
	chosen string
}

func (s *jsonSource) String() string { return s.name }

func (s *jsonSource) Rows(ctx context.Context, pass engine.Pass, _ []rel.Use) (engine.Stream, error) {
	plan, err := extract.Compile(s.paths)
	if err != nil {
		return engine.Stream{}, err
	}
	text := extract.Text{ReaderAt: s.text, Name: s.name}
	if !pass.Again {
		text.Passed = s.text.Forget
	}
	var outline *extract.Outline
	if s.chosen != "" {
		outline = &extract.Outline{}
	}
	run := plan.Start(pass.Log)
	rows := run.Documents(ctx, text, outline).Then(run.Finish)
	if outline != nil {
		rows = rows.Then(func() error { return s.reportOutside(outline, pass.Log) })
	}
	if pass.Head {
		return engine.Head(rows, pass.Log), nil
	}
	return rows, nil
}

func (s *jsonSource) reportOutside(outline *extract.Outline, log *engine.Log) error {
	if lists := outline.Lists(); !slices.Equal(lists, []string{s.chosen}) {
		return fault.Usagef("%w", &ChoiceOfRecords{s.name, lists})
	} else if others := outline.Others(); len(others) > 0 {
		log.Notef(engine.Origin(s.name), "the rows are %s, which leaves out %s; fields can take those too", s.chosen, fault.List(others))
	}
	return nil
}
