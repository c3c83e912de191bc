package web

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"

	"decant/engine/diag"
)

// The waits between attempts double from firstWait, which makes 31.5 seconds in all.
const (
	maxAttempts = 7
	firstWait   = 500 * time.Millisecond
	maxWait     = 30 * time.Second
	// maxSilence is the time after which an attempt that timed out is not repeated.
	maxSilence = 30 * time.Second
	// maxRetryAfter is the longest wait that a service may ask for.
	maxRetryAfter = 5 * time.Minute
)

var errTimeout = errors.New("timed out")

// permanent marks an error that another attempt would not mend.
type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// statusError is the error for an answer whose status is not 2xx, or is 202.
type statusError struct {
	response *http.Response
	message  string
}

func (r *statusError) Error() string { return r.message }

// StatusOf returns the status with which a service refused a request, or 0 for any other error.
func StatusOf(err error) int {
	if failure, ok := errors.AsType[*statusError](err); ok {
		return failure.response.StatusCode
	}
	return 0
}

// isNotFound reports whether the service answered that it has nothing at the URL.
func isNotFound(err error) bool {
	return StatusOf(err) == http.StatusNotFound || StatusOf(err) == http.StatusGone
}

// statusError quotes the start of the body, unless that is HTML or XML.
func (c *Client) statusError(response *http.Response) error {
	message := strings.TrimSpace(fmt.Sprintf("the service answered %d %s", response.StatusCode, http.StatusText(response.StatusCode)))
	if response.StatusCode == http.StatusAccepted {
		message += ", so the data is not ready"
	}
	if origin := Origin(response.Request.URL); origin != c.origin {
		message += fmt.Sprintf(" at %s, which is another origin and so got no credentials", origin)
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, excerptBytes)) // The status is reported even if the body breaks off.
	if text, err := (Answer{Header: response.Header}).Decode(body, ""); err == nil {
		body = text
	}
	body = bytes.TrimSpace(body)
	if len(body) > 0 && body[0] != '<' {
		message += ": " + c.Excerpt(body)
	}
	return &statusError{response, message}
}

// Do sends a request and writes the answer's whole body into a sink. It tries again
// after 429, 5xx, a Retry-After, a dropped connection or silence. Its errors name no URL.
func (c *Client) Do(ctx context.Context, request Request, into Sink) (Answer, error) {
	if c.session != nil {
		return c.doLoggedIn(ctx, request, into)
	}
	return c.doWithRetries(ctx, request, into)
}

func (c *Client) doWithRetries(ctx context.Context, request Request, into Sink) (Answer, error) {
	started := time.Now()
	for attempts := 1; ; attempts++ {
		answer, err := c.attempt(ctx, request, into)
		if err == nil {
			return answer, nil
		}
		if ctx.Err() != nil {
			return answer, ctx.Err()
		}
		var response, asking *http.Response
		if failure, ok := errors.AsType[*statusError](err); ok {
			response = failure.response
			// The library reads Retry-After only under 429 and 503.
			asking = &http.Response{StatusCode: http.StatusTooManyRequests, Header: response.Header}
		}
		wait := retryablehttp.DefaultBackoff(c.firstWait, maxWait, attempts-1, asking)
		switch {
		case !isTransient(err, request, response):
			return answer, c.redactError(err)
		case wait > maxRetryAfter:
			return answer, c.redactError(diag.Errorf("%w", err).
				Hintf("it asks for a wait of %s, and the limit is %s", wait.Round(time.Second), maxRetryAfter))
		case attempts == maxAttempts || errors.Is(err, errTimeout) && time.Since(started) >= maxSilence:
			return answer, c.redactError(diag.Errorf("%w", err).Hintf("gave up after attempt %d", attempts))
		}
		select {
		case <-ctx.Done():
			return answer, ctx.Err()
		case <-time.After(wait):
		}
	}
}

// isTransient reports whether a failure may be gone at the next attempt. response is nil if there was none.
func isTransient(err error, request Request, response *http.Response) bool {
	if response != nil {
		status := response.StatusCode
		if status == request.Final || status == http.StatusAccepted && request.Method == http.MethodPost { // it would start the job again
			return false
		}
		serverFault := status/100 == 5 && status != http.StatusNotImplemented
		return serverFault || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout ||
			response.Header.Get("Retry-After") != ""
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return !lookup.IsNotFound
	}
	_, isPermanent := errors.AsType[permanent](err)
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return !isPermanent && !untrusted && !errors.Is(err, http.ErrSchemeMismatch)
}
