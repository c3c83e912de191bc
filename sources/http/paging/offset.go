package paging

import (
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"decant/engine/diag"
)

// moveOffset asks for the records after a page of count. A page of another size than was asked for leaves open where those
// start: the service may have a size of its own, or may have hidden some records or added others, which offsets do not count.
func (p *Pager) moveOffset(ctx context.Context, page *Page, count int) error {
	step, size := p.fields.Step, p.sizeAsked()
	if step == 0 {
		step = count
	}
	p.short = nil
	if p.fields.Step == 0 && size > 0 && count > 0 && count != size && !p.sizeless {
		doubt := diag.Errorf("page %s has %s where %s were asked for", diag.Number(p.asked), diag.Count(count, "record"), diag.Number(size)).
			Hintf("if the offset has to move by %d all the same, give paging step: %[1]d", size)
		if count < size {
			p.short = doubt
		} else {
			counted, err := p.countsSurplus(ctx, page, size)
			if err != nil {
				return err
			}
			if !counted {
				return doubt
			}
			p.sizeless = true
		}
	}
	p.offset += step
	return p.set(p.fields.Param, number(p.start+p.offset))
}

// countsSurplus reports whether offsets count a page's records beyond size: the first of them then starts the page at that offset.
func (p *Pager) countsSurplus(ctx context.Context, page *Page, size int) (bool, error) {
	trial := *p
	if err := trial.set(p.fields.Param, number(p.start+p.offset+size)); err != nil {
		return false, err
	}
	next, err := p.peek(ctx, trial.request)
	own := p.look(page)
	// A service that ignores the offset too has given all its records, or the next page will show that it has not.
	return next == own || gjson.Get(next.records, "0").Raw == gjson.Get(own.records, strconv.Itoa(size)).Raw, err
}

// sizeAsked returns the number of records that a request asks for, or 0.
func (p *Pager) sizeAsked() int {
	if p.fields.SizeParam != "" {
		return p.fields.Size
	}
	asked := paramsOf(p.request)
	for _, name := range slices.Sorted(maps.Keys(asked)) {
		if size, err := strconv.Atoi(asked.Get(name)); err == nil && name != p.fields.Param && sizeName.MatchString(plainName(name)) {
			return size
		}
	}
	return 0
}
