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

	"decant/engine/spec"
)

func init() {
	register(tableInput, 0, "TableInput")
	register(tableOutput, needsRows|rowWise|writes, "TableOutput")
}

// spliced finds a variable that stands for a list, a name or a part of one.
var spliced = regexp.MustCompile(`(?i)(\b(from|join|by|select)\s+|\bin\s*\(\s*|[\w."` + "`" + `])\$\{|\}[\w."` + "`" + `]`)

var quotedSQL = regexp.MustCompile(`'[^']*'`)

// shapesQuery reports whether a variable is a piece of the SQL, and not one value. Outside quotes, only a number is a value.
func (s *step) shapesQuery(sql string) bool {
	unquoted := quotedSQL.ReplaceAllString(sql, "''")
	unquoted = expand(unquoted, same, func(name string) string { return "${" + name + "}" })
	return spliced.MatchString(unquoted) || slices.ContainsFunc(reference.FindAllStringSubmatch(unquoted, -1), func(parts []string) bool {
		value := strings.TrimSpace(s.defaults[parts[1]])
		return value != "" && !anyNumber.MatchString(value)
	})
}

// pasted returns a query with the defaults in place of the variables outside quotes. Those inside stay parameters.
func (s *step) pasted(sql string) string {
	var out strings.Builder
	from := 0
	for _, match := range quotedSQL.FindAllStringIndex(sql, -1) {
		out.WriteString(spec.Plain(s.fixed(sql[from:match[0]])) + s.text(sql[match[0]:match[1]]))
		from = match[1]
	}
	return out.String() + spec.Plain(s.fixed(sql[from:]))
}

func tableInput(s *step) {
	s.refuseSet(s.element, "lookup", "sql_from_file")
	if s.from != nil {
		s.refuse("a query that takes values from the rows before it cannot be carried over")
	}
	written := strings.TrimSpace(strings.ReplaceAll(s.get("sql"), "\r\n", "\n"))
	query := spec.Plain(written)
	if variables := s.on("variables_active"); variables && s.shapesQuery(written) {
		query = s.pasted(written) // a parameter is always a value
	} else if variables {
		query = s.text(written)
	}
	if spec.HasReference(query) {
		s.note("its variables are bound as values, and not pasted into the SQL")
	}
	s.start(s.connection().With("query", spec.Scalar(query)))
	s.open = true
	s.limit("limit")
}

func tableOutput(s *step) {
	table := s.text(s.get("table"))
	if schema := s.get("schema"); schema != "" {
		table = s.text(schema) + "." + table
	}
	output, specified := s.connection().With("table", spec.Scalar(table)), s.on("specify_fields")
	switch onlyWithRows := s.on("only_when_have_rows"); {
	case !s.on("truncate"):
		output = output.With("mode", spec.Scalar("append"))
	case onlyWithRows:
		output = output.With("mode", spec.Scalar("replace"))
		s.note("with no rows to write, the table stays as it is and the run fails")
	default:
		output = output.With("mode", spec.Scalar("replace")).With("allow_empty", spec.Of(true))
	}
	if s.target != nil {
		return
	}
	s.output = output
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

var schemes = map[string]string{"MYSQL": "mysql", "MARIADB": "mysql", "POSTGRESQL": "postgresql", "SQLITE": "sqlite"}

// connection returns the fields that lead to the step's database.
func (s *step) connection() *spec.Value {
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
	database, query, _ := strings.Cut(c.DatabaseName, "?")
	options, _ := url.ParseQuery(strings.ToLower(query)) // what it cannot read is left out with the rest
	for code, value := range c.Attributes {
		if option, ok := strings.CutPrefix(code, "EXTRA_OPTION_"+c.PluginID+"."); ok {
			options.Set(strings.ToLower(option), value)
		}
	}
	if len(options) > 0 {
		addOnce(&s.notes, fmt.Sprintf("connection %q: of its JDBC options, only whether to use TLS is carried over", name))
	}
	if scheme == "sqlite" {
		return spec.Mapping("database", "sqlite://"+s.file(database))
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
	address = scheme + "://" + address + "/" + inURL(database)
	if mode := tlsMode(options); mode != "" {
		address += "?sslmode=" + mode
	}
	fields := spec.Mapping("database", address)
	if password := strings.TrimSpace(c.Password); password != "" && password != "Encrypted" {
		variable := s.passwordVariable(name, password)
		addOnce(&s.notes, fmt.Sprintf("connection %q: the password is not copied; put it in the environment variable %s", name, variable))
		fields = fields.With("password", spec.Scalar("${"+spec.EnvPrefix+variable+"}"))
	}
	return fields
}

// tlsMode returns the sslmode that a connection's JDBC options ask for, if they ask for TLS.
func tlsMode(options url.Values) string {
	switch mode := strings.ToLower(options.Get("sslmode")); {
	case mode == "verify_identity", mode == "verify-full":
		return "verify-full"
	case mode == "verify_ca", mode == "verify-ca", isYes(options.Get("verifyservercertificate")):
		return "verify-ca"
	case mode == "" && isYes(options.Get("ssl")): // as PostgreSQL's driver takes it
		return "verify-full"
	case strings.HasPrefix(mode, "require"), isYes(options.Get("usessl")), isYes(options.Get("requiressl")):
		return "require"
	}
	return ""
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
