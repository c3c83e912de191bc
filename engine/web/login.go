package web

import (
	"context"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/extract"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Login is a request whose answer holds the token for a service.
type Login struct {
	URL     spec.Template    `label:"Login URL" spec:"required" help:"The address that gives out tokens"`
	Body    spec.Tree        `label:"Login body" help:"What is posted: text, or YAML that is sent as JSON, or as a form if it has OAuth2's grant_type"`
	Headers spec.Map[string] `label:"Login headers" help:"Sent with the login only"`
	Token   spec.JSONPath    `label:"Token is at" spec:"required" help:"The path to the token in the answer, as in $.access_token"`
}

// HeaderTemplates is headers whose values are left as written, since they may hold a ${token} that is not known yet.
type HeaderTemplates = spec.Map[spec.Tree]

const (
	tokenParam    = "token"
	maxLoginBytes = 1_000_000
)

// ResolveHeaders returns headers with their references replaced.
func ResolveHeaders(templates HeaderTemplates, params spec.Params) (headers spec.Map[string], err error) {
	for _, header := range templates {
		if !header.Value.IsScalar() {
			return nil, spec.At(header.Value.Value,
				diag.Usagef("headers takes one value").Hintf("put quotes around text that starts with [ or {"))
		}
		value, err := params.Text(header.Value.Text())
		if err != nil {
			return nil, spec.At(header.Value.Value, err)
		}
		headers = append(headers, spec.Entry[string]{Key: header.Key, Value: value})
	}
	return headers, nil
}

// WithToken returns params in which ${token} is a login's token.
func WithToken(params spec.Params, token string) spec.Params {
	values := map[string]spec.Param{}
	maps.Copy(values, params.Values)
	values[tokenParam] = spec.Param{Value: token, Outside: true}
	params.Values = values
	return params
}

// TokenUses is where a service takes a login's token. Its texts are as the recipe writes them.
type TokenUses struct {
	Headers HeaderTemplates
	// Query holds the pairs of the URL's query that have the token.
	Query string
}

// UsesToken reports whether a template refers to a login's token.
func UsesToken(template string) bool {
	return strings.Contains(strings.ReplaceAll(template, "$${", ""), "${"+tokenParam+"}")
}

// CutTokenQuery parts a URL's template into the pairs of its query that use a login's token, and the URL without them.
func CutTokenQuery(template string) (rest, query string) {
	parts := splitURL(strings.TrimSpace(template))
	if !UsesToken(parts.query) {
		return template, ""
	}
	pairs := strings.Split(parts.query[1:], "&")
	using := slices.DeleteFunc(slices.Clone(pairs), func(pair string) bool { return !UsesToken(pair) })
	parts.query = strings.TrimSuffix("?"+strings.Join(slices.DeleteFunc(pairs, UsesToken), "&"), "?")
	return parts.String(), strings.Join(using, "&")
}

// credentials is a token, put in the places where the service takes it.
type credentials struct {
	headers http.Header
	query   url.Values
}

// addTo puts the token into a request. It takes the place of an older one that a next link repeats.
func (p *credentials) addTo(request *http.Request) {
	maps.Copy(request.Header, p.headers)
	for _, name := range slices.Sorted(maps.Keys(p.query)) {
		request.URL.RawQuery = WithQueryValue(request.URL.RawQuery, name, p.query.Get(name))
	}
}

// session is a client's login, and the token that it last gave.
type session struct {
	name      string
	client    *Client
	request   Request
	tokenPath string
	uses      TokenUses
	params    spec.Params

	mu      sync.Mutex
	granted *credentials // nil before the first login
	tokens  []string     // the encodings of every token so far, for Redact
}

// UseLogin makes the client log in before its first request, and again at a 401.
func (c *Client) UseLogin(login Login, uses TokenUses, params spec.Params) error {
	if uses.Query == "" && !slices.ContainsFunc(uses.Headers, func(h spec.Entry[spec.Tree]) bool { return UsesToken(h.Value.Text()) }) {
		return diag.Usagef("neither a header nor the URL's query uses the login's token").
			Hintf(`add it, as in headers: {Authorization: "Bearer ${token}"} or ?access_token=${token}`)
	}
	if _, err := uses.with("", params); err != nil {
		return err
	}
	if _, err := extract.Compile(rel.Paths{Fields: []string{string(login.Token)}}); err != nil {
		return err
	}
	address, err := Expand(string(login.URL), params)
	if err != nil {
		return err
	}
	bodyHeaders := login.Headers
	if login.Body.Get("grant_type") != nil { // RFC 6749 asks for a form. A Content-Type of the recipe's comes later, and wins.
		bodyHeaders = slices.Concat(spec.Map[string]{{Key: "Content-Type", Value: formType}}, login.Headers)
	}
	request := Request{Method: http.MethodGet, URL: address, Limit: maxLoginBytes}
	request.Body, err = NewBody(login.Body.Value, bodyHeaders, params)
	if err != nil {
		return err
	}
	if request.Body.Text != "" {
		request.Method = http.MethodPost
	}
	written := spec.Mapping("login", spec.Mapping("url", string(login.URL)).With("body", login.Body.Value))
	asker, err := NewClient(address, Options{Headers: login.Headers, Timeout: c.timeout.String()}, Secrets(written, params)...)
	if err != nil {
		return err
	}
	asker.originOnly, asker.firstWait = true, c.firstWait
	if asker.origin == c.origin {
		asker.limiter = c.limiter
	}
	c.secrets = append(c.secrets, asker.secrets...)
	c.session = &session{
		name: Name(string(login.URL), params), client: asker, request: request,
		tokenPath: string(login.Token), uses: uses, params: params,
	}
	return nil
}

// doLoggedIn is Do for a client with a login. A request logs in again once at most, so a token that never works is an error.
func (c *Client) doLoggedIn(ctx context.Context, request Request, into Sink) (Answer, error) {
	if granted, _ := c.session.current(); granted == nil {
		if err := c.logIn(ctx); err != nil {
			return Answer{}, err
		}
	}
	answer, err := c.doWithRetries(ctx, request, into)
	if StatusOf(err) != http.StatusUnauthorized {
		return answer, err
	}
	if err := c.logIn(ctx); err != nil {
		return Answer{}, err
	}
	answer, err = c.doWithRetries(ctx, request, into)
	if StatusOf(err) == http.StatusUnauthorized {
		return answer, diag.Errorf("%w", err).Hintf("it refuses the token of a new login too")
	}
	return answer, err
}

// logIn gets a new token. Its error has no cause, so that the login's status is never taken for the service's.
func (c *Client) logIn(ctx context.Context) error {
	err := c.session.renew(ctx)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	parts := diag.From(c.redactError(err))
	return &diag.Error{Reason: "the login at " + c.session.name + " failed: " + parts.Reason, Hint: parts.Hint}
}

func (s *session) renew(ctx context.Context) error {
	text, _, err := s.client.Bytes(ctx, s.request)
	if err != nil {
		return err
	}
	token, err := tokenIn(text, s.tokenPath)
	if err != nil {
		return err
	}
	granted, err := s.uses.with(token, s.params)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.granted, s.tokens = granted, slices.Concat(s.tokens, encodings([]string{token}))
	return nil
}

// with returns the places with a token in them.
func (u TokenUses) with(token string, params spec.Params) (*credentials, error) {
	params = WithToken(params, token)
	headers, err := ResolveHeaders(u.Headers, params)
	if err != nil {
		return nil, err
	}
	query, err := params.Expand(u.Query, func(param spec.Param) string { return Escape(param.Value) })
	if err != nil {
		return nil, err
	}
	p := &credentials{headers: http.Header{}}
	p.query, err = url.ParseQuery(query)
	if err != nil {
		return nil, diag.Usagef("the URL's query is not well formed around ${token}").Hintf("write %% as %%25 and ; as %%3B")
	}
	return p, setHeaders(p.headers, headers)
}

// tokenIn returns the token in a login's answer. Its errors quote no value, since any may be a token.
func tokenIn(text []byte, path string) (string, error) {
	document, err := extract.ParseDocument(text)
	if err != nil {
		return "", diag.Errorf("its answer is not JSON")
	}
	token, err := document.Value(path)
	if err != nil {
		return "", err
	}
	if _, isContainer := token.Len(); token.Form != engine.Null && token.Text != "" && !isContainer {
		return token.Text, nil
	}
	outline, err := document.Outline()
	if err != nil {
		return "", err
	}
	return "", diag.Errorf("there is no token at %s", path).Hintf("the answer has %s", diag.List(outline.Others()))
}

// current returns the credentials to send and the tokens to hide. A nil session has neither.
func (s *session) current() (*credentials, []string) {
	if s == nil {
		return nil, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.granted, s.tokens
}
