package paging

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"

	"decant/engine"
	"decant/engine/diag"
)

// errNoList and errRepeated are what some services give beyond their last page.
var (
	errNoList   = errors.New("there is no list of records")
	errRepeated = errors.New("it repeats the records")
)

// count returns the number of a page's records, unless they have come before.
func (p *Pager) count(page *Page) (int, error) {
	records, count, err := p.records(page)
	if err != nil || count == 0 {
		return 0, err
	}
	digest := sha256.Sum256([]byte(records))
	if earlier, repeated := p.seen[digest]; repeated {
		return 0, diag.Errorf("%w of page %s", errRepeated, diag.Number(earlier)).Hintf("%s", p.whyRepeated())
	}
	p.seen[digest] = p.asked
	p.repeats.add(records, p.asked)
	return count, nil
}

// records returns the JSON and the length of a page's outermost list, before any filter.
func (p *Pager) records(page *Page) (string, int, error) {
	if err := p.checkPage(page); err != nil {
		return "", 0, err
	}
	if p.list == "" {
		outline, err := page.Outline()
		if err != nil {
			return "", 0, err
		}
		lists := outline.Candidates()
		if len(lists) > 1 {
			return "", 0, &SeveralLists{lists}
		}
		if len(lists) == 0 {
			return "", 0, p.checkBare(page)
		}
		p.list = listOf(lists[0])
	}
	records, err := page.Value(p.list)
	if err != nil {
		return "", 0, err
	}
	count, isList := records.Len()
	isNull := records.Found && records.Form == engine.Null
	// With rows: $, an object is one record to the reader, but among pages of arrays it is an error's body.
	isOtherKind := p.list == "$" && count > 0 && p.first != nil && p.first.Compact()[0] != records.Text[0]
	if !isList && !isNull || isOtherKind {
		return "", 0, diag.Errorf("%w at %s: %s", errNoList, p.list, p.client.Excerpt(page.Compact()))
	}
	if count == 0 {
		return "", 0, p.checkEmpty(page)
	}
	return records.Text, count, nil
}

// checkNull fails at a page that has null for its list, unless something else shows that no records are due.
// Some services write an empty list so, and others answer so when they are busy.
func (p *Pager) checkNull(page *Page) error {
	records, err := page.Value(cmp.Or(p.list, "$"))
	if err != nil || records.Form != engine.Null || p.ok != "" || p.ended {
		return err
	}
	reached, _ := p.progress()
	isNumbered := p.fields.Style == byOffset || p.fields.Style == byPage
	if p.done && (p.total >= 0 && reached >= p.total || isNumbered && p.latest < p.longest) || !p.done && !isNumbered {
		return nil
	}
	return diag.Errorf("%s is null, so the service may have been too busy to answer: %s", p.list, p.client.Excerpt(page.Compact())).
		Hintf("if it ends its pages so, name that list as paging's more")
}

// listOf returns the path to a list, given that to its elements.
func listOf(elements string) string { return elements[:len(elements)-len("[*]")] }

// SeveralLists is the error for a page with several lists of objects, when no path says which holds the records.
type SeveralLists struct{ Lists []string }

func (e *SeveralLists) Error() string {
	return "there are several lists of records: " + diag.List(e.Lists)
}

func (p *Pager) whyRepeated() string {
	if p.fields.Style == byLink {
		return "the service's links go round in a circle"
	}
	return fmt.Sprintf("the service seems to ignore %s in the request's %s", p.fields.Param, p.placeOf(p.fields.Param))
}

// checkBare deals with a page that shows no list of objects, when no path names one. An empty list makes it an empty page.
func (p *Pager) checkBare(page *Page) error {
	empty, err := page.Value("$..[?length(@)==0 && @!='']")
	if err != nil {
		return err
	}
	if empty.Text != "[]" {
		return diag.Errorf("%w: %s", errNoList, p.client.Excerpt(page.Compact()))
	}
	return p.checkEmpty(page)
}

// Records returns the path to the records of the pages, or nothing if no page has shown it.
func (p *Pager) Records() string {
	if p.list == "" {
		return ""
	}
	return p.list + "[*]"
}
