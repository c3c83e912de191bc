package replay_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/workspace"
)

// tokenService gives out s3cret-1, s3cret-2 and so on for OAuth2 client credentials.
func tokenService(t *testing.T) *service {
	t.Helper()
	var issued atomic.Int32
	return serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization")+r.Header.Get("X-Shop") != "" {
			t.Errorf("the login got the source's headers: %v", r.Header)
		}
		if r.PostFormValue("grant_type") != "client_credentials" || r.PostFormValue("client_secret") != "s3cret&x" {
			w.WriteHeader(http.StatusBadRequest)
			say(w, "refused %s", r.PostForm)
			return
		}
		say(w, `{"access_token": "s3cret-%d"}`, issued.Add(1))
	})
}

func loggingIn(login *service, secret, token string) string {
	return fmt.Sprintf(`{url: API, paging: link, headers: {Authorization: "Bearer ${token}", X-Shop: north},
  login: {url: %s, headers: {X-Login: only}, body: {grant_type: client_credentials, client_secret: %q}, token: %s}}`, login.URL, secret, token)
}

func TestALoginIsRepeatedAtEach401(t *testing.T) {
	t.Parallel()
	login := tokenService(t)
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		due := map[string]string{"": "1", "3": "1", "6": "2"}[r.FormValue("start")]
		if r.Header.Get("Authorization") != "Bearer s3cret-"+due || r.Header.Get("X-Login") != "" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		sevenRecords(w, r)
	})
	got, err := run(t, s.recipe(t, loggingIn(login, "s3cret&x", "$.access_token")), planner.Options{})
	if err != nil || got != sevenIDs || len(login.requests()) != 2 {
		t.Errorf("got %q, %v after %d logins", got, err, len(login.requests()))
	}
}

func TestAFailedLoginEndsAndShowsNoSecret(t *testing.T) {
	t.Parallel()
	s := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.WriteHeader(http.StatusUnauthorized)
		say(w, "refused %s", r.Header.Get("Authorization"))
	})
	for _, c := range []struct {
		secret, token, want string
		logins              int
	}{
		{"s3cret&x", "$.access_token", "it refuses the token of a new login too", 2},
		{"s3cret&y", "$.access_token", "failed: the service answered 400", 1},
		{"s3cret&x", "$.token", "there is no token at $.token; the answer has $.access_token", 1},
	} {
		login := tokenService(t)
		_, err := run(t, s.recipe(t, loggingIn(login, c.secret, c.token)), planner.Options{})
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "s3cret") || len(login.requests()) != c.logins {
			t.Errorf("%+v: got %v after %d logins", c, err, len(login.requests()))
		}
	}
}

func TestALoginsTokenStaysAtTheSourcesOrigin(t *testing.T) {
	t.Parallel()
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		say(w, `[{"saw": %t}]`, strings.Contains(fmt.Sprint(r.Header), "s3cret"))
	})
	s := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, other.URL, http.StatusFound) })
	if got, err := run(t, s.recipe(t, loggingIn(tokenService(t), "s3cret&x", "$.access_token")), planner.Options{}); got != "saw\nfalse\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestALoginIsScrubbedAndNeedsConsent(t *testing.T) {
	t.Setenv("ID_TEST_PASSWORD", "x")
	r, err := recipe.Parse([]byte(`version: 1
source:
  url: https://api.test/v1
  headers: {Authorization: "Bearer ${token}"}
  login:
    url: https://me:s3cret1@id.test/token
    headers: {X-Key: s3cret2}
    body: {client_secret: s3cret3, assertion: s3cret4}
    token: $.access_token
`), "r.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text, err := r.Text()
	if saved := string(text); err != nil || strings.Contains(saved, "s3cret") || !strings.Contains(saved, "${token}") || !strings.Contains(saved, "$.access_token") {
		t.Errorf("saved %s, %v", text, err)
	}
	if got, want := workspace.ReadingSends(r.Scrubbed(), nil), "$ID_TEST_PASSWORD to api.test, id.test"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
