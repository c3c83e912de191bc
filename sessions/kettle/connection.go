package kettle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/lazy"
)

// connection is a database connection, with the names that it has in Hop's metadata.
type connection struct {
	PluginID, Hostname, Port, DatabaseName, Username, Password, ManualURL string
	AccessType                                                            int
	Attributes                                                            map[string]string
}

// findConnection looks in the transformation, and then in the metadata of its Hop project.
func (s *step) findConnection(name string) (c connection, ok bool) {
	for _, e := range s.root.all("connection") {
		if e.get("name") != name {
			continue
		}
		c = connection{
			PluginID: e.get("type"), Hostname: e.get("server"), Port: e.get("port"), DatabaseName: e.get("database"),
			Username: e.get("username"), Password: e.get("password"), Attributes: map[string]string{},
		}
		for _, attribute := range e.all("attributes/attribute") {
			c.Attributes[attribute.get("code")] = attribute.get("attribute")
		}
		if access := e.get("access"); access != "" && access != "Native" {
			c.AccessType = 1
		}
		return c, true
	}
	var metadata struct{ RDBMS map[string]connection }
	text, err := readLimited(filepath.Join(s.project(), "metadata", "rdbms", filepath.Base(name)+".json"))
	if err == nil && json.Unmarshal(text, &metadata) == nil {
		for kind, c := range metadata.RDBMS {
			c.PluginID = cmp.Or(c.PluginID, kind)
			return c, true
		}
	}
	return c, false
}

var schemes = map[string]string{"MYSQL": "mysql", "MARIADB": "mysql", "POSTGRESQL": "postgresql", "SQLITE": "sqlite"}

// connection returns the fields that lead to the step's database.
func (s *step) connection() *spec.Value {
	name := s.resolve(s.get("connection"))
	c, found := s.findConnection(name)
	scheme := schemes[strings.ToUpper(c.PluginID)]
	switch {
	case !found:
		s.refuse("the connection %q is neither in the file nor in a Hop project's metadata/rdbms", name)
	case scheme == "":
		s.refuseWith(diag.Errorf("the connection %q is to %s", name, c.PluginID).
			Hintf("decant reaches MySQL, MariaDB, PostgreSQL and SQLite"))
	case c.AccessType != 0 || c.ManualURL != "":
		s.refuse("the connection %q is not given by host, port and database", name)
	case strings.TrimSpace(c.Attributes["SQL_CONNECT"]) != "":
		s.refuse("the connection %q runs SQL when it opens, which cannot be carried over", name)
	}
	database, query, _ := strings.Cut(c.DatabaseName, "?")
	options, _ := url.ParseQuery(strings.ToLower(query)) // Options that it cannot read are dropped, as most others are.
	for code, value := range c.Attributes {
		if option, ok := strings.CutPrefix(code, "EXTRA_OPTION_"+c.PluginID+"."); ok {
			options.Set(strings.ToLower(option), value)
		}
	}
	label := diag.Step{Name: fmt.Sprintf("connection %q", name)}
	if len(options) > 0 {
		s.addNote(label, diag.Notef("of its JDBC options, only whether to use TLS is carried over"))
	}
	if scheme == "sqlite" {
		return spec.Mapping("database", "sqlite://"+s.file(database))
	}
	address := scheme + "://" + s.serverAddress(c, database)
	if mode := tlsMode(options); mode != "" {
		address += "?sslmode=" + mode
	}
	fields := spec.Mapping("database", address)
	if password := strings.TrimSpace(c.Password); password != "" && password != "Encrypted" {
		variable := passwordVariable(name, password)
		s.addNote(label, diag.Notef("the password is not copied").Hintf("put it in the environment variable %s", variable))
		fields = fields.With("password", spec.Scalar("${"+spec.EnvPrefix+variable+"}"))
	}
	return fields
}

// serverAddress returns the part of a connection's URL from the user to the database.
func (s *step) serverAddress(c connection, database string) string {
	escape := func(plain string) string { return url.User(plain).String() }
	param := func(name string) string { return s.param(name, false) }
	address := s.recipeText(c.Hostname)
	if c.Username != "" {
		address = expand(c.Username, escape, param) + "@" + address
	}
	if c.Port != "" && c.Port != "-1" {
		address += ":" + s.recipeText(c.Port)
	}
	return address + "/" + expand(database, escape, param)
}

// tlsMode returns the sslmode that a connection's JDBC options ask for, if they ask for TLS.
func tlsMode(options url.Values) string {
	switch mode := strings.ToLower(options.Get("sslmode")); {
	case mode == "verify_identity", mode == "verify-full":
		return "verify-full"
	case mode == "verify_ca", mode == "verify-ca", isYes(options.Get("verifyservercertificate")):
		return "verify-ca"
	case mode == "" && isYes(options.Get("ssl")): // PostgreSQL's JDBC driver takes it so.
		return "verify-full"
	case strings.HasPrefix(mode, "require"), isYes(options.Get("usessl")), isYes(options.Get("requiressl")):
		return "require"
	}
	return ""
}

var notInVariables = lazy.Regexp(`[^A-Z0-9]+`)

// passwordVariable names the environment variable for a connection's password. A password that came from a variable keeps
// its name if it can. Any other name ends in a hash, so that a-b and a_b get two variables, and the same two in every file.
func passwordVariable(connection, password string) string {
	words, source := connection+"_PASSWORD", "connection "+connection
	if parts := reference().FindStringSubmatch(password); parts != nil && parts[0] == password && parts[3] == "" {
		words = parts[1] + parts[2]
		source = words
	}
	stem := strings.Trim(notInVariables().ReplaceAllString(strings.ToUpper(words), "_"), "_")
	if stem == "" || stem == "PASSWORD" || stem[0] <= '9' {
		stem = "DB_" + cmp.Or(stem, "PASSWORD")
	}
	if stem == source {
		return stem
	}
	hash := sha256.Sum256([]byte(source))
	return fmt.Sprintf("%s_%X", stem, hash[:4])
}
