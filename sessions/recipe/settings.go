package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"decant/engine/diag"
	"decant/engine/formula"
	"decant/engine/spec"
	"decant/engine/web"
)

// Settings is what a recipe's parameters and time zone come to.
type Settings struct {
	Params spec.Params
	Zone   *time.Location
	// ZoneUnset says that the recipe names no zone, so that Zone is UTC.
	ZoneUnset bool
}

// Settings is Bind for a caller that only looks at a recipe.
func (r *Recipe) Settings(set map[string]string) (Settings, error) {
	bound, err := r.Bind(set, Resolver{})
	return bound.Settings, err
}

// Bind resolves the recipe's parameters. set holds those given on the command line.
// With an error, it still returns all that it could resolve.
func (r *Recipe) Bind(set map[string]string, resolver Resolver) (Bound, error) {
	given := map[string]spec.Param{}
	var unknown error
	for _, name := range slices.Sorted(maps.Keys(set)) {
		given[name] = spec.Param{Value: set[name], Outside: true}
		if _, isDeclared := r.Param(name); !isDeclared && unknown == nil {
			unknown = diag.Usagef("--set: the recipe has no parameter %q", name).Hintf("%s", diag.Suggest(name, r.paramNames()))
		}
	}
	settings, err := r.resolve(given, nil, resolver)
	return Bound{Recipe: r, Settings: settings}, cmp.Or(unknown, err)
}

// resolve takes the settings of the recipe that includes this one, if any does.
func (r *Recipe) resolve(given map[string]spec.Param, includer *Settings, resolver Resolver) (Settings, error) {
	// The zone may refer to parameters, and their formulas go by its clocks.
	s, written := Settings{}, r.get(timezoneKey)
	_ = r.resolveParams(&s, given, includer != nil, nil) // the second time tells of any fault
	zone, err := loadZone(written.Text(), s.Params)
	s.Zone, s.ZoneUnset = zone, written.Text() == ""
	if includer != nil && err == nil {
		if !s.ZoneUnset && zone.String() != includer.Zone.String() {
			err = diag.Usagef("it is %s here, and %s in the recipe that includes this one", zone, includer.Zone).Hintf("give both the same")
		}
		s.Zone, s.ZoneUnset = includer.Zone, includer.ZoneUnset && s.ZoneUnset
	}
	if err != nil {
		s.Zone = time.UTC
	}
	if resolver.Evaluate == nil {
		resolver.Evaluate = evaluateOnce
	}
	fault := r.resolveParams(&s, given, includer != nil, resolver.Evaluate)
	return s, cmp.Or(fault, r.Locate(written, timezoneKey, err))
}

// resolveParams sets all parameters that it can, and returns the first fault.
// A default or a formula may refer to the environment, and to the parameters above it.
func (r *Recipe) resolveParams(s *Settings, given map[string]spec.Param, included bool, evaluate func(string, Settings) (string, error)) (fault error) {
	s.Params = spec.Params{Values: map[string]spec.Param{}, Folder: r.Folder}
	for name, value := range r.get(paramsKey).Pairs() {
		var err error
		param, isGiven := given[name]
		switch d := declared(value); {
		case d.Required && param.Value == "":
			param.Value = "${" + name + "}"
			hint := "give it with --set %s=VALUE"
			if included {
				hint = "give %s a value under params, beside the name of this recipe"
			}
			err = diag.Usagef("the parameter %s is required", name).Hintf(hint, name)
		case isGiven:
		case d.Formula == "":
			param, err = s.Params.Resolve(d.Default)
		case evaluate == nil:
			continue
		default:
			written, _ := s.Params.Resolve(string(d.Formula)) // evaluate reports the error
			param.MadeFrom = written.MadeFrom
			param.Value, err = evaluate(string(d.Formula), *s)
			if err != nil && slices.ContainsFunc(param.MadeFrom, func(outside string) bool { return showsValue(err, outside) }) {
				err = diag.Usagef("the formula of %s fails on a value from the environment or --set", name).
					Hintf("it is not shown, since it may be a secret")
			}
		}
		fault = cmp.Or(fault, r.Locate(value, paramsKey, err))
		if err == nil || param.Value != "" {
			s.Params.Values[name] = param
		}
	}
	return fault
}

// showsValue reports whether an error shows a value, or the start to which a long one is cut, in any case.
func showsValue(err error, value string) bool {
	const shown = 8
	return value != "" && strings.Contains(strings.ToLower(err.Error()), strings.ToLower(value[:min(len(value), shown)]))
}

// evaluated holds what evaluateOnce has worked out, since a screen asks again at each key.
var evaluated sync.Map

func evaluateOnce(text string, settings Settings) (string, error) {
	work, _ := evaluated.LoadOrStore(settings.Fingerprint(spec.Scalar(text)), sync.OnceValues(func() (string, error) {
		return formula.ConstantAlone(text, settings.Params, time.Now().In(settings.Zone))
	}))
	return work.(func() (string, error))()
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
