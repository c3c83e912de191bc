package steps

import (
	"decant/engine/rel"
	"decant/engine/spec"
)

// Use names the step that stands for the steps of another recipe.
const Use = "use"

func init() {
	register(Kind{
		Name: Use, Rank: 62,
		Summary: "Apply the steps of another recipe",
		Details: "The other recipe needs no source, and its outputs are not written. Its paths are relative to its own folder. " +
			"It sees only its own parameters and tables.",
		Aliases: []string{"include", "import", "mapping", "sub-transformation", "macro", "shared steps", "子转换", "映射", "引用"},
		New:     func() Step { return &useStep{} },
		Says:    says("Use steps of {recipe}"),
		Propose: func(View) *spec.Value { return spec.Mapping() },
		Example: Example{
			Input:  "item,qty\ntea,1\nrice,4\n",
			Files:  map[string]string{"least.yaml": "version: 1\nparams: {least: 0}\nsteps:\n  - filter: {where: \"qty >= ${least}\"}\n"},
			Fields: `{recipe: least.yaml, params: {least: 2}}`,
			Output: "item,qty\nrice,4\n",
		},
	})
}

// Inclusion is the fields that name another recipe.
type Inclusion struct {
	Recipe spec.File               `spec:"required" help:"The other recipe's path"`
	Params spec.Map[spec.Template] `label:"Its parameters" help:"Values for its parameters"`
}

type useStep struct{ Inclusion }

func (s *useStep) Build(env Env, in rel.Node) (rel.Node, error) { return env.Use(s.Inclusion, in) }
