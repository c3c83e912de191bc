package recipe

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
)

// declaration is how a recipe gives one parameter.
type declaration struct {
	Default  string       `spec:"short" help:"Its value, unless another is given"`
	Formula  spec.Formula `help:"What works that value out, as in today() - 1"`
	Required bool         `help:"A run fails unless it is given a value"`
}

// Param is a parameter, and its default as written.
type Param struct {
	Name, Default string
}

func declared(value *spec.Value) declaration {
	if value.IsMapping() {
		return spec.AsWritten[declaration](value)
	}
	return declaration{Default: value.Text()}
}

// withDefault returns a parameter's declaration with its default passed through change. One that has none stays.
func withDefault(value *spec.Value, change func(*spec.Value) *spec.Value) *spec.Value {
	const key = "default"
	if !value.IsMapping() {
		return change(value)
	}
	if value.Get(key) == nil {
		return value
	}
	return value.With(key, change(value.Get(key)))
}

// Params returns the recipe's parameters, in the order written.
func (r *Recipe) Params() (params []Param) {
	for name, value := range r.get(paramsKey).Pairs() {
		params = append(params, Param{name, declared(value).Default})
	}
	return params
}

func (r *Recipe) paramNames() (names []string) {
	for name := range r.get(paramsKey).Pairs() {
		names = append(names, name)
	}
	return names
}

// Param returns the parameter of a name.
func (r *Recipe) Param(name string) (_ Param, isDeclared bool) {
	value := r.get(paramsKey).Get(name)
	return Param{name, declared(value).Default}, value != nil
}

func checkParam(value *spec.Value) error {
	if d := declared(value); d.Required && (d.Default != "" || d.Formula != "") || d.Default != "" && d.Formula != "" {
		return spec.At(value, diag.Usagef("a parameter has a default, has a formula or is required, and only one of those"))
	}
	return nil
}

// WithParam returns the recipe with a parameter's default replaced, or with the parameter added last.
func (r *Recipe) WithParam(param Param) *Recipe {
	return r.with(paramsKey, r.get(paramsKey).With(param.Name, spec.Scalar(param.Default)))
}

// WithFirstParams returns the recipe with some parameters before all others, so that those may refer to them.
func (r *Recipe) WithFirstParams(first ...Param) *Recipe {
	params := spec.Mapping()
	for _, param := range first {
		params = params.With(param.Name, spec.Scalar(param.Default))
	}
	for name, value := range r.get(paramsKey).Pairs() {
		if params.Get(name) == nil {
			params = params.With(name, value)
		}
	}
	return r.with(paramsKey, params)
}

var variable = regexp.MustCompile(`\$\{` + spec.EnvPrefix + `([^}]*)\}`)

// Variables returns the environment variables that the recipe refers to, in the order of their names.
func (r *Recipe) Variables() []string {
	names := map[string]bool{}
	for value := range r.document.Root.All() {
		for _, match := range variable.FindAllStringSubmatch(strings.ReplaceAll(value.Text(), "$${", ""), -1) {
			names[match[1]] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}
