package paging

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/web"
)

// The places of a parameter.
const (
	inQuery = "query"
	inBody  = "body"
)

func number(n int) extract.Value { return extract.Value{Text: strconv.Itoa(n), Form: engine.Literal} }

// placeOf returns where a parameter goes: as the recipe says, or where the request has it already.
func (p *Pager) placeOf(param string) string {
	body := p.request.Body
	_, queryHas := web.QueryValue(p.request.URL.RawQuery, param)
	if !queryHas && (body.IsJSON() || body.IsForm()) {
		return cmp.Or(p.fields.In, inBody)
	}
	return cmp.Or(p.fields.In, inQuery)
}

// get returns a parameter of the next request.
func (p *Pager) get(param string) (string, bool) {
	if p.placeOf(param) == inQuery {
		return web.QueryValue(p.request.URL.RawQuery, param)
	}
	if p.request.Body.IsForm() {
		return web.QueryValue(p.request.Body.Text, param)
	}
	value := gjson.Get(p.request.Body.Text, param)
	return value.String(), value.Type != gjson.Null
}

// set gives the next request a parameter. In JSON, a.b names a nested member, and a cursor keeps its type.
func (p *Pager) set(param string, value extract.Value) (err error) {
	body := &p.request.Body
	switch {
	case p.placeOf(param) == inQuery:
		p.request.URL = new(*p.request.URL)
		p.request.URL.RawQuery = web.WithQueryValue(p.request.URL.RawQuery, param, value.Text)
	case body.IsForm():
		body.Text = web.WithQueryValue(body.Text, param, value.Text)
	default:
		if value.Form == engine.Quoted {
			value.Text = web.QuoteJSON(value.Text)
		}
		body.Text, err = sjson.SetRaw(body.Text, param, value.Text)
		if err != nil {
			return diag.About(param, "the body has no place for %s: %w", param, err)
		}
	}
	return nil
}

// advance makes the request that follows a page of count records, and reports whether there is one.
func (p *Pager) advance(ctx context.Context, page *Page, count int) (bool, error) {
	signs, err := signsOf(page)
	if err != nil {
		return false, err
	}
	path := cmp.Or(string(p.fields.More), signs.flagBeside(string(p.fields.Next)))
	var flag extract.Value
	if path != "" {
		flag, err = page.Value(path)
		p.ended = flag.Found && !isSet(flag)
		if err != nil || p.ended {
			return false, err
		}
	}
	p.promised = flag.Found
	// A total may be a lower bound, or count pages, or only its own page's records. So reaching it ends nothing by itself.
	reached, _ := p.progress()
	numbered := p.fields.Next == "" && p.fields.Style != byLink
	if numbered && count == 0 && path == "" && signs.more {
		return false, diag.Errorf("the page is empty, but says that more follow: %s", p.client.Excerpt(page.Compact())).
			Hintf("name that flag as paging's more, or the list of records to end here")
	}
	p.checking = reached == p.total && numbered && !p.promised && !signs.leadsOn() && !signs.totalIsBound && page.NextLink() == ""
	p.request.Final = 0
	if p.checking {
		p.request.Final = outOfRangeFault
	}
	next, err := p.pointer(page, count, reached == p.total)
	if err != nil {
		return false, err
	}
	p.mayEnd = reached == p.total || p.fields.Style == byCursor && isEndCursor(next.Text)
	more, err := p.follow(ctx, page, count, next)
	if err == nil && !more && p.promised {
		return false, diag.Errorf("%s says that more records follow, but the page leads to none: %s", path, p.client.Excerpt(page.Compact()))
	}
	return more, err
}

// isEndCursor reports whether a cursor is one with which services mark their last page. It may also be a real id.
func isEndCursor(cursor string) bool { return cursor == "0" || cursor == "-1" }

// checkNotRestarted finds a service that answers its end cursor by starting over, even if its records have changed since.
func (p *Pager) checkNotRestarted(page *Page, count int) error {
	if sent, _ := p.get(p.fields.Param); p.fields.Style != byCursor || p.first == nil || count == 0 || !isEndCursor(sent) {
		return nil
	}
	now, err := page.Value(string(p.fields.Next))
	first, firstErr := p.first.Value(string(p.fields.Next))
	if err := cmp.Or(err, firstErr); err != nil || now != first {
		return err
	}
	return diag.Errorf("%w of page 1", errRepeated)
}

// follow makes the request that a page's pointer leads to, and reports whether there is one.
func (p *Pager) follow(ctx context.Context, page *Page, count int, next extract.Value) (more bool, err error) {
	if next.Text == "" || next.Text == "false" {
		return false, nil
	}
	before := p.request
	switch p.fields.Style {
	case byOffset:
		// With a step, a page may be empty because all its records are hidden.
		hidden := p.fields.Step > 0 && (p.promised || p.start+p.offset+p.fields.Step < p.total)
		return count > 0 || hidden, p.moveOffset(ctx, page, count)
	case byPage:
		return count > 0 || p.promised, p.set(p.fields.Param, number(p.start+p.asked))
	case byCursor:
		err = p.set(p.fields.Param, next)
	case byLink:
		p.request.URL, err = page.URL.Parse(next.Text)
		if err != nil {
			return false, errors.New("the link to the next page is not a URL")
		}
	}
	// A feed's last page is empty and leads to itself.
	return count > 0 || p.request.URL.String() != before.URL.String() || p.request.Body != before.Body, err
}

// pointer returns what a page says of the next one. It has no text if the page is the last.
// atTotal says that all stated records have come, so that a first page with no pointer raises no doubt.
func (p *Pager) pointer(page *Page, count int, atTotal bool) (extract.Value, error) {
	if p.fields.Next == "" && p.fields.Style == byLink {
		link := page.NextLink()
		if link == "" && p.first == nil && !atTotal && page.Header.Get("Link") == "" {
			return extract.Value{}, p.checkOnlyPage(page, "there is no Link header")
		}
		return extract.Value{Text: link}, nil
	}
	if p.fields.Next == "" {
		return extract.Value{Text: "true"}, nil
	}
	next, err := page.Value(string(p.fields.Next))
	if err == nil && !next.Found && p.first == nil && !atTotal && count > 0 {
		err = p.checkOnlyPage(page, fmt.Sprintf("there is nothing at %s", p.fields.Next))
	}
	return next, err
}

// checkOnlyPage deals with a first page that points to no next one.
// It may be the only one, or the recipe may look in the wrong place.
func (p *Pager) checkOnlyPage(page *Page, lack string) error {
	signs, err := signsOf(page)
	if err != nil {
		return err
	}
	if way := cmp.Or(signs.link, signs.cursor); way != "" {
		return diag.Usagef("%s, but %s leads on", lack, way).Hintf("name that as paging's next")
	}
	if page.NextLink() != "" {
		return diag.Usagef("%s, but the Link header leads on", lack).Hintf("use paging: {style: link}")
	}
	if signs.leadsOn() {
		return diag.Usagef("%s, but the page says that more follow", lack).Hintf("name the way to them as paging's next")
	}
	p.lack = lack
	return nil
}
