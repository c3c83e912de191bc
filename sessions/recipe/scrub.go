package recipe

import (
	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/sources"
	"decant/sources/database"
)

// Scrubbed returns the recipe without any password that is written in it.
func (r *Recipe) Scrubbed() *Recipe {
	params := r.Get("params")
	r = r.withoutStepTokens().EachSource(func(fields *yaml.Node) *yaml.Node {
		params = scrubParams(params, fields)
		return scrub(sources.Sources, fields)
	})
	output := r.Get("output")
	return r.With("output", scrub(sources.Outputs, output)).With("params", scrubParams(params, output))
}

func scrub[T any](kinds sources.Kinds[T], fields *yaml.Node) *yaml.Node {
	if kind, err := kinds.Of(fields); err == nil && kind.Scrub != nil {
		return kind.Scrub(fields)
	}
	return fields
}

// scrubParams removes a password from the default of a parameter that a connection takes as its password or its URL.
func scrubParams(params, connection *yaml.Node) *yaml.Node {
	address := spec.GetText(connection, "database")
	_, inAddress := database.SplitPassword(address)
	for name, value := range spec.Pairs(params) {
		switch "${" + name.Value + "}" {
		case inAddress, spec.GetText(connection, "password"):
			if !spec.IsReference(value.Value) {
				params = spec.With(params, name.Value, spec.Scalar(""))
			}
		case address:
			if clean, password := database.SplitPassword(value.Value); !spec.IsReference(password) {
				params = spec.With(params, name.Value, spec.Scalar(clean))
			}
		}
	}
	return params
}
