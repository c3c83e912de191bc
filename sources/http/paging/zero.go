package paging

import (
	"context"
	"crypto/sha256"
	"maps"
	"time"

	"decant/engine/web"
)

// countsFromZero reports whether a service has records on a page 0, which starting at page 1 would miss.
// Most that count from 1 refuse page 0, or answer it with page 1. Some answer it with
// their last page, so it has to be the same as the page that a request with no number gets.
func (p *Pager) countsFromZero(ctx context.Context, unnumbered web.Request) bool {
	trial := *p
	trial.request = unnumbered
	if trial.set(p.fields.Param, number(0)) != nil {
		return false
	}
	zero := trial.peek(ctx)
	if len(zero) == 0 || maps.EqualFunc(zero, p.seen, anyPage) {
		return false
	}
	trial.request = unnumbered
	usual := trial.peek(ctx)
	return len(usual) == 0 || maps.EqualFunc(zero, usual, anyPage)
}

// anyPage makes maps.EqualFunc compare only the keys, which are digests of records, and not the pages' numbers.
func anyPage(_, _ int) bool { return true }

// peek returns the digest of the records that the next request gets, if it gets any.
func (p *Pager) peek(ctx context.Context) map[[sha256.Size]byte]int {
	const patience = 5 * time.Second // page 0 may be a server error, which is not worth every retry
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	p.seen = map[[sha256.Size]byte]int{}
	if page, err := Fetch(ctx, p.client, p.request); err == nil {
		_, _ = p.count(page) // an error's body has no records
	}
	return p.seen
}
