package paging

import (
	"hash/maphash"

	"github.com/tidwall/gjson"

	"decant/engine/diag"
)

// repeats finds a record that is on two pages. Equal records may be data, so that is a fault only where paging is in doubt.
type repeats struct {
	pages map[uint64]int // by a record's hash
	// earlier and later are the first two pages that share a record, or 0.
	earlier, later int
	// overlaps says that the latest page starts with a record of the one before.
	overlaps bool
	// usual says that one page has had equal records, so they tell nothing.
	usual bool
}

var seed = maphash.MakeSeed()

// add takes in the JSON of a page's list.
func (r *repeats) add(list string, page int) {
	if r.pages == nil {
		r.pages = map[uint64]int{}
	}
	first := true
	gjson.Parse(list).ForEach(func(key, record gjson.Result) bool {
		hash := maphash.String(seed, key.Str+record.Raw)
		before := r.pages[hash]
		if first {
			r.overlaps, first = before > 0 && before == page-1, false
		}
		if before == page {
			r.usual = true
		} else if before > 0 && r.later == 0 {
			r.earlier, r.later = before, page
		}
		r.pages[hash] = page
		return !r.usual
	})
}

// checkRepeats fails if a record has come twice, and the pages have shown why it would. The latest has count records.
func (p *Pager) checkRepeats(count int) error {
	doubt, earlier, later := p.grown, p.repeats.earlier, p.repeats.later
	if reached, noun := p.progress(); doubt == nil && p.total >= 0 && reached > p.total {
		doubt = diag.Errorf("there are more than the %s that the service states", diag.Count(p.total, noun)).Hintf("%s", askAgain)
	}
	if p.short != nil && count > 0 && p.repeats.overlaps {
		doubt, earlier, later = p.short, p.asked-1, p.asked
	}
	if doubt == nil || later == 0 || p.repeats.usual {
		return nil
	}
	return diag.Errorf("pages %s and %s have the same record, and %s", diag.Number(earlier), diag.Number(later), doubt.Reason).Hintf("%s", doubt.Hint)
}
