package web

import (
	"fmt"
	"net/http"
	"slices"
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
	if want := []string{"typed", "by-set", "by-name"}; !slices.Equal(got, want) {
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
