// Package http reads a service, paged or not, or a file on the web.
package http

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/spec"
	"decant/engine/web"
	"decant/internal/scratch"
	"decant/sources"
	"decant/sources/file"
	"decant/sources/formats/json"
	"decant/sources/http/paging"
)

func init() {
	sources.Sources.Register(sources.Kind[sources.Source]{
		Key: "url", Summary: "An HTTP service, paged or not, or a file on the web", New: func() sources.Source { return &urlSource{} },
		Claims: func(name string) bool {
			scheme, _, isURL := strings.Cut(strings.ToLower(name), "://")
			return isURL && (scheme == "http" || scheme == "https")
		},
		Locate: func(fields *spec.Value, params spec.Params) sources.Location {
			return sources.Location{Title: file.Stem(web.Name(writtenURL(fields), params))}
		},
		Server: func(fields *spec.Value, params spec.Params) sources.Server {
			hosts := []string{
				web.Host(writtenURL(fields), params), web.Host(fields.Get("login").Get("url").Text(), params),
			}
			hosts = slices.DeleteFunc(slices.Compact(hosts), func(host string) bool { return host == "" })
			return sources.Server{Host: strings.Join(hosts, ", ")}
		},
		Applies: func(fields *spec.Value, name string) bool {
			written := spec.AsWritten[urlSource](fields)
			if written.Paging != nil {
				return name != "member" && file.ReadingApplies(file.ReadFormat(json.Format.Name), "", name)
			}
			return file.ReadingApplies(written.Format, web.Name(writtenURL(fields), spec.Params{}), name)
		},
		Scrub: func(fields *spec.Value) *spec.Value {
			scrubbed, _ := web.Scrub(fields)
			return scrubbed
		},
	})
}

type urlSource struct {
	URL    spec.Template  `label:"URL" spec:"required,late" help:"The http or https address; a ${name} in it is escaped, unless it begins with one"`
	Method string         `choices:"GET|POST|get|post" form:"more" help:"By default POST if there is a body, or else GET"`
	Body   spec.Tree      `label:"Body to post" help:"What is posted: text, or YAML that is sent as JSON"`
	Paging *paging.Fields `help:"How to ask for the pages after the first"`
	OK     spec.JSONPath  `label:"Answers must meet" form:"more" help:"A filter that every answer has to meet, as in $.code == 0"`
	// Headers hides the one in Options, which would be resolved before the login has given a token.
	Headers web.HeaderTemplates `help:"Sent to the service's own origin only; ${token} is the login's, and a typed token is saved as a ${env:NAME} reference"`
	web.Options
	Login    *web.Login      `form:"more" help:"The request that gives ${token} to the headers or the URL's query; it is asked again at a 401"`
	MaxSize  string          `label:"Largest answer" default:"2GB" form:"more" help:"The limit on an answer's size, once it is unpacked"`
	Format   file.ReadFormat `form:"more" help:"By default found from the answer's type, name or content"`
	Encoding string          `label:"Text encoding" form:"more" help:"The text's encoding; by default the one that the answer states, or else UTF-8"`
	Readers  file.Readers    `spec:"union"`
	Member   string          `label:"File in the zip" form:"more" help:"The name or glob of the files to read, if the answer is a zip of several"`
	infer.Typing
}

// writtenURL returns a source's URL without the parts that wait for its login.
func writtenURL(fields *spec.Value) string {
	address := fields.Get("url").Text()
	if !fields.Get("login").IsEmpty() {
		address, _ = web.CutTokenQuery(address)
	}
	return address
}

// service is a url source that is ready to ask.
type service struct {
	name    string
	client  *web.Client
	request web.Request
}

func (s *urlSource) service(params spec.Params) (*service, error) {
	template, uses, headerParams := string(s.URL), web.TokenUses{Headers: s.Headers}, params
	if s.Login != nil {
		template, uses.Query = web.CutTokenQuery(template)
		headerParams = web.WithToken(params, "")
		if web.UsesToken(template) || web.UsesToken(s.Body.Fingerprint()) {
			return nil, diag.Usagef("the login's ${token} can stand only in headers and in the URL's query")
		}
	}
	address, err := web.Expand(template, params)
	if err != nil {
		return nil, err
	}
	limit, err := humanize.ParseBytes(s.MaxSize)
	if err != nil || limit == 0 {
		return nil, diag.About(s.MaxSize, "max_size is a size such as 500MB, not %q", s.MaxSize)
	}
	request := web.Request{Method: http.MethodGet, URL: address, Encoding: s.Encoding, Limit: int64(min(limit, 1<<60))}
	options := s.Options
	options.Headers, err = web.ResolveHeaders(s.Headers, headerParams)
	if err := cmp.Or(err, paging.Condition(s.OK).Compile()); err != nil {
		return nil, err
	}
	request.Body, err = web.NewBody(s.Body.Value, options.Headers, params)
	if err != nil {
		return nil, err
	}
	if request.Body.Text != "" {
		request.Method = http.MethodPost
	}
	request.Method = cmp.Or(strings.ToUpper(s.Method), request.Method)
	written := spec.Mapping("url", string(s.URL)).With("body", s.Body.Value)
	for _, header := range s.Headers { // a service may quote only the part that a reference gave
		written = written.With("header "+header.Key, header.Value.Value)
	}
	client, err := web.NewClient(address, options, web.Secrets(written, headerParams)...)
	if err == nil && s.Login != nil {
		err = client.UseLogin(*s.Login, uses, params)
	}
	return &service{name: web.Name(template, params), client: client, request: request}, err
}

func (s *urlSource) Open(ctx context.Context, env sources.Env) (*sources.Input, error) {
	service, err := s.service(env.Params)
	if err != nil {
		return nil, err
	}
	if s.Paging != nil {
		return s.openPages(ctx, service, env.Origins.Named(service.name))
	}
	// The whole body is fetched before any row is read, so that a dropped connection can start over.
	temporary, err := scratch.File()
	if err != nil {
		return nil, err
	}
	input := &sources.Input{Name: service.name, Close: func() { _ = temporary.Close() }} // it has no name, so nothing is lost
	if err := s.download(ctx, env, service, &download{File: temporary}, input); err != nil {
		return nil, errors.Join(err, temporary.Close())
	}
	return input, nil
}

// ProposePaging asks a url source for its first page, and returns the paging that it suggests, or nil.
func ProposePaging(ctx context.Context, fields *spec.Value, params spec.Params) (*spec.Value, error) {
	var source urlSource
	if err := spec.Decode(fields.Without("paging"), &source, params); err != nil {
		return nil, err
	}
	service, err := source.service(params)
	if err != nil {
		return nil, err
	}
	page, err := paging.Fetch(ctx, service.client, service.request)
	if err != nil {
		return nil, diag.Place{Name: service.name}.Errorf("%w", err)
	}
	return paging.Propose(service.request, page)
}
