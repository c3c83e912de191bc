package sessions

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/content"
)

// unsaid stands in a command for what the user fills in.
const unsaid = "…"

// RunLine returns the shell command that replays a recipe saved at path as this session reads it. It holds no secret.
func (s *Session) RunLine(r *recipe.Recipe, path string) string {
	var words []string
	if slices.ContainsFunc(sourcesOf(r), func(fields *yaml.Node) bool { return spec.GetText(fields, "file") == content.Stdin }) {
		words = append(words, unsaid, "|")
	}
	variables, contacts := variablesOf(r.Scrubbed()), append(contactsOf(r), contactOf(sources.Outputs, r.Get("output"))...)
	settings, _ := r.Settings(s.options.Set) // without them, no database has been reached
	for _, c := range contacts {
		typed := spec.Fingerprint(c.scrub(c.fields)) != spec.Fingerprint(c.fields)
		if address, ok := c.database(settings.Params); ok && address.File == "" && (typed || address.PasswordOrigin() == address.PasswordVariable()) {
			variables = append(variables, address.PasswordVariable())
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		words = append(words, name+"="+unsaid)
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	words = append(words, "decant", "run", shellWord(path))
	for _, name := range slices.Sorted(maps.Keys(s.options.Set)) {
		value := s.options.Set[name]
		if slices.ContainsFunc(contacts, func(c contact) bool { return c.takesSecretFrom(name, value) }) {
			value = unsaid
		}
		words = append(words, "--set", shellWord(name+"="+value))
	}
	return strings.Join(words, " ")
}

// takesSecretFrom reports whether saving would take a parameter's value out, if it stood where its references do.
func (c contact) takesSecretFrom(name, value string) bool {
	var written func(node *yaml.Node) *yaml.Node
	written = func(node *yaml.Node) *yaml.Node {
		out := &yaml.Node{Kind: node.Kind, Style: node.Style, Value: strings.ReplaceAll(node.Value, "${"+name+"}", value)}
		for _, part := range node.Content {
			out.Content = append(out.Content, written(part))
		}
		return out
	}
	clean := c.scrub(c.fields)
	return spec.Fingerprint(written(clean)) != spec.Fingerprint(c.scrub(written(clean)))
}

var plainWord = regexp.MustCompile(`^[\p{L}\p{N}_@%+=:,./…-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
