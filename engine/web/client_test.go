package web

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"decant/engine/diag"
	"decant/engine/spec"
)

const testLimit = 100

// serve starts a server for the length of a test, and returns its address.
func serve(t *testing.T, handler http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func parseURL(t *testing.T, text string) *url.URL {
	t.Helper()
	address, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

// newClient returns a client that does not wait between attempts.
func newClient(t *testing.T, address string, options Options, secrets ...string) *Client {
	t.Helper()
	options.Timeout = cmp.Or(options.Timeout, "1m")
	client, err := NewClient(parseURL(t, address), options, secrets...)
	if err != nil {
		t.Fatal(err)
	}
	client.firstWait = 0
	return client
}

func get(t *testing.T, client *Client, address string) (string, error) {
	t.Helper()
	body, _, err := client.Bytes(t.Context(), Request{Method: http.MethodGet, URL: parseURL(t, address), Limit: testLimit})
	return string(body), err
}

func wantError(t *testing.T, err error, reason, hint string) {
	t.Helper()
	if err == nil {
		t.Fatalf("got no error, want %q", reason)
	}
	if got := diag.From(err); got.Reason != reason || got.Hint != hint {
		t.Errorf("got %q with the hint %q, want %q with %q", got.Reason, got.Hint, reason, hint)
	}
}

func TestRedirectTakesNoCredentialOrBodyToAnotherOrigin(t *testing.T) {
	t.Parallel()
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, "saw ["+r.Header.Get("X-Key")+r.Header.Get("Referer")+"]")
	})
	own := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "hunter22" {
			t.Error("the service's own origin got no key")
		}
		http.Redirect(w, r, other, http.StatusTemporaryRedirect)
	})
	client := newClient(t, own, Options{Headers: spec.Map[string]{{Key: "X-Key", Value: "hunter22"}}})
	if got, err := get(t, client, own); err != nil || got != "saw []" {
		t.Errorf("got %q and %v", got, err)
	}
	post := Request{Method: http.MethodPost, URL: parseURL(t, own), Body: Body{"{}", jsonType}, Limit: testLimit}
	_, _, err := client.Bytes(t.Context(), post)
	wantError(t, err, "it leads to "+other+", and the request's body goes only to "+own, "")
}

func TestAnswerBeyondTheLimitIsRefused(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/chunked" {
			w.(http.Flusher).Flush() // The answer then states no length.
		}
		_, _ = io.WriteString(w, strings.Repeat("x", testLimit+1))
	})
	for _, path := range []string{"/whole", "/chunked"} {
		if _, err := get(t, newClient(t, address, Options{}), address+path); !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s gave %v", path, err)
		}
	}
}

func TestAnswerIsDecodedFromItsStatedEncoding(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/plain; charset=GBK")
		_, _ = io.WriteString(w, "\xb1\xb1\xbe\xa9")
	})
	if got, err := get(t, newClient(t, address, Options{}), address); err != nil || got != "北京" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestServiceCachesBodiesAndMissingOnes(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		if r.URL.Path != "/v1/a" {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		_, _ = io.WriteString(w, r.URL.RawQuery)
	})
	service, err := NewService(address+"/v1?lang=en", Options{Timeout: "1m"})
	if err != nil {
		t.Fatal(err)
	}
	var cache Cache
	for range 2 {
		if body, err := service.Read(t.Context(), "a?n=1", &cache); err != nil || string(body) != "n=1&lang=en" {
			t.Errorf("got %q and %v", body, err)
		}
		if _, err := service.Read(t.Context(), "b", &cache); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("a missing body gave %v", err)
		}
	}
	if requests.Load() != 2 {
		t.Errorf("sent %d requests, want 2", requests.Load())
	}
}
