package paging

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"decant/engine"
	"decant/engine/diag"
)

// count returns the number of a page's records: the members of its outermost list, before any filter.
func (p *Pager) count(page *Page) (int, error) {
	if p.list == "" {
		outline, err := page.Outline()
		if err != nil {
			return 0, err
		}
		lists := outline.Lists()
		if len(lists) > 1 {
			return 0, &SeveralLists{lists}
		}
		if len(lists) == 0 {
			return 0, p.checkBare(page)
		}
		p.list = listOf(lists[0])
	}
	records, err := page.Value(p.list)
	if err != nil {
		return 0, err
	}
	count, isList := records.Len()
	isNull := records.Found && records.Form == engine.Null
	// With rows: $, an object is one record to the reader, but among pages of arrays it is an error's body.
	isOtherKind := p.list == "$" && count > 0 && p.first != nil && p.first.Compact()[0] != records.Text[0]
	if !isList && !isNull || isOtherKind {
		return 0, diag.Errorf("there is no list of records at %s: %s", p.list, p.client.Excerpt(page.Compact()))
	}
	if count == 0 {
		return 0, p.checkEmpty(page)
	}
	digest := sha256.Sum256([]byte(records.Text))
	if earlier, repeated := p.seen[digest]; repeated {
		return 0, diag.Errorf("it repeats the records of page %s", diag.Number(earlier)).Hintf("%s", p.whyRepeated())
	}
	p.seen[digest] = p.asked
	return count, nil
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
		return diag.Errorf("there is no list of records: %s", p.client.Excerpt(page.Compact()))
	}
	return p.checkEmpty(page)
}

// The members in which services report a failure under status 200.
var (
	errorMembers  = []string{"error", "errors"}
	statusMembers = []string{"code", "errcode", "errno", "error_code", "ok", "ret", "status", "success"}
	noError       = []string{"", "0", "false", "[]", "{}"}
)

// checkEmpty tells the empty page at the end from an error's body that has an empty list too.
func (p *Pager) checkEmpty(page *Page) error {
	for _, member := range slices.Concat(errorMembers, statusMembers) {
		now, err := page.Value("$." + member)
		usual, usualErr := cmp.Or(p.first, page).Value("$." + member)
		if err := cmp.Or(err, usualErr); err != nil {
			return err
		}
		failed := now.Found && now.Text != usual.Text
		if slices.Contains(errorMembers, member) {
			failed = (failed || p.first == nil) && !slices.Contains(noError, now.Text)
		}
		if failed {
			return diag.Errorf("there are no records, and $.%s tells of a failure: %s", member, p.client.Excerpt(page.Compact()))
		}
	}
	return nil
}

// Records returns the path to the records of the pages, or nothing if no page has shown it.
func (p *Pager) Records() string {
	if p.list == "" {
		return ""
	}
	return p.list + "[*]"
}
