package web

import (
	"encoding/base64"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"

	"decant/engine/spec"
)

func TestRedactKnowsEachEncodingOfASecret(t *testing.T) {
	t.Parallel()
	client := newClient(t, "https://ann:hunter22@a.test/?key=in-query&city=Oslo", Options{Headers: spec.Map[string]{
		{Key: "X-Who", Value: "Bearer in-header"}, {Key: "Cookie", Value: "a=crumb1; b=crumb2"}, {Key: "Accept", Value: "text/csv"},
	}}, `a b/"c`, "abc", "long", "long-secret")
	for _, secret := range []string{
		"hunter22", "in-query", "in-header", "crumb2", "long-secret",
		`a b/"c`, "a%20b%2F%22c", "a+b%2F%22c", `a b/\"c`, `a b\/\"c`,
	} {
		if got := client.Redact("bad " + secret + "!"); got != "bad ***!" {
			t.Errorf("%s became %q", secret, got)
		}
	}
	const harmless = "Oslo text/csv abc"
	if got := client.Redact(harmless); got != harmless {
		t.Errorf("%s became %q", harmless, got)
	}
}

func TestRedactUndoesLayersOfEscapes(t *testing.T) {
	t.Parallel()
	const secret = `hün"t'er <2>\n%41😀`
	client := newClient(t, "https://a.test", Options{}, secret)
	ways := map[string]func(string) string{
		"JSON": QuoteJSON, "ASCII": strconv.QuoteToASCII, "form": url.QueryEscape, "HTML": html.EscapeString,
		"SQL": func(text string) string { return strings.ReplaceAll(text, "'", "''") },
		"JSON in ASCII": func(text string) string {
			return strings.NewReplacer("ü", `\u00FC`, "<", `\u003c`, "😀", `\ud83d\ude00`).Replace(QuoteJSON(text))
		},
		"bytes": func(text string) string { return strings.ReplaceAll(strconv.Quote(text), "ü", `\xc3\xbc`) },
	}
	for inner, first := range ways {
		for outer, second := range ways {
			echo := func(password string) string { return second(first("bad=" + QuoteJSON(password) + ".")) }
			if got, want := client.Redact(echo(secret)), strings.Replace(echo("SECRET"), "SECRET", "***", 1); got != want {
				t.Errorf("as %s in %s: got %s, want %s", inner, outer, got, want)
			}
		}
	}
	for _, lead := range []string{"", "a", "ab"} {
		got := client.Redact(base64.StdEncoding.EncodeToString([]byte(lead + QuoteJSON(secret))))
		if before, after, found := strings.Cut(got, "***"); !found || len(before) > 4 || len(after) > 4 {
			t.Errorf("as base64 after %q: got %s", lead, got)
		}
	}
}

func TestSecretsHoldTheTokensInABodyFromOutside(t *testing.T) {
	t.Parallel()
	params := spec.Params{Values: map[string]spec.Param{"all": {Value: `{"password": "hunter22"}`, Outside: true}}}
	if got := Secrets(parseFields(t, `body: ${all}`), params); !slices.Contains(got, "hunter22") {
		t.Errorf("got %q", got)
	}
}

func TestExcerptRedactsBeforeItCuts(t *testing.T) {
	t.Parallel()
	client := newClient(t, "https://a.test", Options{}, "hunter22")
	lead := strings.Repeat("长", 195)
	if got, want := client.Excerpt([]byte(lead+"\n\thunter22 and more")), lead+" *** …"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestSecretsHoldTypedTokensAndOutsideParameters(t *testing.T) {
	t.Parallel()
	params := spec.Params{Values: map[string]spec.Param{
		"city": {Value: "Oslo"}, "given": {Value: "by-set", Outside: true}, "api_key": {Value: "by-name"},
	}}
	got := Secrets(parseFields(t, `url: https://a.test/${city}/${given}/${api_key}?token=typed`), params)
	if want := []string{"by-set", "by-name", "typed"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestErrorShowsNoTokenThatTheServiceQuotes(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Error(w, fmt.Sprintf("bad %s and %s", r.URL.RawQuery, r.Header.Get("Authorization")), http.StatusUnauthorized)
	}) + "/?key=in-query"
	client := newClient(t, address, Options{Headers: spec.Map[string]{{Key: "Authorization", Value: "Bearer in-header"}}})
	_, err := get(t, client, address)
	wantError(t, err, "the service answered 401 Unauthorized: bad key=*** and Bearer ***", "")
}
