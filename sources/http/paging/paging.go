// Package paging reads the JSON pages of an HTTP service in turn. Whatever casts doubt on
// having read every record once is an error, so that a result is never short in silence.
package paging

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"net/http"
	"slices"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
)

// Fields says how a service cuts its records into pages.
type Fields struct {
	Style     string        `label:"Paging" spec:"required,short" choices:"offset|page|cursor|link" help:"How the next page is asked for"`
	Param     string        `label:"Page parameter" when:"style" help:"The parameter that carries the offset, page number or cursor; by default the style's name"`
	SizeParam string        `label:"Size parameter" when:"style" help:"The parameter that carries the page size"`
	Size      int           `label:"Page size" when:"style" help:"The records to ask for in a page"`
	Step      int           `label:"Offset moves by" when:"style" form:"more" help:"How far the offset moves for each page; by default the number of records received"`
	Next      spec.JSONPath `label:"Next page is at" when:"style" help:"The path to the next cursor or link, or to a flag that more pages follow; for link, by default the Link header"`
	More      spec.JSONPath `label:"More-pages flag at" when:"style" form:"more" help:"The path to a flag that more pages follow; by default one such as has_more, if it stands beside next"`
	Total     spec.JSONPath `label:"Total is at" when:"style" form:"more" help:"The path to the number of records in all pages"`
	Start     *int          `label:"First page" when:"style" form:"more" help:"The first offset or page number; by default the one in the request, or else offset 0, and page 0 if the service has one"`
	In        string        `label:"Parameters go in" choices:"query|body" when:"style" form:"more" help:"Where the parameters go; by default a JSON body if there is one, or else the query"`
	MaxPages  int           `label:"Most pages" default:"10000" when:"style" form:"more" help:"More pages than this are an error"`
}

// The styles.
const (
	byOffset = "offset"
	byPage   = "page"
	byCursor = "cursor"
	byLink   = "link"
)

const (
	// MaxPageBytes bounds a page, which is held in memory.
	MaxPageBytes = 64_000_000
	// maxEmptyPages bounds a run of empty pages that each lead on, as those of a filtered scan do, unless a flag promises more.
	maxEmptyPages = 10
)

// Pager reads a service's pages.
type Pager struct {
	fields  Fields
	ok      Condition
	client  *web.Client
	origin  engine.Origin
	request web.Request // for the next page

	// unnumbered is the first request without its page number, if nothing says which that is.
	unnumbered *web.Request
	answer     *Page // what the last request got, if that was a page

	first    *Page
	list     string // the path to a page's records
	start    int    // the first offset or page number
	asked    int    // the pages so far
	received int    // the records so far
	offset   int    // how far the offset has moved
	latest   int    // the records of the last page that had any
	longest  int    // the most records in a page
	total    int    // the greatest that was stated, or -1
	empties  int    // the empty pages in a row
	seen     map[[sha256.Size]byte]int
	repeats  repeats
	// grown and short are reasons why records may come twice: the total has grown, or the last page had fewer than were asked for.
	grown, short *diag.Error
	sizeless     bool // the service has shown that it ignores the size that is asked for
	done         bool
	ended        bool   // the last page's flag says that none follow
	promised     bool   // the last page's flag says that more follow
	mayEnd       bool   // the last page leads on, though its total or its cursor of 0 says that it is the last
	checking     bool   // nothing leads on, and the next page is asked for only to check the total
	lack         string // what the first page lacks to lead on, if it is taken for the only one for that reason
}

// Page is one answer.
type Page struct {
	*extract.Document
	web.Answer
}

var (
	errNoContent = errors.New("the service answered 204 No Content")
	errNotJSON   = errors.New("a page is one JSON document, and this is not")
)

// Fetch asks for one page.
func Fetch(ctx context.Context, client *web.Client, request web.Request) (*Page, error) {
	request.Limit, request.Paged = min(request.Limit, MaxPageBytes), true
	text, answer, err := client.Bytes(ctx, request)
	if err != nil {
		return nil, err
	}
	if answer.Status == http.StatusNoContent {
		return nil, errNoContent
	}
	document, err := extract.ParseDocument(text)
	if err != nil {
		failure := diag.Errorf("%w (%w): %s", errNotJSON, err, cmp.Or(client.Excerpt(text), "it is empty"))
		if errors.Is(err, diag.ErrNotUTF8) {
			return nil, failure.Hintf("name its encoding with --encoding")
		}
		return nil, failure
	}
	return &Page{document, answer}, nil
}

// Open reads the first page. paths are those that will be followed in each; they may be empty.
func Open(
	ctx context.Context, client *web.Client, request web.Request, fields Fields, ok Condition, paths rel.Paths, origin engine.Origin,
) (*Pager, error) {
	p := &Pager{fields: fields, ok: ok, client: client, origin: origin, request: request, total: -1, seen: map[[sha256.Size]byte]int{}}
	plan, err := extract.Compile(paths)
	if err != nil {
		return nil, err
	}
	if err := p.prepare(); err != nil {
		return nil, err
	}
	p.list = plan.List()
	p.first, err = p.Next(ctx)
	// A service that could not be reached for page 1 is not asked for page 0.
	if p.unnumbered == nil || p.answer == nil {
		return p, err
	}
	fromZero, doubt := p.countsFromZero(ctx, *p.unnumbered)
	if fromZero {
		fields.Start = new(0)
		return Open(ctx, client, request, fields, ok, paths, origin)
	}
	if err == nil && doubt != nil {
		err = diag.Errorf("%s, looking for a page 0: %w", origin.Name, doubt).Hintf("give paging start: 0 or start: 1")
	}
	return p, err
}

// prepare checks the fields and makes the first request.
func (p *Pager) prepare() (err error) {
	f := &p.fields
	f.Param = cmp.Or(f.Param, f.Style)
	switch {
	case f.Style == byCursor && f.Next == "":
		return diag.Usagef("paging by cursor needs next, the path to the next cursor in a page")
	case f.Size < 0 || f.Step < 0 || f.MaxPages < 1:
		return diag.Usagef("size, step and max_pages are at least 1")
	case f.Step > 0 && f.Style != byOffset:
		return diag.Usagef("step goes with paging by offset")
	case f.SizeParam != "" && f.Size == 0:
		return diag.About(f.SizeParam, "size_param needs a size")
	case f.In == inBody && !p.request.Body.IsJSON() && !p.request.Body.IsForm():
		return diag.Usagef("paging in the body needs a body that is JSON or a form")
	}
	for _, path := range []spec.JSONPath{f.Next, f.More, f.Total} {
		if _, err := extract.Compile(rel.Paths{Fields: []string{cmp.Or(string(path), "$")}}); err != nil {
			return err
		}
	}
	if f.SizeParam != "" {
		if err := p.set(f.SizeParam, number(f.Size)); err != nil {
			return err
		}
	}
	if f.Style == byCursor || f.Style == byLink {
		return nil
	}
	written, given := p.get(f.Param)
	switch {
	case f.Start != nil:
		p.start = *f.Start
	case given:
		p.start, err = strconv.Atoi(written)
		if err != nil {
			return diag.Usagef("the request's %s is not a whole number, so paging cannot start from it", f.Param)
		}
	case f.Style == byPage:
		p.start = 1
		p.unnumbered = new(p.request)
	}
	return p.set(f.Param, number(p.start))
}

// First returns the page that Open read.
func (p *Pager) First() *Page { return p.first }

// Done reports whether the last page has been read.
func (p *Pager) Done() bool { return p.done }

// Tell logs a note if there may be more pages than were read.
func (p *Pager) Tell(log *engine.Log) {
	if p.lack != "" {
		log.Add(p.origin.Start, diag.Notef("%s, so the first page is taken for the only one", p.lack))
	}
}

// Next returns the next page, or io.EOF.
func (p *Pager) Next(ctx context.Context) (*Page, error) {
	if p.done {
		return nil, io.EOF
	}
	p.asked++
	page, err := Fetch(ctx, p.client, p.request)
	p.answer = page
	if err == nil {
		err = p.take(ctx, page)
	}
	if p.isBeyondLast(page, err) {
		p.done = true
		return nil, io.EOF
	}
	if errors.Is(err, io.EOF) {
		// A dropped connection wraps io.EOF, which a caller would take for the end of the pages. Keep all but the cause.
		parts := diag.From(err)
		err = &diag.Error{Place: parts.Place, Reason: parts.Reason, Hint: parts.Hint}
	}
	if err != nil {
		return nil, diag.Errorf("%s, page %s: %w", p.origin.Name, diag.Number(p.asked), err)
	}
	return page, nil
}

// isBeyondLast reports whether an error only shows that the page before was the last.
func (p *Pager) isBeyondLast(page *Page, err error) bool {
	reached, _ := p.progress()
	switch {
	case p.first == nil || p.promised || reached < p.total:
		return false
	case p.checking && p.refusesBeyondTotal(page, err):
		return true
	case errors.Is(err, errNoList):
		return p.mayEnd && p.checkEmpty(page) == nil
	}
	return errors.Is(err, errNoContent) || p.mayEnd && errors.Is(err, errRepeated)
}

// refusesBeyondTotal reports whether an error is a service's way to say that it has no page beyond its total.
// A total that one page has reached may count that page alone, so a failure that could pass does not confirm it.
func (p *Pager) refusesBeyondTotal(page *Page, err error) bool {
	status := web.StatusOf(err)
	switch {
	case slices.Contains(refusals, status):
		return true
	case err == nil || p.asked <= 2:
		return false
	case page == nil:
		return status == outOfRangeFault || errors.Is(err, errNotJSON)
	}
	records, _ := page.Value(p.list) // the first page has shown the path to be well formed
	count, _ := records.Len()
	return count == 0
}

// take counts a page's records, and works out what follows it.
func (p *Pager) take(ctx context.Context, page *Page) error {
	count, err := p.count(page)
	if err != nil {
		return err
	}
	if err := cmp.Or(p.checkNotRestarted(page, count), p.readTotal(page, count)); err != nil {
		return err
	}
	p.received += count
	p.empties++
	if count > 0 {
		p.empties, p.latest, p.longest = 0, count, max(p.longest, count)
		if p.asked > p.fields.MaxPages {
			return p.tooMany()
		}
	}
	if err := p.checkRepeats(count); err != nil {
		return err
	}
	more, err := p.advance(ctx, page, count)
	p.done = !more
	if err != nil {
		return err
	}
	if _, end := page.Reach(); p.done && count > 0 && !end {
		return web.ErrPartial
	}
	if reached, noun := p.progress(); p.done && reached < p.total && p.startsAtFirst() {
		return diag.Errorf("the pages end after %s, and the service states %s at %s",
			diag.Count(reached, noun), diag.Number(p.total), p.fields.Total)
	}
	if err := p.checkNull(page); err != nil {
		return err
	}
	if more && p.empties >= maxEmptyPages && !p.promised {
		return diag.Errorf("%d pages in a row are empty, and still lead on", p.empties).Hintf("name the flag that ends them as paging's more")
	}
	if more && p.asked > p.fields.MaxPages { // one more is asked for, since it may be the empty one that ends them
		return p.tooMany()
	}
	return nil
}

func (p *Pager) tooMany() error {
	return diag.Errorf("the service has more pages than max_pages, which is %s", diag.Number(p.fields.MaxPages))
}
