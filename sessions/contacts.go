package sessions

import (
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/database"
)

// contact is a part of a recipe that asks a server.
type contact struct {
	fields *yaml.Node
	// address is the server's, as it is written.
	address string
	// upstream is the source and steps whose rows decide what a step asks for.
	upstream []*yaml.Node
	scrub    func(fields *yaml.Node) *yaml.Node
}

func contactOf[T any](kinds sources.Kinds[T], fields *yaml.Node) []contact {
	if kind, err := kinds.Of(fields); err == nil && kind.Remote {
		return []contact{{fields: fields, address: spec.GetText(fields, kind.Key), scrub: kind.Scrub}}
	}
	return nil
}

// contactsOf returns what reading a recipe contacts, or would if its disabled steps were enabled.
func contactsOf(r *recipe.Recipe) (found []contact) {
	for _, fields := range sourcesOf(r) {
		found = append(found, contactOf(sources.Sources, fields)...)
	}
	var inSteps func(source *yaml.Node, list []recipe.Step)
	var inFields func(node *yaml.Node)
	inSteps = func(source *yaml.Node, list []recipe.Step) {
		upstream := []*yaml.Node{source}
		for _, step := range list {
			if origin := spec.GetText(step.Fields(), "origin"); origin != "" && step.Kind() == "fetch" {
				found = append(found, contact{step.Fields(), origin, slices.Clone(upstream), scrubFetch})
			}
			inFields(step.Fields())
			upstream = append(upstream, step.WithNote("").Node)
		}
	}
	inFields = func(node *yaml.Node) {
		for _, value := range spec.Pairs(node) {
			inSteps(spec.With(value, "steps", nil), recipe.StepsOf(value))
			inFields(value)
		}
	}
	inSteps(r.Source(), r.Steps())
	return found
}

func scrubFetch(fields *yaml.Node) *yaml.Node {
	fields, _ = web.Scrub(fields)
	return fields
}

// AsksMore reports whether previewing r would ask a server for something that none of the known recipes does.
func (s *Session) AsksMore(r *recipe.Recipe, known ...*recipe.Recipe) bool {
	requests := func(r *recipe.Recipe) (keys []string) {
		p, _ := s.planner(s.ctx, r, headMode) // with parameters at fault, the fields as written tell
		for _, c := range contactsOf(r) {
			keys = append(keys, p.keyOf(spec.Node(append(c.upstream, c.fields))))
		}
		return keys
	}
	var asked []string
	for _, old := range known {
		asked = append(asked, requests(old)...)
	}
	return slices.ContainsFunc(requests(r), func(key string) bool { return !slices.Contains(asked, key) })
}

// ReadingSends describes what of the user's own could go to which servers if a recipe were read. It is empty if nothing could.
func (s *Session) ReadingSends(r *recipe.Recipe) string {
	return s.sends(r.With("output", nil), contactsOf(r))
}

// WritingSends is ReadingSends for the recipe's output.
func (s *Session) WritingSends(r *recipe.Recipe) string {
	return s.sends(r, contactOf(sources.Outputs, r.Get("output")))
}

// sends counts every variable in the recipe, since a formula can put one into rows that a later step sends.
func (s *Session) sends(r *recipe.Recipe, contacts []contact) string {
	own := map[string]bool{}
	for _, name := range variablesOf(r) {
		if _, set := os.LookupEnv(name); set {
			own["$"+name] = true
		}
	}
	settings, _ := r.Settings(s.options.Set) // without them, nothing is contacted
	hosts := map[string]bool{}
	for _, c := range contacts {
		if address, ok := c.database(settings.Params); ok && address.PasswordOrigin() != "" {
			own["the password in "+address.PasswordOrigin()] = true
		}
		if host := c.host(settings.Params); host != "" {
			hosts[host] = true
		}
	}
	if len(own) == 0 || len(hosts) == 0 {
		return ""
	}
	return strings.Join(slices.Sorted(maps.Keys(own)), ", ") + " to " + strings.Join(slices.Sorted(maps.Keys(hosts)), ", ")
}

// database returns the address of a contact that is a database.
func (c contact) database(params spec.Params) (database.Address, bool) {
	address, err := sources.DatabaseOf(c.fields, params)
	return address, err == nil
}

// host returns the server's name. It is empty for a SQLite file, and for a connection that the user has saved and so vouches for.
func (c contact) host(params spec.Params) string {
	if address, ok := c.database(params); ok && address.Named {
		return ""
	} else if ok {
		return address.Host()
	} else if address, err := web.Expand(c.address, params); err == nil {
		return address.Host
	}
	return web.Name(c.address, params)
}

// WithPassword gives a password to each of a recipe's sources that reads from an address.
func (s *Session) WithPassword(r *recipe.Recipe, refused database.Address, password *yaml.Node) *recipe.Recipe {
	settings, _ := r.Settings(s.options.Set) // a server has been reached with them
	return r.EachSource(func(fields *yaml.Node) *yaml.Node {
		if address, err := sources.DatabaseOf(fields, settings.Params); err == nil && address.Place("") == refused.Place("") {
			return spec.With(fields, "password", password)
		}
		return fields
	})
}

var variable = regexp.MustCompile(`\$\{` + spec.EnvPrefix + `([^}]*)\}`)

// variablesOf returns the environment variables that a recipe refers to.
func variablesOf(r *recipe.Recipe) []string {
	names := map[string]bool{}
	var visit func(node *yaml.Node)
	visit = func(node *yaml.Node) {
		if node == nil {
			return
		}
		for _, match := range variable.FindAllStringSubmatch(strings.ReplaceAll(node.Value, "$${", ""), -1) {
			names[match[1]] = true
		}
		for _, part := range node.Content {
			visit(part)
		}
	}
	for _, field := range spec.Describe(&recipe.Top{}).Names() {
		visit(r.Get(field))
	}
	return slices.Sorted(maps.Keys(names))
}
