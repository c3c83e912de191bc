package web

import (
	"net/http"
	"strings"
	"testing"

	"decant/engine/diag"
	"decant/engine/spec"
)

func TestExpandEscapesAllButALeadingParameter(t *testing.T) {
	t.Parallel()
	params := spec.Params{Values: map[string]spec.Param{"base": {Value: " https://a.test/v1 "}, "q": {Value: "a b/&?#长"}}}
	const escaped = "a%20b%2F%26%3F%23%E9%95%BF"
	for template, want := range map[string]string{
		"${base}/rows":              "https://a.test/v1/rows",
		"http://a.test/${q}?q=${q}": "http://a.test/" + escaped + "?q=" + escaped,
		"http://a.test/?q=$${q}":    "http://a.test/?q=${q}",
	} {
		if got, err := Expand(template, params); err != nil || got.String() != want {
			t.Errorf("%s gave %v and %v, want %s", template, got, err, want)
		}
	}
}

func TestBadURLIsRefusedAndNotQuoted(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"https://ann:hunter%zz@a.test", "ftp://ann:hunter@a.test", "https:///hunter", "a.test/hunter"} {
		if _, err := Parse(text); diag.AsUsage(err) == nil || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}

func TestNameShowsNoCredentialOrOutsideValue(t *testing.T) {
	t.Parallel()
	params := spec.Params{Values: map[string]spec.Param{"own": {Value: "v1"}, "given": {Value: "hunter", Outside: true}}}
	if got := Name("https://ann:pw@a.test/${own}/${given}?key=k#top", params); got != "https://a.test/v1/${given}" {
		t.Errorf("got %s", got)
	}
}

func TestOriginIgnoresCaseAndTheUsualPort(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"https://A.test:443/x": "https://a.test", "http://ann@a.test:80": "http://a.test", "http://a.test:443": "http://a.test:443",
	} {
		if got := Origin(parseURL(t, text)); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

func TestWithQueryValueLeavesOtherPairsAsWritten(t *testing.T) {
	t.Parallel()
	if got := WithQueryValue("page=1&q=a,b+c&&page=2", "page", "x y"); got != "q=a,b+c&page=x%20y" {
		t.Errorf("got %s", got)
	}
}

func TestNextLink(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]string{
		`</1>; rel="prev", </3?a=1,2>; title="a, b"; rel="last NEXT"`: "/3?a=1,2",
		`</2>; rel=next`:      "/2",
		`</2>; rel=next-page`: "",
	} {
		if got := (Answer{Header: http.Header{"Link": {header}}}).NextLink(); got != want {
			t.Errorf("%s gave %q, want %q", header, got, want)
		}
	}
}
