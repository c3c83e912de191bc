package kettle

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
)

func init() {
	register(tableInput, 0, "TableInput")
	register(tableOutput, needsRows|rowWise|writes, "TableOutput")
}

// spliced finds a variable that stands for a name or a part of one.
var spliced = regexp.MustCompile(`(?i)(\b(from|join|by)\s+|[\w."` + "`" + `])\$\{|\}[\w."` + "`" + `]`)

var quotedSQL = regexp.MustCompile(`'[^']*'`)

func tableInput(s *step) {
	if s.refuseSet(s.element, "lookup", "sql_from_file"); s.from != nil {
		s.refuse("a query that takes values from the rows before it cannot be carried over")
	}
	written := strings.TrimSpace(strings.ReplaceAll(s.get("sql"), "\r\n", "\n"))
	query := spec.Plain(written)
	if variables := s.on("variables_active"); variables && spliced.MatchString(quotedSQL.ReplaceAllString(written, "''")) {
		query = s.fixed(written) // a parameter is always a value
	} else if variables {
		if query = s.text(written); spec.HasReference(query) {
			s.note("its variables are bound as values, and not pasted into the SQL")
		}
	}
	s.start(spec.With(s.connection(), "query", spec.Scalar(query)))
	s.open = true
	s.limit("limit")
}

func tableOutput(s *step) {
	table := s.text(s.get("table"))
	if schema := s.get("schema"); schema != "" {
		table = s.text(schema) + "." + table
	}
	mode := "append"
	if s.get("only_when_have_rows"); s.on("truncate") {
		mode = "replace"
		s.note("mode replace empties the table even when there are no rows to write")
	}
	output, specified := s.connection(), s.on("specify_fields")
	if s.target != nil {
		return
	}
	s.output = spec.With(spec.With(output, "table", spec.Scalar(table)), "mode", spec.Scalar(mode))
	if specified {
		s.pick(s.columnsAt("fields/field/stream_name"), s.ofEachField("column_name"))
	}
}

// connection is a database connection, with the names that it has in Hop's metadata.
type connection struct {
	PluginID, Hostname, Port, DatabaseName, Username, Password, ManualURL string
	AccessType                                                            int
	Attributes                                                            map[string]string
}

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

var schemes = map[string]string{"MYSQL": "mysql", "MARIADB": "mysql", "POSTGRESQL": "postgres", "SQLITE": "sqlite"}

// connection returns the fields that lead to the step's database.
func (s *step) connection() *yaml.Node {
	name := s.fixed(s.get("connection"))
	c, found := s.findConnection(name)
	scheme := schemes[strings.ToUpper(c.PluginID)]
	switch {
	case !found:
		s.refuse("the connection %q is neither in the file nor in a Hop project's metadata/rdbms", name)
	case scheme == "":
		s.refuse("the connection %q is to %s; decant reaches MySQL, MariaDB, PostgreSQL and SQLite", name, c.PluginID)
	case c.AccessType != 0 || c.ManualURL != "":
		s.refuse("the connection %q is not given by host, port and database", name)
	case strings.TrimSpace(c.Attributes["SQL_CONNECT"]) != "":
		s.refuse("the connection %q runs SQL when it opens, which cannot be carried over", name)
	}
	database, _, hasOptions := strings.Cut(c.DatabaseName, "?")
	for code := range c.Attributes {
		hasOptions = hasOptions || strings.HasPrefix(code, "EXTRA_OPTION_"+c.PluginID)
	}
	if hasOptions {
		addOnce(&s.notes, fmt.Sprintf("connection %q: its JDBC options, any for TLS among them, are left out", name))
	}
	if scheme == "sqlite" {
		return spec.Mapping("database", "sqlite:"+s.sqliteFile(database))
	}
	inURL := func(text string) string {
		return expand(text, func(plain string) string { return url.User(plain).String() }, func(name string) string { return s.param(name, false) })
	}
	address := s.text(c.Hostname)
	if c.Username != "" {
		address = inURL(c.Username) + "@" + address
	}
	if c.Port != "" && c.Port != "-1" {
		address += ":" + s.text(c.Port)
	}
	fields := spec.Mapping("database", scheme+"://"+address+"/"+inURL(database))
	if password := strings.TrimSpace(c.Password); password != "" && password != "Encrypted" {
		variable := s.passwordVariable(name, password)
		addOnce(&s.notes, fmt.Sprintf("connection %q: the password is not copied; put it in the environment variable %s", name, variable))
		fields = spec.With(fields, "password", spec.Scalar("${"+spec.EnvPrefix+variable+"}"))
	}
	return fields
}

// sqliteFile returns an absolute path where it can, since an address does not move with its recipe as a file does.
func (s *step) sqliteFile(path string) string {
	path = strings.ReplaceAll(s.file(path), "${"+projectHome+"}", s.project())
	if filepath.IsAbs(path) || strings.HasPrefix(path, "${") {
		return path
	}
	return filepath.Join(s.folder, path)
}

var notInVariables = regexp.MustCompile(`[^A-Z0-9]+`)

// passwordVariable names the environment variable for a connection's password: the variable that it had, or one that no other connection has.
func (s *step) passwordVariable(connection, password string) string {
	source := connection + "_PASSWORD"
	if parts := reference.FindStringSubmatch(password); parts != nil && parts[0] == password && parts[3] == "" {
		source = parts[1] + parts[2]
	}
	stem := strings.Trim(notInVariables.ReplaceAllString(strings.ToUpper(source), "_"), "_")
	if stem == "" || stem == "PASSWORD" || stem[0] <= '9' {
		stem = "DB_" + cmp.Or(stem, "PASSWORD")
	}
	if !slices.Contains(s.passwords[stem], source) {
		s.passwords[stem] = append(s.passwords[stem], source)
	}
	if n := slices.Index(s.passwords[stem], source); n > 0 {
		return fmt.Sprintf("%s_%d", stem, n+1)
	}
	return stem
}
