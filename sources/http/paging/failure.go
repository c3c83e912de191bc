package paging

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/engine/web"
)

// Condition is a JSONPath filter that an answer has to meet, as in $.code == 0.
type Condition spec.JSONPath

var (
	rootOrText = regexp.MustCompile(`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|=~\s*/(?:\\.|[^/\\])*/|\$`)
	lonePath   = regexp.MustCompile(`^\$[^\s=<>!&|]*$`)
)

// path returns the path that picks an answer out of a list of one if it meets the condition.
func (c Condition) path() string {
	return "$[?(" + rootOrText.ReplaceAllStringFunc(string(c), func(word string) string {
		if word == "$" {
			return "@"
		}
		return word
	}) + ")]"
}

// Compile reports whether the condition, if there is one, is well formed.
func (c Condition) Compile() error {
	if c == "" {
		return nil
	}
	if _, err := extract.Compile(rel.Paths{Fields: []string{c.path()}}); err != nil {
		return diag.About(string(c), "ok: %w", err)
	}
	return nil
}

// Check fails unless a page meets the condition.
func (c Condition) Check(page *Page, client *web.Client) error {
	holds, err := c.holds(page)
	if err == nil && !holds {
		return diag.Errorf("the answer does not meet ok (%s): %s", client.Redact(string(c)), client.Excerpt(page.Compact()))
	}
	return err
}

func (c Condition) holds(page *Page) (bool, error) {
	if lonePath.MatchString(string(c)) { // To a filter, a lone path holds even where it leads to false.
		value, err := page.Value(string(c))
		return isSet(value), err
	}
	list, err := extract.ParseDocument(slices.Concat([]byte("["), page.Compact(), []byte("]")))
	if err != nil {
		return false, err
	}
	match, err := list.Value(c.path())
	return match.Form != engine.Null, err
}

// isSet reports whether a value says yes, or has any content.
func isSet(value extract.Value) bool {
	return !slices.Contains([]string{"", "0", "false", "n", "no", "none", "[]", "{}"}, strings.ToLower(value.Text))
}

// How services report a failure under status 200. The names are matched as plainName gives them.
var (
	successName = regexp.MustCompile(`^(ok|(is)?success(ful)?|succeed(ed)?)$`)
	errorName   = regexp.MustCompile(`^(err(or)?s?|exception|fault|err(or)?(msg|messages?|info|desc(ription)?|type))$`)
	statusName  = regexp.MustCompile(`^((err(or)?|status|result|ret(urn)?|res(p(onse)?)?|rsp|biz|api|sub|http|msg)?(code|status)|` +
		`err(or)?(no|num|id)|ret|rc|stat|result)$`)
	messageName  = regexp.MustCompile(`(msg|message|^reason|^detail|^info)$`)
	usualSuccess = regexp.MustCompile(`(?i)^(0*|2\d\d|1|10000?|20000|ok|success\w*|true|成功)$`)
	failureWords = regexp.MustCompile(`(?i)error|fail|denied|expired|invalid|exceed|quota|limit|too many|unauthori[sz]ed|forbidden|` +
		`time[d ]*out|unavailable|busy|try again|overload|throttl|繁忙|错误|失败|异常|频繁|过期|超限`)
	digit = regexp.MustCompile(`\d`)
	// What an error's body has beside its code and its message.
	contextName = regexp.MustCompile(`^((request|req|trace|log|correlation)id|time(stamp)?|ts|path|type|title|instance|details|description|` +
		`retryafter|(documentation|docs?|help)(url)?|jsonrpc|version)$`)
	topMember = regexp.MustCompile(`^\$\.[^.\[]+`)
)

// statedFailure returns the path of a top member that declares a page failed, whatever records it has, or nothing.
// list is the path to the records, which may themselves be called errors.
func statedFailure(page *Page, list string) (string, error) {
	outline, err := page.Outline()
	if err != nil {
		return "", err
	}
	paths := outline.Others()
	for _, elements := range outline.Lists() {
		paths = append(paths, listOf(elements))
	}
	for _, path := range paths {
		name, isTop := topName(path)
		if !isTop || path == list {
			continue
		}
		value, err := page.Value(path)
		if err != nil {
			return "", err
		}
		_, isList := value.Len()
		if successName.MatchString(name) && value.Text == "false" || name == "errors" && isList && isSet(value) {
			return path, nil
		}
	}
	return "", nil
}

// StatesFailure reports whether an answer declares itself failed. A list of errors counts only beside data, as in GraphQL.
func StatesFailure(page *Page) bool {
	list := "$.errors"
	if data, _ := page.Value("$.data"); data.Found { // the path is well formed
		list = ""
	}
	path, _ := statedFailure(page, list) // reading the answer reports any error
	return path != ""
}

// CheckLone fails if an answer that is not paged has no records in its list, and tells of a failure.
// With wantsArray, an object in the list's place may be an error's body too.
func CheckLone(page *Page, list string, wantsArray bool, client *web.Client) error {
	records, err := page.Value(list)
	if err != nil {
		return err
	}
	p := &Pager{client: client, list: list}
	switch count, _ := records.Len(); {
	case count == 0:
		return cmp.Or(p.checkPage(page), p.checkEmpty(page))
	case wantsArray && records.Text[0] == '{':
		return cmp.Or(p.checkPage(page), p.checkTop(page))
	}
	return nil
}

// checkTop judges a page that has an object for its list. Only its top members count, since deeper ones may be a record's.
func (p *Pager) checkTop(page *Page) error {
	outline, err := page.Outline()
	if err != nil {
		return err
	}
	for _, path := range slices.Concat([]string{"$.error"}, outline.Others()) {
		name, isTop := topName(path)
		if !isTop || path == p.list {
			continue
		}
		value, err := page.Value(path)
		if err != nil {
			return err
		}
		// A service whose answer is a bare array has nowhere to put a message of success.
		isMessage := p.list == "$" && messageName.MatchString(name)
		if value.Form != engine.Null && (isMessage || tellsOfFailure(name, value, false)) {
			return p.failure(path, page)
		}
	}
	return nil
}

// CheckRecord fails if an answer in which no path has named the records is an error's body.
// A record may have a status of its own, so a code or a message counts only in an answer that holds nothing else.
func CheckRecord(page *Page, client *web.Client) error {
	outline, err := page.Outline()
	if err != nil {
		return err
	}
	for _, list := range outline.Lists() {
		if name, _ := topName(topMember.FindString(list)); !errorName.MatchString(name) {
			return nil
		}
	}
	p := &Pager{client: client}
	suspect, hasData := "", false
	for _, path := range slices.Concat(outline.Lists(), outline.Others()) {
		top := topMember.FindString(path)
		value, err := page.Value(cmp.Or(top, path))
		if err != nil {
			return err
		}
		name, _ := topName(top)
		switch {
		case value.Form == engine.Null:
		case declaresFailure(name, value):
			return p.failure(top, page)
		case tellsOfFailure(name, value, false):
			suspect = cmp.Or(suspect, top)
		case isSet(value) && !describesAnswer(name):
			hasData = true
		}
	}
	if suspect == "" || hasData {
		return nil
	}
	return p.failure(suspect, page)
}

// declaresFailure reports whether a member leaves no doubt. A number or a list called errors may be data.
func declaresFailure(name string, value extract.Value) bool {
	if successName.MatchString(name) {
		return value.Text == "false"
	}
	isMeasure := value.Form != engine.Quoted && strings.IndexAny(value.Text, "[-0123456789") == 0
	return errorName.MatchString(name) && !isMeasure && tellsOfFailure(name, value, false)
}

// describesAnswer reports whether a member is about the answer itself, and so is no data.
func describesAnswer(name string) bool {
	return slices.ContainsFunc([]*regexp.Regexp{successName, errorName, statusName, messageName, contextName},
		func(names *regexp.Regexp) bool { return names.MatchString(name) })
}

// topName returns the plainName of the member that a path leads to, and whether that is at the top.
func topName(path string) (string, bool) {
	name, named := strings.CutPrefix(path, "$.")
	return plainName(name), named && !strings.ContainsAny(name, ".[")
}

// checkPage fails if a page says that it is a failure. The recipe's ok takes the place of all guessing.
func (p *Pager) checkPage(page *Page) error {
	if p.ok != "" {
		return p.ok.Check(page, p.client)
	}
	path, err := statedFailure(page, p.list)
	if path == "" {
		return err
	}
	return p.failure(path, page)
}

// checkEmpty tells the empty page at the end from an error's body that has no records either.
func (p *Pager) checkEmpty(page *Page) error {
	if p.ok != "" {
		return nil
	}
	outline, err := page.Outline()
	if err != nil {
		return err
	}
	for _, path := range slices.Concat([]string{"$.error"}, outline.Others()) { // an outline lists no object
		now, err := page.Value(path)
		usual, usualErr := cmp.Or(p.first, page).Value(path)
		if err := cmp.Or(err, usualErr); err != nil {
			return err
		}
		known := p.first != nil && usual.Found
		if now.Form != engine.Null && (!known || now.Text != usual.Text) && tellsOfFailure(plainName(lastName(path)), now, known) {
			return p.failure(path, page)
		}
	}
	return nil
}

// tellsOfFailure judges a member of an empty page. changed says that the first page had another value there.
func tellsOfFailure(name string, value extract.Value, changed bool) bool {
	switch {
	case successName.MatchString(name):
		return changed || !isSet(value)
	case errorName.MatchString(name):
		return isSet(value) && (!usualSuccess.MatchString(value.Text) || value.Form == engine.Literal)
	case statusName.MatchString(name):
		odd := digit.MatchString(value.Text) || failureWords.MatchString(value.Text) || value.Text == "false"
		return changed || odd && !usualSuccess.MatchString(value.Text)
	}
	return messageName.MatchString(name) && failureWords.MatchString(value.Text)
}

func (p *Pager) failure(path string, page *Page) error {
	return diag.Errorf("%s tells of a failure: %s", path, p.client.Excerpt(page.Compact())).
		Hintf("if it is none, say in ok what a good page has")
}
