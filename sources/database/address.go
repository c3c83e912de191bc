// Package database reads tables and queries from database servers.
package database

import (
	"net/url"
	"strings"

	"decant/engine/fault"
)

// Address says how to reach a database.
type Address struct {
	url      *url.URL // without the password
	password string
}

// Parse reads a database's URL. Any character may stand unescaped in its password.
func Parse(text, password string) (Address, error) {
	clean, inURL := SplitPassword(text)
	parsed, err := url.Parse(clean)
	if err != nil || parsed.Scheme == "" {
		return Address{}, fault.Usagef("a database is written as mysql://user@host:port/name")
	} else if parsed.Scheme != "mysql" && parsed.Scheme != "mariadb" {
		return Address{}, fault.Unknown("kind of database", parsed.Scheme, []string{"mysql", "mariadb"})
	}
	if password == "" {
		if password, err = url.PathUnescape(inURL); err != nil {
			password = inURL
		}
	}
	return Address{url: parsed, password: password}, nil
}

// SplitPassword returns a URL without its password, and the password as it was written.
func SplitPassword(text string) (clean, password string) {
	scheme, rest, _ := strings.Cut(text, "://")
	at := strings.LastIndex(rest, "@")
	if at < 0 {
		return text, ""
	}
	// The colon in ${env:USER} is no separator.
	colon := strings.Index(strings.ReplaceAll(rest[:at], "${env:", "${env_"), ":")
	if colon < 0 {
		return text, ""
	}
	return scheme + "://" + rest[:colon] + rest[at:], rest[colon+1 : at]
}

// String returns the URL without the password.
func (a Address) String() string { return a.url.String() }
