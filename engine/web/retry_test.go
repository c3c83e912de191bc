package web

import (
	"context"
	"errors"
	"io"
	"net/http"
	"sync/atomic"
	"testing"
	"time"
)

func TestOnlyTransientStatusesAreTriedAgain(t *testing.T) {
	t.Parallel()
	for status, retried := range map[int]bool{408: true, 429: true, 500: true, 503: true, 400: false, 404: false, 501: false} {
		var requests atomic.Int32
		address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if requests.Add(1) == 1 {
				w.WriteHeader(status)
			}
		})
		_, err := get(t, newClient(t, address, Options{}), address)
		if (err == nil) != retried || (requests.Load() == 2) != retried {
			t.Errorf("%d gave %v after %d requests", status, err, requests.Load())
		}
	}
}

func TestAttemptsEnd(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		requests.Add(1)
		http.Error(w, "<html>down</html>", http.StatusBadGateway)
	})
	_, err := get(t, newClient(t, address, Options{}), address)
	wantError(t, err, "the service answered 502 Bad Gateway", "gave up after attempt 7")
	if requests.Load() != maxAttempts {
		t.Errorf("sent %d requests, want %d", requests.Load(), maxAttempts)
	}
}

func TestLongRetryAfterIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	_, err := get(t, newClient(t, address, Options{}), address)
	wantError(t, err, "the service answered 429 Too Many Requests", "it asks for a wait of 1h0m0s, and the limit is 5m0s")
}

func TestBodyStartsOverAfterADroppedConnection(t *testing.T) {
	t.Parallel()
	var requests atomic.Int32
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", "10")
		_, _ = io.WriteString(w, "first")
		if requests.Add(1) > 1 {
			_, _ = io.WriteString(w, " half")
		}
	})
	if got, err := get(t, newClient(t, address, Options{}), address); err != nil || got != "first half" {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestSilenceTimesOut(t *testing.T) {
	t.Parallel()
	address := serve(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	_, err := get(t, newClient(t, address, Options{Timeout: "1ms"}), address)
	wantError(t, err, "timed out after 1ms of silence", "gave up after attempt 7")
}

func TestCancellingEndsTheAttempts(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	address := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusInternalServerError)
		cancel()
	})
	client := newClient(t, address, Options{})
	client.firstWait = time.Hour
	_, _, err := client.Bytes(ctx, Request{Method: http.MethodGet, URL: parseURL(t, address), Limit: testLimit})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
