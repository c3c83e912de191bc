// Package database reads and writes the tables of MySQL, MariaDB, PostgreSQL and SQLite.
// What differs between them is in a package for each, behind the interfaces of package driver.
package database

import (
	"cmp"
	"net"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database/driver"
	"decant/sources/database/mysql"
	"decant/sources/database/postgres"
	"decant/sources/database/sqlite"
)

// Address says how to reach a database.
type Address struct {
	// File is a SQLite database's path. It is empty for a server.
	File string
	// Named says that it is a saved connection.
	Named bool

	dialect  driver.Dialect
	endpoint driver.Endpoint
	prompt   sources.PasswordPrompt // nil if nobody can be asked
	// serverZone says that sessions keep the server's time zone.
	serverZone bool
}

func fileAddress(path string) Address {
	return Address{File: path, dialect: sqlite.Dialect{}, endpoint: driver.Endpoint{Database: path}}
}

// schemes holds the dialects that a URL may name.
var schemes = map[string]driver.Dialect{
	"mysql": mysql.Dialect{}, "mariadb": mysql.Dialect{}, "postgres": postgres.Dialect{}, "postgresql": postgres.Dialect{},
}

const filePrefix = "sqlite://"

// FileOf returns the path that text names, if it names a SQLite database.
func FileOf(text string) (path string, ok bool) {
	path, ok = strings.CutPrefix(text, filePrefix)
	if ok {
		return path, true
	}
	extension := strings.ToLower(filepath.Ext(text))
	return text, !strings.Contains(text, "://") && slices.Contains([]string{".db", ".sqlite", ".sqlite3"}, extension)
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
		start, err := params.Resolve(strings.TrimPrefix(written, filePrefix))
		return fileAddress(params.Locate(path, start)), err
	}
	if name := strings.TrimPrefix(text, namePrefix); connectionName().MatchString(name) {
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

// Host returns the server's name or socket, or nothing for a file.
func (a Address) Host() string {
	if a.File != "" {
		return ""
	}
	return a.endpoint.HostOrDefault()
}

// String returns the address without the password.
func (a Address) String() string {
	if a.File != "" {
		return a.File
	}
	text := a.dialect.Traits().Scheme + "://"
	if a.endpoint.User != "" {
		text += a.endpoint.User + "@"
	}
	switch {
	case a.endpoint.OnSocket():
		return text + "/" + a.endpoint.Database + "?socket=" + a.endpoint.Host
	case a.endpoint.Port != "":
		return text + net.JoinHostPort(a.endpoint.Host, a.endpoint.Port) + "/" + a.endpoint.Database
	}
	return text + a.endpoint.Host + "/" + a.endpoint.Database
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
	if a.endpoint.OnLoopback() {
		host = "localhost"
	}
	traits := a.dialect.Traits()
	name := a.endpoint.Database
	if traits.DatabaseIsSchema && strings.Contains(table, ".") {
		name, table, _ = strings.Cut(table, ".")
	}
	port := cmp.Or(a.endpoint.Port, traits.DefaultPort)
	return traits.Scheme + ":" + url.QueryEscape(strings.Join([]string{host, port, name, table}, " "))
}

// anySocket stands for the sockets of a server that does not tell an ordinary account where they are.
const anySocket = "/"

// aliases returns the other places under which a source may know a table that is reached by a socket.
func (a Address) aliases(table string) []string {
	if !a.endpoint.OnSocket() {
		return nil
	}
	var places []string
	for _, a.endpoint.Host = range []string{anySocket, a.realSocket()} {
		places = append(places, a.Place(table))
	}
	return places
}

// realSocket returns the socket's path without links, such as /var/run is.
func (a Address) realSocket() string {
	path, _ := filepath.EvalSymlinks(a.endpoint.Host) // nothing can connect to one that is absent
	return cmp.Or(path, a.endpoint.Host)
}

// DefaultTable returns the table that an output which names none writes: in a SQLite file the file's name, and otherwise nothing.
func (a Address) DefaultTable() string {
	if a.File == "" {
		return ""
	}
	return strings.TrimSuffix(filepath.Base(a.File), filepath.Ext(a.File))
}
