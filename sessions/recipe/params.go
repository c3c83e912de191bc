package recipe

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/web"
)

// Param is a parameter, and its default as written.
type Param struct {
	Name, Default string
}

// Params returns the recipe's parameters, in the order written.
func (r *Recipe) Params() (params []Param) {
	for name, value := range r.get(paramsKey).Pairs() {
		params = append(params, Param{name, value.Text()})
	}
	return params
}

// Param returns the parameter of a name.
func (r *Recipe) Param(name string) (_ Param, declared bool) {
	value := r.get(paramsKey).Get(name)
	return Param{name, value.Text()}, value != nil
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

// Settings is what a recipe's parameters and time zone come to.
type Settings struct {
	Params spec.Params
	Zone   *time.Location
	// ZoneUnset says that the recipe names no zone, so that Zone is UTC.
	ZoneUnset bool
}

// Settings resolves the recipe's parameters. set holds those given on the command line.
// With an error, it still returns those that come before the fault.
func (r *Recipe) Settings(set map[string]string) (Settings, error) {
	s := Settings{Params: spec.Params{Values: map[string]spec.Param{}, Folder: r.Folder}}
	for name, value := range r.get(paramsKey).Pairs() {
		if text, given := set[name]; given {
			s.Params.Values[name] = spec.Param{Value: text, Outside: true}
			continue
		}
		// A default may refer to the environment, and to the parameters above it.
		text, outside, err := s.Params.Path(value.Text())
		if err != nil {
			return s, r.Locate(value, paramsKey, err)
		}
		s.Params.Values[name] = spec.Param{Value: text, Outside: outside}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, declared := s.Params.Values[name]; !declared {
			return s, diag.Usagef("--set: the recipe has no parameter %q", name).Hintf("%s", diag.Suggest(name, slices.Sorted(maps.Keys(s.Params.Values))))
		}
	}
	var err error
	s.ZoneUnset = r.get(timezoneKey).Text() == ""
	s.Zone, err = loadZone(r.get(timezoneKey).Text(), s.Params)
	return s, r.Locate(r.get(timezoneKey), timezoneKey, err)
}

func loadZone(written string, params spec.Params) (*time.Location, error) {
	name, err := params.Text(written)
	if err != nil {
		return nil, err
	}
	zone, err := time.LoadLocation(name)
	if err != nil || name == "Local" {
		return nil, diag.Usagef("no time zone %q", name).Hintf("it is written as in Asia/Shanghai")
	}
	return zone, nil
}

// Fingerprint returns text that is the same for two parts of recipes just when they come to the same under their settings.
func (s Settings) Fingerprint(part *spec.Value) string {
	text, params := part.Fingerprint(), s.Params
	if _, declared := params.Values["token"]; !declared { // A login's ${token} must not keep the others from being resolved.
		params = web.WithToken(params, "")
	}
	if resolved, err := params.Expand(text, func(param spec.Param) string { return fmt.Sprintf("%#v", param) }); err == nil {
		text = resolved
	}
	return fmt.Sprintf("%q %q %q %t", text, s.Params.Folder, s.Zone, s.ZoneUnset)
}
