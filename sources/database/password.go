package database

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// PasswordNeeded says that the server refused the password, or the lack of one.
type PasswordNeeded struct {
	Address Address
	cause   error
}

func (e *PasswordNeeded) Error() string {
	return e.cause.Error() + "; the password comes from the field password, " + e.Address.PasswordVariable() + " or " + e.Address.dialect.passwordFile
}

// PasswordVariable returns the environment variable that may hold the password, or nothing for a file.
func (a Address) PasswordVariable() string { return a.dialect.passwordVariable }

// PasswordOrigin returns the variable or file that would give the password, or nothing if none would.
func (a Address) PasswordOrigin() string {
	if a.File != "" || a.password != "" {
		return ""
	}
	if os.Getenv(a.PasswordVariable()) != "" {
		return a.PasswordVariable()
	}
	if full, err := a.dialect.complete(a); err == nil && full.password != "" {
		return a.dialect.passwordFile
	}
	return ""
}

// dial connects, and returns the address with all that the user's settings and answers have added to it.
func dial(ctx context.Context, given Address, purpose purpose) (wire, Address, error) {
	address, err := given.dialect.complete(given)
	if err != nil {
		return nil, address, err
	}
	w, err := address.dialect.dial(ctx, address, purpose)
	if _, refused := errors.AsType[*PasswordNeeded](err); !refused || given.prompt == nil || address.password != "" {
		return w, address, err
	}
	address.password, err = given.prompt(ctx, given.String())
	if err != nil {
		return nil, address, err
	}
	w, err = address.dialect.dial(ctx, address, purpose)
	return w, address, err
}

// completeMySQL fills in what an address leaves out, as the mysql client would.
func completeMySQL(a Address) (Address, error) {
	home, _ := os.UserHomeDir()
	text, _ := os.ReadFile(filepath.Join(home, ".my.cnf")) // most users have none
	file := clientOptions(string(text))
	if a.host == "" {
		a.host, a.port = cmp.Or(file["socket"], file["host"]), cmp.Or(a.port, file["port"])
	}
	a.user = cmp.Or(a.user, file["user"], os.Getenv("USER"), os.Getenv("LOGNAME"))
	a.password = cmp.Or(a.password, os.Getenv(a.PasswordVariable()))
	// A password that was saved for one account is not sent to another.
	if cmp.Or(file["user"], a.user) == a.user && (a.onSocket() || cmp.Or(file["host"], a.host) == a.host) {
		a.password = cmp.Or(a.password, file["password"])
	}
	a.host, a.port = a.Host(), cmp.Or(a.port, a.dialect.port)
	return a, nil
}

var (
	optionLine    = regexp.MustCompile(`^(\w+)\s*=\s*(?:"(.*?)"|'(.*?)'|([^#]*?))\s*(?:#.*)?$`)
	optionEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\s`, " ", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\b`, "\b")
)

// clientOptions reads the groups of a MySQL option file that its command-line client reads.
func clientOptions(text string) map[string]string {
	options, forClients := map[string]string{}, false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			forClients = line == "[client]" || line == "[mysql]" || line == "[client-mariadb]"
		} else if match := optionLine.FindStringSubmatch(line); match != nil && forClients {
			options[match[1]] = optionEscapes.Replace(match[2] + match[3] + match[4])
		}
	}
	return options
}
