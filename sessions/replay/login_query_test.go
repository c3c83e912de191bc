package replay_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/workspace"
)

// signedToken has the signs that mean something in a query.
const signedToken = "s3cretAb12Cd34+s3cretEf56/s3cret&Gh78=="

// tokenInQuery returns a source whose logins give signedToken with 1, 2 and so on after it.
func tokenInQuery(t *testing.T, fields string) string {
	t.Helper()
	var issued atomic.Int32
	login := serve(t, func(w http.ResponseWriter, _ *http.Request) { say(w, `{"t": "%s%d"}`, signedToken, issued.Add(1)) })
	return fmt.Sprintf(`{url: "API/x?key=${token}&q=a", login: {url: %s, token: $.t}%s}`, login.URL, fields)
}

func TestATokenInTheQueryIsRenewedInNextLinks(t *testing.T) {
	t.Parallel()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		query := r.URL.Query()
		due := map[bool]string{false: "1", true: "2"}[query.Has("after")]
		if !slices.Equal(query["key"], []string{signedToken + due}) || query.Get("q") != "a" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		if due == "1" {
			w.Header().Set("Link", "<"+r.RequestURI+"&after=1>; rel=next")
		}
		say(w, `[{"id": %s}]`, due)
	})
	if got, err := run(t, s.recipe(t, tokenInQuery(t, ", paging: link")), planner.Options{}); err != nil || got != "id\n1\n2\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATokenInTheQueryStaysAtItsOrigin(t *testing.T) {
	t.Parallel()
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		say(w, `[{"saw": %t}]`, strings.Contains(fmt.Sprint(r.RequestURI, r.Header), "s3cret"))
	})
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	if got, err := run(t, s.recipe(t, tokenInQuery(t, "")), planner.Options{}); got != "saw\nfalse\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestATokenThatIsQuotedBackReachesNoMessage(t *testing.T) {
	t.Parallel()
	for name, spell := range map[string]func(string) string{
		"as in a URL":   url.QueryEscape,
		"escaped twice": func(token string) string { return url.QueryEscape(url.QueryEscape(token)) },
		"as Gson does":  strings.NewReplacer("=", `\u003d`, "&", `\u0026`).Replace,
	} {
		s := serve(t, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(http.StatusForbidden)
			say(w, `{"refused": "%s"}`, spell(r.FormValue("key")))
		})
		_, err := run(t, s.recipe(t, tokenInQuery(t, "")), planner.Options{})
		if err == nil || !strings.Contains(err.Error(), s.URL+"/x: the service answered 403") || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestATokenInTheQueryHidesNoHostFromConsent(t *testing.T) {
	t.Setenv("ID_TEST_SECRET", "x")
	r := serve(t, nil).recipe(t,
		`{url: "https://api.test/x?key=${token}", login: {url: "https://id.test?secret=${env:ID_TEST_SECRET}", token: $.t}}`)
	if got, want := workspace.ReadingSends(r.Scrubbed(), nil), "$ID_TEST_SECRET to api.test, id.test"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestATokenInAPathOrBodyIsRefused(t *testing.T) {
	t.Parallel()
	s := serve(t, nil)
	for _, fields := range []string{`url: "API/${token}"`, `url: API, body: {auth: "${token}"}`} {
		_, err := run(t, s.recipe(t, "{"+fields+", login: {url: API, token: $.t}}"), planner.Options{})
		if err == nil || !strings.Contains(err.Error(), "only in headers and in the URL's query") {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}
