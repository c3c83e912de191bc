package recipe

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
	"decant/engine/web"
)

// Tokens returns the tokens that are typed in the recipe's url sources and
// fetch steps. Saving writes each as a reference to its environment variable.
func (r *Recipe) Tokens() (tokens []web.Token) {
	collect := func(fields *yaml.Node) *yaml.Node {
		_, found := web.Scrub(fields)
		tokens = append(tokens, found...)
		return fields
	}
	r.EachSource(collect)
	eachFetch(r.Steps(), collect)
	return slices.Compact(tokens)
}

func (r *Recipe) withoutStepTokens() *Recipe {
	return r.WithSteps(eachFetch(r.Steps(), func(fields *yaml.Node) *yaml.Node {
		scrubbed, _ := web.Scrub(fields)
		return scrubbed
	}))
}

// eachFetch passes the fields of every fetch step, those of other sources too, through change.
func eachFetch(list []Step, change func(*yaml.Node) *yaml.Node) []Step {
	for i, step := range list {
		if step.Kind() == "fetch" {
			list[i] = step.WithFields(change(step.Fields()))
		}
	}
	return eachField(list, func(node *yaml.Node, field *spec.Field) *yaml.Node {
		if field.Shape != spec.SourceShape {
			return node
		}
		return WithStepsOf(node, eachFetch(StepsOf(node), change))
	})
}
