package http

import (
	"bytes"
	"context"
	"errors"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats/json"
	"decant/sources/http/paging"
)

// openPages reads a service's pages as JSON Lines, so that a row's line is the number of its page.
func (s *urlSource) openPages(ctx context.Context, service *service, origin engine.Origin) (*sources.Input, error) {
	if s.Format != "" && string(s.Format) != json.Format.Name {
		return nil, diag.About(string(s.Format), "pages are read as json, not %s", s.Format)
	}
	paths := s.Readers.For(json.Format).(*json.Reader).JSON
	pager, err := paging.Open(ctx, service.client, service.request, *s.Paging, paging.Condition(s.OK), s.jsonPaths(), origin)
	if several, ok := errors.AsType[*paging.SeveralLists](err); ok && !paths.Given() {
		return nil, sources.ChooseRecords(service.name, several.Lists)
	}
	if err != nil {
		return nil, err
	}
	input := &sources.Input{Name: service.name}
	if !paths.Given() {
		paths.Rows = spec.JSONPath(pager.Records())
		if paths.Rows == "" {
			return nil, diag.Usagef("the first page of %s has no records to show where they stand", service.name).
				Hintf("name their list as the source's rows")
		}
		input.Detect(sources.RecordsField, string(paths.Rows))
	}
	ctx, cancel := context.WithCancel(ctx)
	source := pagedSource{origin: origin, pager: pager, onlyPage: pager.Done(), first: append(pager.First().Compact(), '\n')}
	source.all = content.Spool(ctx, io.NopCloser(&pageReader{ctx: ctx, pager: pager, rest: source.first}))
	input.JSON = func(context.Context) (extract.Text, error) {
		return extract.Text{ReaderAt: bytes.NewReader(source.first), Origin: origin}, nil
	}
	input.Close = func() {
		cancel()
		_ = source.all.Close() // it was only read
	}
	scan := func(x infer.Extraction) *engine.Scan {
		source := source
		source.paths = x.Paths
		scan := &engine.Scan{Source: &source, Columns: rel.Untyped(x.Names)}
		x.Mark(scan)
		return scan
	}
	input.Plan = func(_ context.Context, sampler infer.Sampler) (rel.Node, error) {
		found, err := paths.PlanSource(sampler, func(x infer.Extraction) rel.Node { return scan(x) })
		if err != nil {
			return nil, err
		}
		return s.Plan(sampler, *scan(found), rel.PointMark)
	}
	return input, nil
}

// jsonPaths returns the paths that the source follows in JSON.
func (s *urlSource) jsonPaths() rel.Paths {
	given := s.Readers.For(json.Format).(*json.Reader).JSON
	paths := rel.Paths{Rows: string(given.Rows)}
	for _, field := range given.Fields {
		paths.Fields = append(paths.Fields, string(field.Value))
	}
	return paths
}

// pagedSource reads only the first page in a pass with Head. All other passes share one download of all pages.
type pagedSource struct {
	origin   engine.Origin
	paths    rel.Paths
	pager    *paging.Pager
	first    []byte
	onlyPage bool
	all      content.Content
}

func (s *pagedSource) String() string { return s.origin.Name }

func (s *pagedSource) Rows(ctx context.Context, pass engine.Pass, uses []rel.Use) (engine.Stream, error) {
	pages := json.Extraction{Origin: s.origin, Paths: s.paths}
	if pass.Head && !s.onlyPage {
		pass.Log.MarkPartial()
		return pages.Rows(ctx, content.Held(bytes.NewReader(s.first)), pass, uses)
	}
	rows, err := pages.Rows(ctx, s.all, pass, uses)
	return rows.AfterFinish(func() error {
		s.pager.Tell(pass.Log)
		return nil
	}), err
}

// pageReader asks for each page when the one before has been read.
type pageReader struct {
	ctx   context.Context
	pager *paging.Pager
	rest  []byte
}

func (r *pageReader) Read(p []byte) (int, error) {
	if len(r.rest) == 0 {
		page, err := r.pager.Next(r.ctx)
		if err != nil {
			return 0, err
		}
		r.rest = append(page.Compact(), '\n')
	}
	size := copy(p, r.rest)
	r.rest = r.rest[size:]
	return size, nil
}
