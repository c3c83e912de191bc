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
	text, _ := os.ReadFile(filepath.Join(home, ".my.cnf")) // most users have none
	file := clientOptions(string(text))
	if e.Host == "" {
		e.Host = cmp.Or(file["socket"], file["host"])
		e.Port = cmp.Or(e.Port, file["port"])
	}
	e.User = cmp.Or(e.User, file["user"], os.Getenv("USER"), os.Getenv("LOGNAME"))
	e.Password = cmp.Or(e.Password, os.Getenv(traits.PasswordVariable))
	// A password that was saved for one account is not sent to another.
	if cmp.Or(file["user"], e.User) == e.User && (e.OnSocket() || cmp.Or(file["host"], e.Host) == e.Host) {
		e.Password = cmp.Or(e.Password, file["password"])
	}
	e.Host = e.HostOrDefault()
	e.Port = cmp.Or(e.Port, traits.DefaultPort)
	return e, nil
}

var (
	optionLine    = regexp.MustCompile(`^(\w+)\s*=\s*(?:"(.*?)"|'(.*?)'|([^#]*?))\s*(?:#.*)?$`)
	optionEscapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\'`, `'`, `\s`, " ", `\t`, "\t", `\n`, "\n", `\r`, "\r", `\b`, "\b")
)

// clientOptions reads the groups of a MySQL option file that its command-line client reads.
func clientOptions(text string) map[string]string {
	options := map[string]string{}
	forClients := false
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
