package web

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"decant/engine/diag"

	"github.com/hashicorp/go-retryablehttp"
)

// The waits between attempts double from firstWait, which makes 31.5 seconds in all.
const (
	maxAttempts = 7
	firstWait   = 500 * time.Millisecond
	// patience ends the attempts sooner if each of them has to time out.
	patience = 30 * time.Second
	// maxRetryAfter is the longest wait that a service may ask for.
	maxRetryAfter = 5 * time.Minute
)

var errTimeout = errors.New("timed out")

// final marks an error that another attempt would not mend.
type final struct{ error }

func (f final) Unwrap() error { return f.error }

// refused is an answer whose status is no success.
type refused struct {
	response *http.Response
	message  string
}

func (r *refused) Error() string { return r.message }

func (c *Client) refusal(response *http.Response) error {
	const read = 64 << 10
	message := strings.TrimSpace(fmt.Sprintf("the service answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if origin := Origin(response.Request.URL); origin != c.origin {
		message += fmt.Sprintf(" at %s, which is another origin and so got no credentials", origin)
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, read)) // the status is the news
	if excerpt := c.Excerpt(body); excerpt != "" && !strings.HasPrefix(excerpt, "<") {
		message += ": " + excerpt
	}
	return &refused{response, message}
}

// Do sends a request and writes the answer's whole body into a sink. It tries again
// after 429, 5xx, a dropped connection or silence. Its errors name no URL.
func (c *Client) Do(ctx context.Context, request Request, into Sink) (Answer, error) {
	started := time.Now()
	for attempts := 1; ; attempts++ {
		answer, err := c.attempt(ctx, request, into)
		if err == nil {
			return answer, nil
		}
		if ctx.Err() != nil {
			return answer, ctx.Err()
		}
		var response *http.Response
		if refusal, ok := errors.AsType[*refused](err); ok {
			response = refusal.response
		}
		wait := retryablehttp.DefaultBackoff(firstWait, patience, attempts-1, response)
		switch {
		case !mayPass(err, response):
			return answer, c.hide(err)
		case wait > maxRetryAfter:
			return answer, c.hide(diag.Errorf("%w", err).
				Hintf("it asks for a wait of %s, and the limit is %s", wait.Round(time.Second), maxRetryAfter))
		case attempts == maxAttempts || errors.Is(err, errTimeout) && time.Since(started) >= patience:
			return answer, c.hide(diag.Errorf("%w", err).Hintf("gave up after attempt %d", attempts))
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// mayPass reports whether a failure is of a kind that time mends. response is nil if there was none.
func mayPass(err error, response *http.Response) bool {
	if response != nil {
		status := response.StatusCode
		return status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status/100 == 5 && status != http.StatusNotImplemented
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, isFinal := errors.AsType[final](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !isFinal && !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}
