package workspace

import (
	"maps"
	"slices"
	"strings"

	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// unsaid stands in a command for what the user fills in.
const unsaid = "…"

// RunLine returns the shell command that replays a recipe saved at path as the workbench reads it. It holds no secret.
func RunLine(r *recipe.Recipe, set map[string]string, path string) string {
	var words []string
	params := settingsOf(r, set).Params
	if slices.ContainsFunc(r.AllTables(), func(t recipe.Table) bool { return t.Source.Location(params).Stdio }) {
		words = append(words, unsaid, "|")
	}
	variables, endpoints := r.Scrubbed().Variables(), append(readEndpoints(r), writeEndpoints(r)...)
	for _, e := range endpoints {
		typed := e.scrub(e.fields).Fingerprint() != e.fields.Fingerprint()
		if server := e.server(params); server.PasswordVariable != "" && (typed || server.PasswordOrigin == server.PasswordVariable) {
			variables = append(variables, server.PasswordVariable)
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(variables))) {
		words = append(words, name+"="+unsaid)
	}
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	words = append(words, "decant", "run", shellWord(path))
	for _, name := range slices.Sorted(maps.Keys(set)) {
		value := set[name]
		if slices.ContainsFunc(endpoints, func(e endpoint) bool { return e.takesSecretFrom(name, value) }) {
			value = unsaid
		}
		words = append(words, "--set", shellWord(name+"="+value))
	}
	return strings.Join(words, " ")
}

// takesSecretFrom reports whether saving would take a parameter's value out, if it stood where its references do.
func (e endpoint) takesSecretFrom(name, value string) bool {
	filled := e.scrub(e.fields).MapTexts(func(text string) string { return strings.ReplaceAll(text, "${"+name+"}", value) })
	return filled.Fingerprint() != e.scrub(filled).Fingerprint()
}

var plainWord = lazy.Regexp(`^[\p{L}\p{N}_@%+=:,./…-]+$`)

func shellWord(text string) string {
	if plainWord().MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
