package web

import (
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"decant/engine/spec"
)

// Token is a credential that was typed into a recipe, and is saved as a reference.
type Token struct {
	// Variable is the environment variable that a replay reads it from.
	Variable string
	// Place says where it stood, as in "the header Authorization".
	Place string

	value string
}

// Scrub returns the fields of a url source or a fetch step with each token
// that is typed in them replaced by a reference to the environment.
func Scrub(fields *spec.Value) (*spec.Value, []Token) {
	var s scrubber
	fields = s.request(fields)
	if login := fields.Get("login"); login.IsMapping() {
		s.inLogin = true
		fields = fields.With("login", s.request(login))
	}
	return fields, s.tokens
}

func (s *scrubber) request(fields *spec.Value) *spec.Value {
	for _, key := range []string{"url", "origin"} {
		if text := fields.Get(key).Text(); text != "" {
			fields = withText(fields, key, s.url(text))
		}
	}
	if headers := fields.Get("headers"); headers != nil {
		for name, value := range headers.Pairs() {
			headers = withText(headers, name, s.header(name, value.Text()))
		}
		fields = fields.With("headers", headers)
	}
	if body := fields.Get("body"); body != nil && body.IsScalar() {
		fields = withText(fields, "body", s.bodyText(body.Text()))
	} else if body != nil {
		fields = fields.With("body", s.bodyTree(body))
	}
	return fields
}

func withText(mapping *spec.Value, key, text string) *spec.Value {
	if mapping.Get(key).Text() == text {
		return mapping
	}
	return mapping.With(key, spec.Quoted(text)) // In a body, the quotes keep a token of digits a string.
}

type scrubber struct {
	host    string
	inLogin bool
	tokens  []Token
}

// isSecret reports whether a named value is a credential. In a login, more of them are.
func (s *scrubber) isSecret(name, value string) bool {
	return NamesSecret(name) || s.inLogin && (loginSecretName.MatchString(name) || looksRandom(value))
}

var notInVariable = regexp.MustCompile(`[^A-Z0-9]+`)

// reference records a token and returns the reference that replaces it. written is the token as it stands
// in the recipe, and value is that unescaped. Text that is empty or holds a reference already stays as it is.
// The variable is named for the host too, so that two services do not get each other's tokens.
func (s *scrubber) reference(where, name, written, value string) string {
	if written == "" || spec.HasReference(written) {
		return written
	}
	variable := strings.Trim(notInVariable.ReplaceAllString(strings.ToUpper(s.host+"_"+name), "_"), "_")
	if s.host == "" || variable == "" || variable[0] <= '9' {
		variable = "API_" + variable
	}
	for slices.ContainsFunc(s.tokens, func(t Token) bool { return t.Variable == variable && t.value != value }) {
		variable += "_2"
	}
	place := where + " " + name
	if s.inLogin {
		place += " of the login"
	}
	s.tokens = append(s.tokens, Token{Variable: variable, Place: place, value: value})
	return "${" + spec.EnvPrefix + variable + "}"
}

// userAndPassword splits at the first colon that is not inside a reference such as ${env:KEY}.
var userAndPassword = regexp.MustCompile(`(?s)^((?:\$\{[^}]*\}|[^:])*):?(.*)$`)

func (s *scrubber) url(text string) string {
	parts := splitURL(text)
	if !spec.HasReference(parts.host) {
		s.host = parts.host
	}
	match := userAndPassword.FindStringSubmatch(strings.TrimSuffix(parts.user, "@"))
	user, password := match[1], match[2]
	if password != "" {
		parts.user = user + ":" + s.reference("the URL's", "password", password, unescaped(password, url.PathUnescape)) + "@"
	} else if user != "" && !strings.HasPrefix(user, "${") { // A user with no password is an API key.
		parts.user = s.reference("the URL's", "user", user, unescaped(user, url.PathUnescape)) + parts.user[len(user):]
	}
	if parts.query != "" {
		parts.query = "?" + s.query("the URL's", parts.query[1:])
	}
	return parts.String()
}

func unescaped(text string, unescape func(string) (string, error)) string {
	if plain, err := unescape(text); err == nil {
		return plain
	}
	return text
}

func (s *scrubber) query(where, query string) string {
	pairs := strings.Split(query, "&")
	for i, pair := range pairs {
		if name, value, ok := strings.Cut(pair, "="); ok && (s.isSecret(name, value) || looksRandom(value)) {
			pairs[i] = name + "=" + s.reference(where, name, value, unescaped(value, url.QueryUnescape))
		}
	}
	return strings.Join(pairs, "&")
}

func (s *scrubber) header(name, value string) string {
	scheme := authScheme.FindString(value)
	if plainHeader.MatchString(name) || scheme == "" && !s.isSecret(name, value) && !looksRandom(value) {
		return value
	}
	token := value[len(scheme):]
	return scheme + s.reference("the header", name, token, token)
}

var stringMember = regexp.MustCompile(`("([^"\\]*)"\s*:\s*")((?:\\.|[^"\\])*)"`)

func (s *scrubber) bodyText(text string) string {
	if formStart.MatchString(text) {
		return s.query("the body's", text)
	}
	return stringMember.ReplaceAllStringFunc(text, func(member string) string {
		m := stringMember.FindStringSubmatch(member)
		lead, name, written := m[1], m[2], m[3]
		if !s.isSecret(name, written) {
			return member
		}
		value, _ := jsontext.AppendUnquote(nil, `"`+written+`"`) // A bad escape is reported when the body is sent.
		return lead + s.reference("the body's", name, written, string(value)) + `"`
	})
}

func (s *scrubber) bodyTree(node *spec.Value) *spec.Value {
	out := node.MapParts(func(_ string, part *spec.Value) *spec.Value { return s.bodyTree(part) })
	for name, value := range node.Pairs() {
		if value.IsScalar() && s.isSecret(name, value.Text()) {
			out = withText(out, name, s.reference("the body's", name, value.Text(), value.Text()))
		}
	}
	return out
}
