package web

import (
	"io"
	"net/http"
	"strconv"
	"sync/atomic"
	"testing"

	"decant/engine/diag"
)

func TestRetryAfterIsObeyedUnderAnyStatus(t *testing.T) {
	t.Parallel()
	for _, status := range []int{202, 403, 502} {
		var requests atomic.Int32
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", map[int32]string{1: "0", 2: "3600"}[requests.Add(1)])
			w.WriteHeader(status)
		})
		_, err := get(t, newClient(t, address, Options{}), address)
		if err == nil || diag.From(err).Hint != "it asks for a wait of 1h0m0s, and the limit is 5m0s" || requests.Load() != 2 {
			t.Errorf("%d gave %v after %d requests", status, err, requests.Load())
		}
	}
}

func TestAcceptedIsNotTheData(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusAccepted)
		_, _ = io.WriteString(w, "processing")
	})
	post := Request{Method: http.MethodPost, URL: parseURL(t, address), Limit: testLimit}
	_, _, err := newClient(t, address, Options{}).Bytes(t.Context(), post)
	wantError(t, err, "the service answered 202 Accepted, so the data is not ready: processing", "")
}

func TestAMovedRequestKeepsItsBody(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil {
			http.Redirect(w, r, "/search/", status)
			return
		}
		body, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, r.Method+string(body))
	})
	for status, want := range map[string]string{"301": "POST{}", "302": "POST{}", "303": "GET", "308": "POST{}"} {
		post := Request{Method: http.MethodPost, URL: parseURL(t, address+"/"+status), Body: Body{"{}", jsonType}, Limit: testLimit}
		if got, _, err := newClient(t, address, Options{}).Bytes(t.Context(), post); err != nil || string(got) != want {
			t.Errorf("%s gave %q, %v", status, got, err)
		}
	}
}
