// Package database reads and writes the tables of MySQL, MariaDB, PostgreSQL and SQLite.
// What differs between them is in a dialect and a wire for each.
package database

import (
	"cmp"
	"maps"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sources"
)

// Address says how to reach a database.
type Address struct {
	// File is a SQLite database's path. The other fields are a server's.
	File string
	// Named says that it is a saved connection.
	Named bool

	dialect                *dialect
	user, host, port, name string
	password               string
	options                url.Values
	prompt                 sources.PasswordPrompt // nil if nobody can be asked
}

var schemes = map[string]*dialect{
	"mysql": mysqlDialect, "mariadb": mysqlDialect, "postgres": postgresDialect, "postgresql": postgresDialect,
}

var optionNames = []string{"user", "socket", "host", "sslmode", "sslrootcert", "sslcert", "sslkey"}

const filePrefix = "sqlite://"

// FileOf returns the path that text names, if it names a SQLite database.
func FileOf(text string) (path string, ok bool) {
	path, ok = strings.CutPrefix(text, filePrefix)
	if ok {
		return path, true
	}
	return text, !strings.Contains(text, "://") && slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(text)))
}

// FileURL returns the text that names the SQLite database at a path.
func FileURL(path string) string {
	if _, ok := FileOf(path); ok {
		return path
	}
	return filePrefix + path
}

// Resolve reads a recipe's name for a database: a URL, a SQLite file or a saved connection.
// A password that is given overrides the one in the URL.
func Resolve(written, password string, params spec.Params) (Address, error) {
	text, err := params.Text(written)
	if err != nil {
		return Address{}, err
	}
	if path, ok := FileOf(text); ok {
		outside := false
		_, err := params.Expand(strings.TrimPrefix(written, filePrefix), func(param spec.Param) string {
			outside = outside || param.Outside && param.Offset == 0
			return ""
		})
		if !outside && !filepath.IsAbs(path) {
			path = filepath.Join(params.Folder, path)
		}
		return Address{File: path, dialect: sqliteDialect}, err
	}
	if name := strings.TrimPrefix(text, namePrefix); connectionName.MatchString(name) {
		return resolveSaved(name, password)
	}
	text, err = params.Expand(written, func(param spec.Param) string {
		if param.Offset == 0 {
			return param.Value
		}
		return strings.ReplaceAll(url.QueryEscape(param.Value), "+", "%20")
	})
	if err != nil {
		return Address{}, err
	}
	return parseURL(text, password)
}

// parseURL never quotes its text, in which a misplaced password may stand anywhere.
func parseURL(text, password string) (Address, error) {
	clean, inURL := SplitPassword(text)
	scheme, rest, _ := strings.Cut(strings.TrimPrefix(clean, "jdbc:"), "://")
	scheme, _, _ = strings.Cut(strings.ToLower(scheme), "+") // as in mysql+pymysql
	a := Address{dialect: schemes[scheme], password: cmp.Or(password, unescape(inURL)), options: url.Values{}}
	if a.dialect == nil {
		return a, diag.Usagef("a database is written as mysql://user@host:port/name, postgresql://user@host:port/name, FILE.db or a saved connection's name")
	}
	if at := endOfUser(rest); at >= 0 {
		a.user, rest = unescape(rest[:at]), rest[at+1:]
	}
	rest, options, _ := strings.Cut(rest, "?")
	server, name, _ := strings.Cut(rest, "/")
	a.name, a.host = unescape(name), unescape(server)
	if host, port, err := net.SplitHostPort(a.host); err == nil {
		a.host, a.port = host, port
	}
	a.host = strings.Trim(a.host, "[]")
	if _, err := strconv.ParseUint(a.port, 10, 16); a.port != "" && err != nil || strings.Contains(a.host, ":") && net.ParseIP(a.host) == nil {
		return a, diag.Usagef("the database's port is not a number").Hintf("write %s://user@host:%s/name", scheme, a.dialect.port)
	}
	for option := range strings.FieldsFuncSeq(options, func(r rune) bool { return r == '&' }) {
		key, value, _ := strings.Cut(option, "=")
		if !slices.Contains(optionNames, key) {
			return a, diag.Usagef("the database's URL has an unknown option").Hintf("%s", diag.Suggest(key, optionNames))
		}
		a.options.Set(key, unescape(value))
	}
	a.user = cmp.Or(a.options.Get("user"), a.user)
	a.host = cmp.Or(a.options.Get("socket"), a.options.Get("host"), a.host)
	maps.DeleteFunc(a.options, func(key string, _ []string) bool { return !strings.HasPrefix(key, "ssl") })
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
	for match := passwordOption.FindStringSubmatchIndex(text); match != nil; match = passwordOption.FindStringSubmatchIndex(text) {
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

func (a Address) onSocket() bool { return strings.HasPrefix(a.host, "/") }

func (a Address) onLoopback() bool {
	return strings.EqualFold(a.Host(), "localhost") || net.ParseIP(a.host).IsLoopback()
}

// Host returns the server's name or socket, or nothing for a file.
func (a Address) Host() string {
	if a.File != "" {
		return ""
	}
	return cmp.Or(a.host, "localhost")
}

// String returns the address without the password.
func (a Address) String() string {
	if a.File != "" {
		return a.File
	}
	text := a.dialect.name + "://"
	if a.user != "" {
		text += a.user + "@"
	}
	switch {
	case a.onSocket():
		return text + "/" + a.name + "?socket=" + a.host
	case a.port != "":
		return text + net.JoinHostPort(a.host, a.port) + "/" + a.name
	}
	return text + a.host + "/" + a.name
}

// Place returns a name for a table that is the same for the usual spellings of its address.
func (a Address) Place(table string) string {
	if a.File != "" {
		path, _ := filepath.Abs(a.File) // without a working folder, the file cannot be opened either
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		return "sqlite:" + url.QueryEscape(path+" "+strings.ToLower(table))
	}
	host := strings.ToLower(a.Host())
	if a.onLoopback() {
		host = "localhost"
	}
	name := a.name
	if a.dialect.databaseIsSchema && strings.Contains(table, ".") {
		name, table, _ = strings.Cut(table, ".")
	}
	return a.dialect.name + ":" + url.QueryEscape(strings.Join([]string{host, cmp.Or(a.port, a.dialect.port), name, table}, " "))
}
