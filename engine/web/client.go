// Package web asks HTTP services, for the url source and the fetch step. It retries,
// keeps credentials to one origin, and keeps tokens out of errors and saved recipes.
package web

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/dustin/go-humanize"
	"golang.org/x/time/rate"

	"decant/engine/diag"
	"decant/engine/spec"
)

// Options holds the recipe's fields that say how a service is asked.
type Options struct {
	Headers spec.Map[string] `form:"more" help:"Sent to the service's own origin only; a token is saved as a ${env:NAME} reference"`
	Timeout string           `default:"30s" form:"more" help:"How long the service may stay silent"`
	Rate    string           `label:"Rate limit" form:"more" help:"The most requests in a second, minute or hour, as in 5/s, 100/m or 1000/h"`
}

// Client asks one service. It is safe for use from many goroutines.
type Client struct {
	origin string
	// originOnly refuses any request to another origin. Without it, such a request is sent without credentials.
	originOnly bool

	headers http.Header
	timeout time.Duration
	// firstWait is the wait before the second attempt.
	firstWait time.Duration
	limiter   *rate.Limiter
	// secrets holds the texts that Redact removes.
	secrets []string
	session *session // nil without a login
}

var headerName = regexp.MustCompile("^[\\w!#$%&'*+.^`|~-]+$")

// NewClient returns the client for the service at an address. No message shows any of secrets.
func NewClient(address *url.URL, options Options, secrets ...string) (c *Client, err error) {
	c = &Client{origin: Origin(address), headers: http.Header{}, firstWait: firstWait}
	c.timeout, err = time.ParseDuration(options.Timeout)
	if err != nil || c.timeout <= 0 {
		return nil, diag.About(options.Timeout, "timeout is a time such as 30s or 2m, not %q", options.Timeout)
	}
	c.limiter, err = parseRate(options.Rate)
	if err != nil {
		return nil, err
	}
	if user := address.User; user != nil {
		password, _ := user.Password()
		(&http.Request{Header: c.headers}).SetBasicAuth(user.Username(), password)
	}
	if err := setHeaders(c.headers, options.Headers); err != nil {
		return nil, err
	}
	c.secrets = encodings(append(secretsOf(address, c.headers), secrets...))
	return c, nil
}

func setHeaders(into http.Header, headers spec.Map[string]) error {
	for _, header := range headers {
		value := strings.TrimSpace(header.Value)
		if strings.ContainsFunc(value, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
			return diag.Usagef("the header %s holds a line break or another control character", header.Key)
		}
		if !headerName.MatchString(header.Key) {
			return diag.About(header.Key, "a header's name has only letters, digits and dashes").
				Hintf("write headers as {Name: value}")
		}
		into.Set(header.Key, value)
	}
	into.Del("Accept-Encoding") // The transport decompresses a body only if it set this header itself.
	return nil
}

var secondsIn = map[string]float64{"": 1, "s": 1, "second": 1, "m": 60, "min": 60, "minute": 60, "h": 3600, "hour": 3600}

func parseRate(text string) (*rate.Limiter, error) {
	if text == "" {
		return rate.NewLimiter(rate.Inf, 1), nil
	}
	number, unit, _ := strings.Cut(strings.ReplaceAll(text, " ", ""), "/")
	count, err := strconv.ParseFloat(number, 64)
	seconds, known := secondsIn[unit]
	if err != nil || !known || !(count > 0) {
		return nil, diag.About(text, "rate is written as in 5/s, 100/m or 1000/h, not %q", text)
	}
	return rate.NewLimiter(rate.Limit(count/seconds), 1), nil
}

// Request is one request to a service, which may take several attempts.
type Request struct {
	Method string
	URL    *url.URL
	Body   Body
	// Encoding overrides the encoding that the answer states. Only Bytes uses it.
	Encoding string
	// Limit bounds the answer's size in bytes, once it is decompressed.
	Limit int64
	// Final is a status that is not tried again, though it usually would be.
	Final int
	// Paged takes a partial answer that states its range, since the caller will ask for the rest.
	Paged bool
}

// Sink takes a body. It is reset when a dropped connection makes the body start over.
type Sink interface {
	io.Writer
	Reset()
}

// ErrPartial is the error for an answer that has only a part of what was asked for.
var ErrPartial = errors.New("the service answered 206 Partial Content, so the rest is missing")

// ErrTooLarge is the error for a body beyond its request's limit.
var ErrTooLarge = errors.New("the answer is larger than the limit")

// TooLarge returns ErrTooLarge with its limit.
func TooLarge(limit int64) error {
	return permanent{fmt.Errorf("%w of %s", ErrTooLarge, humanize.Bytes(uint64(limit)))}
}

// Bytes is Do for a body that is held in memory. Its text is turned into UTF-8.
func (c *Client) Bytes(ctx context.Context, request Request) ([]byte, Answer, error) {
	var body bytes.Buffer
	answer, err := c.Do(ctx, request, &body)
	if err != nil {
		return nil, answer, err
	}
	text, err := answer.Decode(body.Bytes(), request.Encoding)
	return text, answer, err
}

// attempt asks once, and reads the whole body.
func (c *Client) attempt(ctx context.Context, request Request, into Sink) (Answer, error) {
	if err := c.limiter.Wait(ctx); err != nil {
		return Answer{}, permanent{err}
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("%w after %s of silence", errTimeout, c.timeout)) })
	defer silence.Stop()

	response, err := c.send(ctx, request)
	if err != nil {
		return Answer{}, cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = response.Body.Close() }() // It was only read.
	if response.StatusCode/100 != 2 || response.StatusCode == http.StatusAccepted {
		return Answer{}, c.statusError(response)
	}
	answer := Answer{Status: response.StatusCode, Header: response.Header, URL: response.Request.URL}
	isMeant := c.headers.Get("Range") != "" || request.Paged && answer.Header.Get("Content-Range") != ""
	if start, end := answer.Reach(); (!start || !end) && !isMeant {
		return Answer{}, permanent{ErrPartial}
	}
	if response.ContentLength > request.Limit {
		return Answer{}, TooLarge(request.Limit)
	}
	into.Reset()
	write := writerFunc(func(part []byte) (int, error) {
		silence.Reset(c.timeout)
		size, err := into.Write(part)
		if err != nil {
			return size, permanent{err}
		}
		return size, nil
	})
	size, err := io.Copy(write, io.LimitReader(response.Body, request.Limit+1))
	if err != nil {
		return Answer{}, cmp.Or(context.Cause(ctx), err)
	}
	if size > request.Limit {
		return Answer{}, TooLarge(request.Limit)
	}
	return answer, nil
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func (c *Client) send(ctx context.Context, request Request) (*http.Response, error) {
	address := *request.URL
	address.User = nil // The guard sends it as a header, and only to its own origin.
	address.RawQuery = escapeTyped(address.RawQuery)
	asked, err := http.NewRequestWithContext(ctx, request.Method, address.String(), strings.NewReader(request.Body.Text))
	if err != nil {
		return nil, permanent{withoutURL(err)}
	}
	if request.Body.Text != "" {
		asked.Header.Set("Content-Type", request.Body.Type)
	}
	asked.Header.Set("User-Agent", "decant")
	response, err := (&http.Client{Transport: guard{c}, CheckRedirect: checkRedirect}).Do(asked)
	return response, withoutURL(err)
}

const maxRedirects = 10

func checkRedirect(next *http.Request, before []*http.Request) error {
	next.Header.Del("Referer") // It would pass on the query string, which may hold a token.
	if len(before) > maxRedirects {
		return permanent{fmt.Errorf("the service redirected more than %d times", maxRedirects)}
	}
	return nil
}

// MaxConcurrency is the most requests that may be open at once.
const MaxConcurrency = 32

// transport is shared by all clients, so that a new preview reuses the connections of the last.
var transport = func() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConnsPerHost = MaxConcurrency
	return t
}()

// guard sees every request, those of redirects too. Credentials are added here and nowhere else.
type guard struct{ *Client }

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	switch origin := Origin(request.URL); {
	case origin == g.origin:
		request = request.Clone(request.Context())
		maps.Copy(request.Header, g.headers)
		if granted, _ := g.session.current(); granted != nil {
			granted.addTo(request)
		}
		request.Host = cmp.Or(g.headers.Get("Host"), request.Host)
	case g.originOnly || request.URL.Scheme != "http" && request.URL.Scheme != "https":
		return nil, permanent{fmt.Errorf("it leads to %s, which is outside %s", origin, g.origin)}
	case request.ContentLength > 0:
		return nil, permanent{fmt.Errorf("it leads to %s, and the request's body goes only to %s", origin, g.origin)}
	}
	response, err := transport.RoundTrip(request)
	if err == nil && hasMoved(request, response) {
		response.StatusCode = http.StatusTemporaryRedirect // At a 301 or 302, net/http would send a GET with no body.
	}
	return response, err
}

// hasMoved reports whether a redirect asks for the same request elsewhere.
// A 302 to another path at another origin is taken to lead to the result, as a 303 does.
func hasMoved(request *http.Request, response *http.Response) bool {
	target, err := response.Location()
	if err != nil {
		return false
	}
	return response.StatusCode == http.StatusMovedPermanently ||
		response.StatusCode == http.StatusFound && (Origin(target) == Origin(request.URL) || path.Clean(target.Path) == path.Clean(request.URL.Path))
}
