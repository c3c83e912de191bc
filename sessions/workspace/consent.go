package workspace

import (
	"maps"
	"os"
	"slices"
	"strings"

	"decant/engine/spec"
	"decant/engine/web"
	"decant/sessions/recipe"
	"decant/sources"
	"decant/sources/database"
)

// endpoint is a part of a recipe that asks a server.
type endpoint struct {
	fields *spec.Value
	server func(spec.Params) sources.Server
	scrub  func(fields *spec.Value) *spec.Value
	// upstream is the source and steps whose rows decide what a step asks for.
	upstream []*spec.Value
}

// endpointOf returns the endpoint that a source or output is, if it is one.
func endpointOf[T any](kinds sources.Kinds[T], fields *spec.Value) []endpoint {
	kind, err := kinds.Of(fields)
	if err != nil || kind.Server == nil {
		return nil
	}
	server := func(params spec.Params) sources.Server { return kind.Server(fields, params) }
	return []endpoint{{fields: fields, server: server, scrub: kinds.Scrub}}
}

// readEndpoints returns the endpoints that reading a recipe asks, or would if its disabled steps were enabled.
func readEndpoints(r *recipe.Recipe) (found []endpoint) {
	for _, table := range r.AllTables() {
		found = append(found, endpointOf(sources.Sources, table.Source.Fields)...)
		upstream := []*spec.Value{table.Source.Fields}
		for _, step := range table.Steps {
			if address := step.Server(); address != "" {
				found = append(found, endpoint{
					fields: step.Fields(), upstream: slices.Clone(upstream),
					server: func(params spec.Params) sources.Server { return sources.Server{Host: web.Host(address, params)} },
					scrub:  func(fields *spec.Value) *spec.Value { return step.WithFields(fields).Scrubbed().Fields() },
				})
			}
			upstream = append(upstream, step.WithNote("").Entry())
		}
	}
	return found
}

func writeEndpoints(r *recipe.Recipe) (found []endpoint) {
	for _, output := range r.Outputs() {
		found = append(found, endpointOf(sources.Outputs, output.Fields)...)
	}
	return found
}

// familyOf returns a recipe and those that it includes, as far as they can be resolved.
func familyOf(r *recipe.Recipe, set map[string]string) []recipe.Bound {
	return recipe.Bound{Recipe: r, Settings: settingsOf(r, set)}.Family(recipe.Resolver{})
}

// AsksMore reports whether previewing r would ask a server for something that none of the known recipes does.
func AsksMore(r *recipe.Recipe, set map[string]string, known ...*recipe.Recipe) bool {
	requests := func(r *recipe.Recipe) (keys []string) {
		for _, member := range familyOf(r, set) {
			for _, e := range readEndpoints(member.Recipe) {
				keys = append(keys, member.Fingerprint(spec.List(append(e.upstream, e.fields)...)))
			}
		}
		return keys
	}
	var asked []string
	for _, old := range known {
		asked = append(asked, requests(old)...)
	}
	return slices.ContainsFunc(requests(r), func(key string) bool { return !slices.Contains(asked, key) })
}

// ReadingSends describes which of the user's secrets could go to which servers if a recipe were read. It is empty if none could.
func ReadingSends(r *recipe.Recipe, set map[string]string) string {
	return sends(familyOf(r.WithOutputs(), set), func(member recipe.Bound) []endpoint { return readEndpoints(member.Recipe) })
}

// WritingSends is ReadingSends for the recipe's outputs.
func WritingSends(r *recipe.Recipe, set map[string]string) string {
	return sends(familyOf(r, set), func(member recipe.Bound) []endpoint {
		if member.IsIncluded() {
			return nil
		}
		return writeEndpoints(r)
	})
}

// sends counts every variable in the recipes, since a formula can put one into rows that a later step sends.
func sends(family []recipe.Bound, endpoints func(recipe.Bound) []endpoint) string {
	secrets, hosts := map[string]bool{}, map[string]bool{}
	for _, member := range family {
		for _, name := range member.Recipe.Variables() {
			if _, isSet := os.LookupEnv(name); isSet {
				secrets["$"+name] = true
			}
		}
		for _, e := range endpoints(member) {
			server := e.server(member.Params)
			if server.PasswordOrigin != "" {
				secrets["the password in "+server.PasswordOrigin] = true
			}
			if server.Host != "" {
				hosts[server.Host] = true
			}
		}
	}
	if len(secrets) == 0 || len(hosts) == 0 {
		return ""
	}
	return strings.Join(slices.Sorted(maps.Keys(secrets)), ", ") + " to " + strings.Join(slices.Sorted(maps.Keys(hosts)), ", ")
}

// WithPassword gives a password to each of a recipe's sources that reads from the address which refused it.
func WithPassword(r *recipe.Recipe, set map[string]string, refused database.Address, password *spec.Value) *recipe.Recipe {
	params := settingsOf(r, set).Params
	return r.MapSources(func(source recipe.Source) recipe.Source {
		if address, err := database.AddressOf(source.Fields, params); err == nil && address.Place("") == refused.Place("") {
			source.Fields = source.Fields.With("password", password)
		}
		return source
	})
}
