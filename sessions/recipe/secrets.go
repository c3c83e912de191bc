package recipe

import (
	"slices"

	"decant/engine/spec"
	"decant/engine/steps"
	"decant/engine/web"
	"decant/sources"
	"decant/sources/database"
)

// Scrubbed returns the recipe without any password or token that is written in it.
func (r *Recipe) Scrubbed() *Recipe {
	params := r.get(paramsKey)
	r = r.MapTables(func(t Table) Table {
		for i, step := range t.Steps {
			t.Steps[i], _ = step.scrubbed()
			if step.Name() == steps.Use {
				t.Steps[i] = step.WithFields(scrubPassed(step.Fields()))
			}
		}
		if t.Source.Includes() {
			t.Source.Fields = scrubPassed(t.Source.Fields)
		}
		params = scrubParams(params, t.Source.Fields)
		return t.WithSource(Source{sources.Sources.Scrub(t.Source.Fields)})
	})
	r = r.mapOutputs(func(fields *spec.Value) *spec.Value {
		params = scrubParams(params, fields)
		return sources.Outputs.Scrub(fields)
	})
	return r.with(paramsKey, params)
}

// Scrubbed returns the step without any token that is written in its own fields.
func (s Step) Scrubbed() Step {
	scrubbed, _ := s.scrubbed()
	return scrubbed
}

func (s Step) scrubbed() (Step, []web.Token) {
	if kind, err := steps.Find(s.Name()); err != nil || kind.Server == nil {
		return s, nil
	}
	fields, tokens := web.Scrub(s.Fields())
	return s.WithFields(fields), tokens
}

// scrubPassed removes the password from any address that is passed to another recipe.
func scrubPassed(fields *spec.Value) *spec.Value {
	return fields.With(paramsKey, fields.Get(paramsKey).MapParts(func(_ string, value *spec.Value) *spec.Value {
		if clean, password := database.SplitPassword(value.Text()); password != "" && !spec.IsReference(password) {
			return spec.Scalar(clean)
		}
		return value
	}))
}

// scrubParams removes a password from the default of a parameter that a connection takes as its password or its URL.
func scrubParams(params, fields *spec.Value) *spec.Value {
	connection := spec.AsWritten[database.Connection](fields)
	address := string(connection.Database)
	_, inAddress := database.SplitPassword(address)
	for name, value := range params.Pairs() {
		params = params.With(name, withDefault(value, func(text *spec.Value) *spec.Value {
			switch "${" + name + "}" {
			case inAddress, string(connection.Password):
				if !spec.IsReference(text.Text()) {
					return spec.Scalar("")
				}
			case address:
				if clean, password := database.SplitPassword(text.Text()); !spec.IsReference(password) {
					return spec.Scalar(clean)
				}
			}
			return text
		}))
	}
	return params
}

// Tokens returns the tokens that are typed in the recipe's url sources and
// fetch steps. Saving writes each as a reference to its environment variable.
func (r *Recipe) Tokens() (tokens []web.Token) {
	for _, table := range r.AllTables() {
		_, found := web.Scrub(table.Source.Fields)
		tokens = append(tokens, found...)
		for _, step := range table.Steps {
			_, found := step.scrubbed()
			tokens = append(tokens, found...)
		}
	}
	return slices.Compact(tokens)
}
