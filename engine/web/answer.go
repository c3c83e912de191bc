package web

import (
	"bytes"
	"cmp"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/htmlindex"

	"decant/engine/diag"
)

// Answer is what a service sent beside the body.
type Answer struct {
	Status int
	Header http.Header
	// URL is where the body came from, after any redirect.
	URL *url.URL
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
	name, params, _ := mime.ParseMediaType(a.Header.Get("Content-Type")) // A malformed header counts as none.
	charset = strings.ToLower(params["charset"])
	if charset == "utf-8" || charset == "utf8" {
		charset = ""
	}
	return name, charset
}

// decode turns a body into UTF-8 from the given encoding, or else from the one that the answer states.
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
