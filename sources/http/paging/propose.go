package paging

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"decant/engine/spec"
	"decant/engine/web"
)

// The names that services give to the parts of paging, in lower case and without separators.
var (
	nextName     = regexp.MustCompile(`next|^(end)?cursor$|^after$|continuation(token)?$|pagetoken$|scrollid$`)
	moreName     = regexp.MustCompile(`^(has)?more(pages|results|records|items|data)?$|^hasnext(page)?$|^istruncated$`)
	lastPageName = regexp.MustCompile(`^(is)?last(page)?$|^isend$`)
	totalName    = regexp.MustCompile(`^(total(count|records|items|results|elements|rows|num|size)?|(odata)?count|numfound)$`)
	offsetName   = regexp.MustCompile(`^(offset|start|startat|startindex|skip)$`)
	pageName     = regexp.MustCompile(`^(page|page(no|num|number|index)|currentpage|current)$`)
	sizeName     = regexp.MustCompile(`^(limit|size|pagesize|perpage|maxresults|count|top)$`)
	separators   = regexp.MustCompile(`[^a-z]`)
	lastNames    = regexp.MustCompile(`(?i)([^.\[\]']+)\W*(\.(href|url))?$`)
)

func plainName(name string) string { return separators.ReplaceAllString(strings.ToLower(name), "") }

// lastName returns the name of the member that a path ends in.
func lastName(path string) string {
	if names := lastNames.FindStringSubmatch(path); names != nil {
		return names[1]
	}
	return ""
}

// signs is what a page's members say of paging. Each is a path, or a parameter's name.
type signs struct {
	link, cursor, cursorParam, total string
	numbered                         map[string]int // the members that hold whole numbers, by name
	flags                            []string       // the members such as has_more
	more                             bool           // a flag says that pages follow
	ended                            bool           // a flag says that none do
	totalIsBound                     bool           // the total is only the least that there are, as Elasticsearch's may be
}

// leadsOn reports whether the page says that another follows.
func (s signs) leadsOn() bool { return s.more || s.link != "" || s.cursor != "" && !s.ended }

// flagBeside returns the path of the flag in the same object as a pointer, or nothing.
// A flag such as hasNextPage says nothing of a pointer that leads backwards.
func (s signs) flagBeside(pointer string) string {
	if name := plainName(lastName(pointer)); !nextName.MatchString(name) {
		return ""
	}
	parent := func(path string) string { return path[:strings.LastIndex(path, lastName(path))] }
	if at := slices.IndexFunc(s.flags, func(flag string) bool { return parent(flag) == parent(pointer) }); at >= 0 {
		return s.flags[at]
	}
	return ""
}

func signsOf(page *Page) (signs, error) {
	found := signs{numbered: map[string]int{}}
	outline, err := page.Outline()
	if err != nil {
		return found, err
	}
	for _, path := range outline.Others() {
		value, err := page.Value(path)
		if err != nil {
			return found, err
		}
		name := lastName(path)
		plain := plainName(name)
		count, countErr := strconv.Atoi(value.Text)
		leads := nextName.MatchString(plain) && !slices.Contains([]string{"", "0", "-1", "true", "false"}, value.Text)
		switch {
		case moreName.MatchString(plain) && slices.Contains([]string{"true", "false", "1", "0"}, value.Text):
			found.flags = append(found.flags, path)
			found.more, found.ended = found.more || isSet(value), found.ended || !isSet(value)
		case lastPageName.MatchString(plain) && value.Text == "false":
			found.more = true
		case plain == "relation" && value.Text == "gte":
			found.totalIsBound = true
		case leads && (strings.Contains(value.Text, "://") || strings.HasPrefix(value.Text, "/") || strings.HasPrefix(value.Text, "?")):
			found.link = path
		case leads:
			found.cursor, found.cursorParam = path, cursorParam(name)
		case countErr == nil && totalName.MatchString(plain) && count > found.numbered[found.total]:
			found.total = path
			found.numbered[path] = count
		case countErr == nil:
			found.numbered[name] = count
		}
	}
	return found, nil
}

// cursorParam returns the parameter that usually takes a member's cursor: pageToken for nextPageToken.
func cursorParam(member string) string {
	rest := strings.TrimLeft(strings.TrimPrefix(member, "next"), "_")
	if rest == "" {
		return byCursor
	}
	return strings.ToLower(rest[:1]) + rest[1:]
}

// Propose returns the paging that a request and its answer suggest, or nil if they show none.
func Propose(request web.Request, page *Page) (*spec.Value, error) {
	found, err := signsOf(page)
	if err != nil {
		return nil, err
	}
	asked := paramsOf(request)
	// The request's own names are certain, and a page's are a fair guess.
	names := slices.Concat(slices.Sorted(maps.Keys(asked)), slices.Sorted(maps.Keys(found.numbered)))
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	named := func(kind *regexp.Regexp) string {
		at := slices.IndexFunc(names, func(name string) bool { return name[0] != '$' && kind.MatchString(plainName(name)) })
		if at >= 0 {
			return names[at]
		}
		return ""
	}
	fields := map[string]string{}
	offset, number := named(offsetName), named(pageName)
	switch {
	case page.NextLink() != "" || found.link != "":
		fields["style"] = byLink
		if page.NextLink() == "" {
			fields["next"] = found.link
		}
	case found.cursor != "" && offset+number == "":
		fields["style"], fields["param"], fields["next"] = byCursor, found.cursorParam, found.cursor
	case number != "":
		fields["style"], fields["param"] = byPage, number
		if !asked.Has(number) && found.numbered[number] == 0 {
			fields["start"] = "0"
		}
	case offset != "" || found.numbered[found.total] > recordsIn(page):
		fields["style"], fields["param"] = byOffset, cmp.Or(offset, byOffset)
	default:
		return nil, nil
	}
	if size := named(sizeName); fields["style"] != byLink && !asked.Has(size) && found.numbered[size] > 0 {
		fields["size_param"], fields["size"] = size, strconv.Itoa(found.numbered[size])
	}
	if found.numbered[found.total] > recordsIn(page) { // or else it may count this page alone
		fields["total"] = found.total
	}
	proposal := spec.Mapping()
	for _, name := range spec.Describe(&Fields{}).Names() {
		if fields[name] != "" {
			proposal = proposal.With(name, spec.Scalar(spec.Plain(fields[name])))
		}
	}
	return proposal, nil
}

// paramsOf returns the parameters in a request's query and at the top of its body.
func paramsOf(request web.Request) url.Values {
	query := request.URL.RawQuery
	if request.Body.IsForm() {
		query += "&" + request.Body.Text
	}
	params, _ := url.ParseQuery(query) // it keeps the pairs that it can read
	for name, value := range gjson.Parse(request.Body.Text).Map() {
		params.Set(name, value.String())
	}
	return params
}

// recordsIn returns the length of a page's longest list of objects.
func recordsIn(page *Page) (longest int) {
	outline, _ := page.Outline() // signsOf has reported any error
	for _, elements := range outline.Lists() {
		list, _ := page.Value(listOf(elements))
		count, _ := list.Len()
		longest = max(longest, count)
	}
	return longest
}

// LeadsOn reports whether an answer says that another page follows.
func LeadsOn(page *Page) bool {
	found, err := signsOf(page)
	records := recordsIn(page)
	return page.NextLink() != "" || err == nil && (found.leadsOn() || records > 0 && found.numbered[found.total] > records)
}
