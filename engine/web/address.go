package web

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"decant/engine/diag"
	"decant/engine/spec"
)

// Escape writes text as a value in any part of a URL.
func Escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// escapeTyped escapes what people type in a query and a request cannot carry, such as spaces and Chinese.
func escapeTyped(query string) string {
	return untransmittable.ReplaceAllStringFunc(query, Escape)
}

var untransmittable = regexp.MustCompile(`[^!-~]+|["<>]`)

// Expand returns the URL that a template stands for. A parameter is escaped, unless the URL begins with it.
func Expand(template string, params spec.Params) (*url.URL, error) {
	text, err := params.Expand(strings.TrimSpace(template), func(param spec.Param) string {
		if param.Offset == 0 {
			return strings.TrimSpace(param.Value)
		}
		return Escape(param.Value)
	})
	if err != nil {
		return nil, err
	}
	return Parse(text)
}

// Parse reads an http or https URL. Its errors quote none of it, since any part may be a password.
func Parse(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil {
		return nil, diag.Usagef("the URL is not well formed").
			Hintf("in a password or a path, write %% as %%25, # as %%23, / as %%2F and ? as %%3F")
	}
	if address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil, diag.Usagef("a URL starts with http:// or https:// and a host")
	}
	return address, nil
}

// Name returns a template as people are shown it: without user, password and query,
// and with the parameters that came from outside the recipe left as references.
func Name(template string, params spec.Params) string {
	name, _ := params.Expand(strings.TrimSpace(template), func(param spec.Param) string { // Expand reports the error
		if param.Outside {
			return "${" + param.Name + "}"
		}
		return param.Value
	})
	parts := splitURL(name)
	return parts.scheme + parts.host + parts.path
}

// urlParts is a URL or its template, cut so that the parts add up to it.
type urlParts struct{ scheme, user, host, path, query, fragment string }

var urlShape = regexp.MustCompile(`(?s)^(\w+://)?([^/?#]*@)?([^/?#]*)([^?#]*)(\?[^#]*)?(.*)$`)

func splitURL(text string) urlParts {
	m := urlShape.FindStringSubmatch(text)
	return urlParts{m[1], m[2], m[3], m[4], m[5], m[6]}
}

// Origin returns a URL's scheme, host and port, in one spelling.
func Origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// QueryValue returns a parameter of a query string or form.
func QueryValue(query, name string) (string, bool) {
	values, _ := url.ParseQuery(query) // it keeps the pairs that it can read
	return values.Get(name), values.Has(name)
}

// WithQueryValue sets one parameter of a query string or form, and leaves the others as they are written.
func WithQueryValue(query, name, value string) string {
	pairs := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
		_, named := QueryValue(pair, name)
		return named || pair == ""
	})
	return strings.Join(append(pairs, Escape(name)+"="+Escape(value)), "&")
}

var (
	linkValue    = regexp.MustCompile(`<([^>]*)>((?:"[^"]*"|[^",<])*)`)
	linkRelation = regexp.MustCompile(`(?i);\s*rel\s*=\s*(?:"([^"]*)"|([^;\s]*))`)
)

// NextLink returns the target of the Link header's "next" relation (RFC 8288), or nothing.
func (a Answer) NextLink() string {
	for _, link := range linkValue.FindAllStringSubmatch(strings.Join(a.Header.Values("Link"), ","), -1) {
		relation := linkRelation.FindStringSubmatch(link[2])
		if relation != nil && slices.Contains(strings.Fields(strings.ToLower(cmp.Or(relation[1], relation[2]))), "next") {
			return link[1]
		}
	}
	return ""
}

// MediaType returns the body's stated type, and its encoding unless that is UTF-8. Either may be empty.
func (a Answer) MediaType() (name, charset string) {
	name, params, _ := mime.ParseMediaType(a.Header.Get("Content-Type")) // a malformed one states nothing
	charset = strings.ToLower(params["charset"])
	if charset == "utf-8" || charset == "utf8" {
		charset = ""
	}
	return name, charset
}

func (a Answer) decode(body []byte, given string) ([]byte, error) {
	_, stated := a.MediaType()
	charset := cmp.Or(strings.ToLower(given), stated)
	if charset == "" || charset == "utf-8" {
		return bytes.TrimPrefix(body, []byte("\ufeff")), nil
	}
	encoding, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fmt.Errorf("the answer's encoding, %s, is not known", diag.Quote(charset))
	}
	text, err := encoding.NewDecoder().Bytes(body)
	if err != nil || bytes.Contains(text, []byte("\ufffd")) {
		return nil, fmt.Errorf("the answer is not in the encoding %s", charset)
	}
	return text, nil
}

// Host returns the host of a URL as a recipe writes it, or else its Name.
func Host(written string, params spec.Params) string {
	address, err := Expand(written, params)
	if err != nil {
		return Name(written, params)
	}
	return address.Host
}
