package recipe

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/engine/web"
)

// Lift makes a recipe for a path that has only some of this one's steps. It also returns the use step that stands for them here.
// Each parameter that they refer to is declared there, and passed on by the step.
func (r *Recipe) Lift(list []Step, path string) (shared *Recipe, use Step, err error) {
	table := Table{Steps: list}
	if names := table.Mentions(); names != nil {
		return nil, use, diag.Usagef("these steps read the table %s, which another recipe cannot see", names[0]).
			Hintf("share the steps before or after that one")
	}
	shared = &Recipe{Folder: r.Folder, document: spec.Document{Root: spec.Mapping(versionKey, strconv.Itoa(Version))}}
	shared = shared.WithMain(table)
	if !shared.Scrubbed().Same(shared) {
		return nil, use, diag.Usagef("these steps hold a password or token, which no recipe's file may").Hintf("write it as ${env:NAME} first")
	}
	var declared, passed *spec.Value
	for name, value := range r.Scrubbed().get(paramsKey).Pairs() {
		reference := "${" + name + "}"
		if !refersTo(shared.get(spec.StepsKey), reference) {
			continue
		}
		// A default stays behind if it may depend on other parameters, or may be a secret.
		if !value.IsScalar() || spec.HasReference(value.Text()) || web.NamesSecret(name) {
			value = spec.Mapping("required", true)
		}
		declared, passed = declared.With(name, value), passed.With(name, spec.Scalar(reference))
	}
	shared = shared.with(paramsKey, declared).MovedTo(path)

	use = NewStep(steps.Use, spec.Mapping(RecipeKey, spec.Plain(path)))
	use = stepsMovedTo(filepath.Join(r.Folder, "recipe.yaml"), use)[0]
	return shared, use.WithFields(use.Fields().With(paramsKey, passed)), shared.checkShape()
}

func refersTo(value *spec.Value, reference string) bool {
	return slices.ContainsFunc(slices.Collect(value.All()), func(part *spec.Value) bool {
		return strings.Contains(strings.ReplaceAll(part.Text(), "$${", ""), reference)
	})
}
