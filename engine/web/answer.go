package web

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"mime"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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

var contentRange = regexp.MustCompile(`(\d+)-(\d+)/(\d+)$`)

// Reach reports whether the body has the start and the end of what was asked for. Only under status 206 may it lack either.
func (a Answer) Reach() (start, end bool) {
	if a.Status != http.StatusPartialContent {
		return true, true
	}
	span := contentRange.FindStringSubmatch(a.Header.Get("Content-Range"))
	if span == nil {
		return false, false
	}
	last, _ := strconv.Atoi(span[2]) // The pattern has matched digits.
	size, _ := strconv.Atoi(span[3])
	return span[1] == "0", last+1 >= size
}

// MediaType returns the body's stated type, or nothing.
func (a Answer) MediaType() string {
	name, _, _ := mime.ParseMediaType(a.Header.Get("Content-Type")) // A malformed header counts as none.
	return name
}

// Charset returns the body's stated encoding. It returns nothing for UTF-8 and for a label that names no encoding, such as binary.
// Servers put Latin-1 on whatever they send, so that label does not hold for a body that is valid UTF-8.
func (a Answer) Charset(body io.Reader) string {
	_, params, _ := mime.ParseMediaType(a.Header.Get("Content-Type")) // A malformed header counts as none.
	stated, err := htmlindex.Get(params["charset"])
	if err != nil || stated == unicode.UTF8 {
		return ""
	}
	if stated == charmap.Windows1252 {
		if _, err := io.Copy(io.Discard, transform.NewReader(body, encoding.UTF8Validator)); err == nil {
			return ""
		}
	}
	return strings.ToLower(params["charset"])
}

// Decode turns a body into UTF-8 from the given encoding, or else from the one that the answer states.
func (a Answer) Decode(body []byte, given string) ([]byte, error) {
	charset := cmp.Or(strings.ToLower(given), a.Charset(bytes.NewReader(body)))
	if charset == "" || charset == "utf-8" {
		return bytes.TrimPrefix(body, []byte("\ufeff")), nil
	}
	named, err := htmlindex.Get(charset)
	if err != nil {
		return nil, fmt.Errorf("the answer's encoding, %s, is not known", diag.Quote(charset))
	}
	text, err := named.NewDecoder().Bytes(body)
	if err != nil || bytes.Contains(text, []byte("\ufffd")) {
		return nil, fmt.Errorf("the answer is not in the encoding %s", charset)
	}
	return text, nil
}
