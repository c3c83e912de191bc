package mysql

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"decant/sources/database/driver"
)

// Complete implements driver.Dialect. It fills in what an endpoint leaves out, as the mysql client would.
func (Dialect) Complete(e driver.Endpoint) (driver.Endpoint, error) {
	home, _ := os.UserHomeDir()
	file := map[string]string{}
	readOptions(filepath.Join(home, ".my.cnf"), file, 0)
	if e.Host == "" {
		e.Host = file["host"]
		if e.HostOrDefault() == "localhost" && e.Port == "" {
			e.Host = cmp.Or(file["socket"], e.Host)
		}
	}
	e.Port = cmp.Or(e.Port, file["port"])
	e.User = cmp.Or(e.User, file["user"], os.Getenv("USER"), os.Getenv("LOGNAME"))
	e.Password = cmp.Or(e.Password, os.Getenv(traits.PasswordVariable))
	// A password that was saved for one account is not sent to another.
	saved := driver.Endpoint{Host: cmp.Or(file["host"], e.Host)}
	sameHost := e.OnSocket() || strings.EqualFold(saved.Host, e.Host) || saved.OnLoopback() && e.OnLoopback()
	if cmp.Or(file["user"], e.User) == e.User && sameHost {
		e.Password = cmp.Or(e.Password, file["password"])
	}
	e.Host = e.HostOrDefault()
	e.Port = cmp.Or(e.Port, traits.DefaultPort)
	return e, nil
}

var (
	optionLine    = regexp.MustCompile(`^(?:loose[-_])?(\w+)\s*=\s*(?:"(.*?)"|'(.*?)'|([^#]*?))\s*(?:#.*)?$`)
	clientGroup   = regexp.MustCompile(`(?i)^\[(client|mysql|client-mariadb|client-server|mariadb-client)\s*\]`)
	includeLine   = regexp.MustCompile(`^!include(dir)?\s+(.+)$`)
	optionEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\s`, " ", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\b`, "\b")
)

// readOptions adds the groups of a MySQL option file that its command-line client reads, and those of the files that it includes.
func readOptions(path string, options map[string]string, depth int) {
	const deepest = 10           // as in the client, so that a file may include itself
	text, _ := os.ReadFile(path) // most users have none
	forClients := false
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		include, option := includeLine.FindStringSubmatch(line), optionLine.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "["):
			forClients = clientGroup.MatchString(line)
		case option != nil && forClients:
			options[option[1]] = optionEscapes.Replace(option[2] + option[3] + option[4])
		case include == nil || depth == deepest:
		case include[1] == "":
			readOptions(include[2], options, depth+1)
		default:
			entries, _ := os.ReadDir(include[2]) // like an absent file, it has no options
			for _, entry := range entries {
				if filepath.Ext(entry.Name()) == ".cnf" {
					readOptions(filepath.Join(include[2], entry.Name()), options, depth+1)
				}
			}
		}
	}
}
