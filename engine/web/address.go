package web

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"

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
	name, _ := params.Expand(strings.TrimSpace(template), func(param spec.Param) string { // Expand reports the error.
		if param.OutsideValues() != nil {
			return "${" + param.Name + "}"
		}
		return param.Value
	})
	return withoutCredentials(name)
}

// withoutCredentials cuts the user, the password, the query and the fragment from a URL or its template.
func withoutCredentials(text string) string {
	parts := splitURL(text)
	return parts.scheme + parts.host + parts.path
}

// urlParts is a URL or its template, cut into parts that keep their delimiters, so that joining them gives it back.
type urlParts struct{ scheme, user, host, path, query, fragment string }

var urlShape = regexp.MustCompile(`(?s)^(\w+://)?([^/?#]*@)?([^/?#]*)([^?#]*)(\?[^#]*)?(.*)$`)

func splitURL(text string) urlParts {
	m := urlShape.FindStringSubmatch(text)
	return urlParts{m[1], m[2], m[3], m[4], m[5], m[6]}
}

func (p urlParts) String() string { return p.scheme + p.user + p.host + p.path + p.query + p.fragment }

// Origin returns a URL's scheme, host and port. The host is in lower case, and the scheme's usual port is left out.
func Origin(address *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[address.Scheme]
	return address.Scheme + "://" + strings.TrimSuffix(strings.ToLower(address.Host), usualPort)
}

// withoutURL strips the URL that net/http puts in its errors, since the query may hold a token.
func withoutURL(err error) error {
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return failure.Err
	}
	return err
}

// QueryValue returns a parameter of a query string or form.
func QueryValue(query, name string) (string, bool) {
	values, _ := url.ParseQuery(query) // It returns the pairs that it can read.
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

// Host returns the host of a URL as a recipe writes it, or else its Name.
func Host(written string, params spec.Params) string {
	address, err := Expand(written, params)
	if err != nil {
		return Name(written, params)
	}
	return address.Host
}
