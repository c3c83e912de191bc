package paging

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/web"
)

// countsFromZero reports whether a service has records on a page 0, which starting at page 1 would miss.
// Most that count from 1 refuse page 0, or answer it with page 1. Some answer it with their
// last page, so the request with no number decides. Only answers settle it: silence is an error.
func (p *Pager) countsFromZero(ctx context.Context, unnumbered web.Request) (bool, error) {
	trial := *p
	trial.request = unnumbered
	if err := trial.set(p.fields.Param, number(0)); err != nil {
		return false, err
	}
	one := p.look(p.answer)
	zero, err := p.peek(ctx, trial.request)
	if err != nil || zero.records == "" && !zero.failed || zero.startsLike(one) {
		return false, err
	}
	usual, err := p.peek(ctx, unnumbered)
	switch {
	case err != nil || usual.startsLike(one):
		return false, err
	case zero.failed && usual.records != "":
		return true, nil // Reading page 0 in earnest tries it again, or reports its failure.
	case zero.failed && !usual.failed && one.records == "":
		return false, nil
	case !zero.failed && (usual.records == "" || usual.startsLike(zero)):
		return true, nil
	}
	return false, diag.Errorf("the answers do not show whether the service counts its pages from 0 or from 1")
}

// glimpse is what a trial request got. With neither member set, the service has said that it has no such page.
type glimpse struct {
	records string // the JSON of the list, unless it is empty
	failed  bool   // the service failed, which tells nothing of the page
}

// startsLike reports whether one page's records begin with the other's, as pages of different sizes do.
func (g glimpse) startsLike(other glimpse) bool {
	if g.records == "" || other.records == "" {
		return false
	}
	a, b := g.records[:len(g.records)-1]+",", other.records[:len(other.records)-1]+","
	return strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}

// refusals are the statuses with which services answer a page number that they do not have.
var refusals = []int{
	http.StatusBadRequest, http.StatusNotFound, http.StatusGone, http.StatusRequestedRangeNotSatisfiable, http.StatusUnprocessableEntity,
}

// outOfRangeFault is the status of a service that trips over such a number, and does so every time.
const outOfRangeFault = http.StatusInternalServerError

func (p *Pager) peek(ctx context.Context, request web.Request) (glimpse, error) {
	request.Final = outOfRangeFault
	page, err := Fetch(ctx, p.client, request)
	switch status := web.StatusOf(err); {
	case err == nil:
		return p.look(page), nil
	case errors.Is(err, errNoContent) || slices.Contains(refusals, status):
		return glimpse{}, nil
	case status == request.Final || errors.Is(err, errNotJSON):
		return glimpse{failed: true}, nil
	}
	return glimpse{}, err
}

// look returns a page's records, and leaves the pager as it is.
func (p *Pager) look(page *Page) glimpse {
	trial := *p
	records, count, err := trial.records(page)
	if err != nil || count == 0 {
		return glimpse{failed: err != nil}
	}
	return glimpse{records: records}
}
