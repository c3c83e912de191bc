package paging

import (
	"regexp"
	"strconv"

	"decant/engine"
	"decant/engine/diag"
)

var countsPages = regexp.MustCompile(`(?i)(pages|page_?(count|total)|(total|last|max)_?page)\W*$`)

// progress returns how far paging has come, in the unit of the stated total.
func (p *Pager) progress() (int, string) {
	if countsPages.MatchString(string(p.fields.Total)) {
		return p.asked - p.empties, "page"
	}
	reached := p.received
	if p.fields.Step > 0 { // the total may count the records that pages leave out
		reached = max(reached, min(p.offset, p.total))
	}
	if p.fields.Style == byOffset && !p.startsAtFirst() {
		// If offsets count from 0, this is one short. Paging then goes on, and ends at the empty page.
		return p.start - 1 + reached, "record"
	}
	return reached, "record"
}

// startsAtFirst reports whether the user asked for all records, and not those from some point on.
func (p *Pager) startsAtFirst() bool { return p.start <= 1 }

// readTotal takes in the total of a page whose count records have not been added yet.
// A lower one never excuses records that were due, since a busy service may state 0.
func (p *Pager) readTotal(page *Page, count int) error {
	if p.fields.Total == "" {
		return nil
	}
	value, err := page.Value(string(p.fields.Total))
	if err != nil || value.Form == engine.Null && p.total >= 0 { // some services state it once
		return err
	}
	stated, err := strconv.Atoi(value.Text)
	if err != nil || stated < 0 {
		return diag.Errorf("there is no count at %s: %s", p.fields.Total, p.client.Excerpt(page.Compact()))
	}
	changed := diag.Errorf("the total at %s went from %s to %s while the pages were read", p.fields.Total, diag.Number(p.total), diag.Number(stated))
	reached, _ := p.progress()
	countsRest := stated == p.total-p.received
	if stated < p.total && reached < p.total && count > 0 && !countsRest && p.fields.Style != byCursor {
		return diag.Errorf("%w, so records may have been skipped", changed).Hintf("%s", askAgain)
	}
	if stated > p.total && p.total >= 0 {
		p.grown = changed.Hintf("%s", askAgain)
	}
	p.total = max(p.total, stated)
	return nil
}

const askAgain = "run again, or ask for records that no longer change"
