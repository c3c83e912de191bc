package http

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/file"
	"decant/sources/formats"
	"decant/sources/formats/json"
	"decant/sources/http/paging"
)

// download fetches the answer into body, and makes input read it as a file.
func (s *urlSource) download(ctx context.Context, env sources.Env, service *service, body *download, input *sources.Input) error {
	answer, err := service.client.Do(ctx, service.request, body)
	if err == nil {
		err = body.checkUnpacked(ctx, service.request.Limit)
	}
	if errors.Is(err, web.ErrTooLarge) {
		return diag.Place{Name: service.name}.Errorf("%w", err).Hintf("max_size raises it")
	}
	if err != nil {
		return diag.Place{Name: service.name}.Errorf("%w", err)
	}
	plain, err := content.Decompress(ctx, content.Held(body), service.name)
	if err != nil {
		return err
	}
	defer func() { _ = plain.Close() }() // it was only read
	mediaType, encoding := answer.MediaType(), s.Encoding
	if encoding == "" {
		encoding = answer.Charset(content.Reader(content.Borrow(plain, true)))
	}
	if err := s.checkOK(content.Borrow(plain, true), encoding, answer, service); err != nil {
		return diag.Place{Name: service.name}.Errorf("%w", err)
	}
	start, err := content.Start(body, 512)
	if err != nil {
		return err
	}
	if mediaType == "text/html" && s.Format == "" {
		named := file.FormatOf("", answer.URL.Path)
		if !bytes.HasPrefix(bytes.TrimSpace(bytes.TrimPrefix(start, []byte(content.BOM))), []byte("<")) {
			mediaType = "" // many servers give this type to anything
		} else if named != nil && !slices.Contains(named.MediaTypes, mediaType) {
			return diag.Place{Name: service.name}.Errorf("the answer is a web page and not data").Hintf("it may be asking you to sign in")
		}
	}
	asFile := file.Source{
		File: spec.File(answer.URL.Path), Format: cmp.Or(s.Format, file.FormatOfMediaType(mediaType)),
		Encoding: encoding, Readers: s.Readers, Member: s.Member, Typing: s.Typing,
	}
	page, err := asPage(body, answer)
	if err != nil {
		return err
	}
	if err := s.checkNoFailure(page, file.FormatOf(string(asFile.Format), answer.URL.Path), service); err != nil {
		return diag.Place{Name: service.name}.Errorf("%w", err)
	}
	if err := asFile.Read(ctx, env, body, env.Origins.Named(service.name), input); err != nil {
		return err
	}
	warnOfPages(input, page, answer, s.OK != "")
	return nil
}

// asPage returns an answer as a page, or nil unless it is one small JSON document.
func asPage(body *download, answer web.Answer) (*paging.Page, error) {
	const lookedAt = 4 << 20
	text, err := content.Start(body, int(min(body.size, lookedAt)))
	document, notJSON := extract.ParseDocument(text)
	if err != nil || notJSON != nil {
		return nil, err
	}
	return &paging.Page{Document: document, Answer: answer}, nil
}

// checkNoFailure keeps an error's body from being read as no rows, or as a record, where the source has no ok.
// The format is nil unless it is known before the answer is read.
func (s *urlSource) checkNoFailure(page *paging.Page, format *formats.Format, service *service) error {
	if page == nil || s.OK != "" {
		return nil
	}
	paths := s.jsonPaths()
	if paths.Rows == "" && len(paths.Fields) == 0 {
		if format != nil && format.Name != json.Format.Name { // the only line of a log may well tell of an error
			return nil
		}
		return paging.CheckRecord(page, service.client)
	}
	plan, malformed := extract.Compile(paths) // the reader reports that, with its place
	if malformed != nil || plan.List() == "" {
		return nil
	}
	wantsArray := slices.ContainsFunc(append(paths.Fields, paths.Rows), func(path string) bool { return strings.HasPrefix(path, plan.List()+"[") })
	return paging.CheckLone(page, plan.List(), wantsArray, service.client)
}

// checkOK fails unless the answer meets the source's ok, if it has one.
func (s *urlSource) checkOK(body content.Content, encoding string, answer web.Answer, service *service) error {
	if s.OK == "" {
		return nil
	}
	raw, err := io.ReadAll(io.LimitReader(content.Reader(body), paging.MaxPageBytes+1))
	if err != nil {
		return err
	}
	if len(raw) > paging.MaxPageBytes {
		return diag.Errorf("ok cannot be checked: %w", web.TooLarge(paging.MaxPageBytes))
	}
	text, err := answer.Decode(raw, encoding)
	if err != nil {
		return err
	}
	document, err := extract.ParseDocument(text)
	if err != nil {
		return diag.Errorf("ok needs an answer that is one JSON document, and this is not: %s", service.client.Excerpt(text))
	}
	return paging.Condition(s.OK).Check(&paging.Page{Document: document, Answer: answer}, service.client)
}

// download is a body in a temporary file: first a web.Sink, and then a content.Content.
type download struct {
	*os.File
	size int64
}

func (d *download) Reset() { d.size = 0 }

func (d *download) Write(p []byte) (int, error) {
	size, err := d.WriteAt(p, d.size)
	d.size += int64(size)
	return size, err
}

func (d *download) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(d.File, 0, d.size).ReadAt(p, offset)
}

func (*download) Forget(int64) {}

// checkUnpacked refuses a compressed file or an archive that unpacks to more than a limit.
func (d *download) checkUnpacked(ctx context.Context, limit int64) error {
	stored := content.Held(d)
	plain, err := content.Decompress(ctx, stored, "the answer")
	if err != nil {
		return err
	}
	defer func() { _ = plain.Close() }() // it was only read
	var size int64
	if plain != stored {
		size, err = io.Copy(io.Discard, io.LimitReader(content.Reader(plain), limit+1))
		if err != nil {
			return err
		}
	} else if archive, notZip := zip.NewReader(d, d.size); notZip == nil {
		for _, member := range archive.File { // reading a member fails if it is larger than it states
			size += int64(min(member.UncompressedSize64, uint64(limit)+1))
			if size > limit {
				break
			}
		}
	}
	if size > limit {
		return web.TooLarge(limit)
	}
	return nil
}

// warnOfPages adds a warning to an input without paging if its answer points to a next page or states a failure,
// since rows are then missing. With metOK, the recipe has said that the answer is no failure.
func warnOfPages(input *sources.Input, page *paging.Page, answer web.Answer, metOK bool) {
	var warning diag.Note
	switch {
	case answer.NextLink() != "" || page != nil && paging.LeadsOn(page):
		warning = diag.Warnf("%s: the answer leads to a next page, which is not read", input.Name).Hintf("give the source paging")
	case page != nil && !metOK && paging.StatesFailure(page):
		warning = diag.Warnf("%s: the answer tells of a failure, so rows may be missing", input.Name).Hintf("say in ok what a good answer has")
	default:
		return
	}
	plan := input.Plan
	input.Plan = func(ctx context.Context, sampler infer.Sampler) (rel.Node, error) {
		node, err := plan(ctx, sampler)
		if err == nil {
			warnWhenRead(node, warning)
		}
		return node, err
	}
}

// warnWhenRead adds a warning to the scan at the leaf of a plan that has just been made.
func warnWhenRead(node rel.Node, warning diag.Note) {
	if scan, ok := node.(*engine.Scan); ok {
		scan.Notes = slices.Insert(scan.Notes, 0, warning)
	} else {
		warnWhenRead(node.Inputs()[0], warning)
	}
}
