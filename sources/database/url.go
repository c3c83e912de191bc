package database

import (
	"cmp"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/sources/database/driver"
	"decant/sources/database/mysql"
	"decant/sources/database/postgres"
)

// commonOptions are the options that any server's URL may have, and optionNames those that some may.
var (
	commonOptions = []string{"user", "socket", "host", "sslmode", "sslrootcert", "sslcert", "sslkey", "connect_timeout"}
	optionNames   = slices.Concat(commonOptions, mysql.Dialect{}.Traits().Settings, postgres.Dialect{}.Traits().Settings)
)

// parseURL reads a server's URL. Its errors never quote the text, in which a misplaced password may stand anywhere.
func parseURL(text, password string) (Address, error) {
	clean, inURL := SplitPassword(text)
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(clean, "jdbc:"), "://")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // as in mysql+pymysql
	dialect, known := schemes[scheme]
	if !known {
		return Address{}, diag.Usagef("a database is written as mysql://user@host:port/name, postgresql://user@host:port/name, " +
			"FILE.db or a saved connection's name")
	}
	a := Address{dialect: dialect, endpoint: driver.Endpoint{Password: cmp.Or(password, unescape(inURL)), TLS: url.Values{}, Settings: url.Values{}}}
	e := &a.endpoint
	if at := endOfUser(rest); at >= 0 {
		e.User = unescape(rest[:at])
		rest = rest[at+1:]
	}
	rest, query, _ := strings.Cut(rest, "?")
	server, name, _ := strings.Cut(rest, "/")
	e.Database = unescape(name)
	e.Host = unescape(server)
	if host, port, err := net.SplitHostPort(e.Host); err == nil {
		e.Host, e.Port = host, port
	}
	e.Host = strings.Trim(e.Host, "[]")
	_, portErr := strconv.ParseUint(e.Port, 10, 16)
	if e.Port != "" && portErr != nil || strings.Contains(e.Host, ":") && net.ParseIP(e.Host) == nil {
		return a, diag.Usagef("the database's port is not a number").
			Hintf("write %s://user@host:%s/name", scheme, dialect.Traits().DefaultPort)
	}
	options := url.Values{}
	allowed := slices.Concat(commonOptions, dialect.Traits().Settings)
	for option := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' }) {
		key, value, _ := strings.Cut(option, "=")
		if !slices.Contains(allowed, key) {
			return a, diag.Usagef("the database's URL has an unknown option").Hintf("%s", diag.Suggest(key, allowed))
		}
		switch {
		case strings.HasPrefix(key, "ssl"):
			e.TLS.Set(key, unescape(value))
		case slices.Contains(commonOptions, key):
			options.Set(key, unescape(value))
		default:
			e.Settings.Set(key, unescape(value))
		}
	}
	seconds, err := strconv.ParseUint(cmp.Or(options.Get("connect_timeout"), "0"), 10, 31)
	if err != nil {
		return a, diag.Usagef("the database's connect_timeout is not a whole number of seconds")
	}
	e.Timeout = time.Duration(seconds) * time.Second
	e.User = cmp.Or(options.Get("user"), e.User)
	e.Host = cmp.Or(options.Get("socket"), options.Get("host"), e.Host)
	return a, nil
}

// unescape reads %41 as A. Text with a % that starts no escape was not escaped, and stays.
func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

var (
	anOption       = `(?:` + strings.Join(optionNames, "|") + `)=`
	firstOption    = regexp.MustCompile(`\?` + anOption)
	passwordOption = regexp.MustCompile(`(?is)([?&; ])(?:ssl)?(?:password|passwd|pass|pwd)=(.*?)(?:&(` + anOption + `)|$)`)
)

// endOfUser finds the @ after the user and password, either of which may hold another.
func endOfUser(text string) int {
	for _, option := range firstOption.FindAllStringIndex(text, -1) {
		before := text[:option[0]]
		if at := strings.LastIndex(before, "@"); at >= 0 || !strings.Contains(before, ":") || strings.Contains(before, "/") {
			return at
		}
	}
	return strings.LastIndex(text, "@")
}

// SplitPassword returns a URL without its password, and the password as it was written.
// Any character may stand unescaped in it.
func SplitPassword(text string) (clean, password string) {
	if _, isFile := FileOf(text); isFile {
		return text, ""
	}
	for {
		match := passwordOption.FindStringSubmatchIndex(text)
		if match == nil {
			break
		}
		// The groups are the separator, the password and the start of the next option.
		password += text[match[4]:match[5]]
		if match[6] < 0 {
			text = text[:match[0]]
		} else {
			text = text[:match[3]] + text[match[6]:]
		}
	}
	start := 0
	if scheme := strings.Index(text, "://"); scheme >= 0 {
		start = scheme + len("://")
	}
	at := start + max(0, endOfUser(text[start:]))
	// The colon in ${env:USER} is no separator.
	colon := strings.Index(strings.ReplaceAll(text[start:at], "${env:", "${env_"), ":")
	if colon < 0 {
		return text, password
	}
	return text[:start+colon] + text[at:], text[start+colon+1:at] + password
}
