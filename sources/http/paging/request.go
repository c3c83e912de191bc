package paging

import (
	"cmp"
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
func (p *Pager) advance(page *Page, count int) (more bool, err error) {
	next, err := p.pointer(page, count)
	if err != nil || next.Text == "" || next.Text == "false" || p.empties == maxEmptyPages {
		return false, err
	}
	before := p.request
	switch p.fields.Style {
	case byOffset:
		return count > 0, p.set(p.fields.Param, number(p.start+p.received))
	case byPage:
		return count > 0, p.set(p.fields.Param, number(p.start+p.asked))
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
func (p *Pager) pointer(page *Page, count int) (extract.Value, error) {
	if p.fields.Next == "" && p.fields.Style == byLink {
		link := page.NextLink()
		if link == "" && p.first == nil && page.Header.Get("Link") == "" {
			return extract.Value{}, p.checkOnlyPage(page, "there is no Link header")
		}
		return extract.Value{Text: link}, nil
	}
	if p.fields.Next == "" {
		return extract.Value{Text: "true"}, nil
	}
	next, err := page.Value(string(p.fields.Next))
	if err == nil && !next.Found && p.first == nil && count > 0 {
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
	p.lack = lack
	return nil
}
