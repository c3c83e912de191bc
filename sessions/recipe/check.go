package recipe

import (
	"maps"
	"slices"
	"strconv"
	"time"
	_ "time/tzdata" // a server may have no zone files

	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
)

var shapeOnly = spec.Params{Unresolved: true}

// Check reports the first fault in the recipe's shape: an unknown or missing field, or a value of the wrong kind.
func (r *Recipe) Check() error {
	// The version comes first, since a later one may have fields that this release lacks.
	if node := r.Get("version"); node != nil && node.Value != strconv.Itoa(Version) {
		return spec.At(node, diag.Usagef("the recipe has version %s, and this release of decant reads version %d", node.Value, Version))
	} else if r.root.Kind != yaml.MappingNode {
		return diag.Usagef("a recipe is a mapping with a version and a source")
	}
	var top Top
	if err := spec.Decode(r.root, &top, shapeOnly); err != nil {
		return err
	} else if _, err := sources.Sources.Decode(r.Source(), shapeOnly); err != nil {
		return r.Locate(r.Source(), "source", err)
	} else if output := top.Output.Node; output != nil {
		if _, err := sources.Outputs.Decode(output, shapeOnly); err != nil {
			return r.Locate(output, "output", err)
		}
	}
	return r.checkSteps(r.Steps())
}

func (r *Recipe) checkSteps(list []Step) error {
	for _, step := range list {
		kind, err := step.Declared()
		if err != nil {
			return r.Locate(step.Node, "", err)
		} else if step.Disabled() { // it may be half written
			continue
		} else if err := spec.Decode(step.Fields(), kind.New(), shapeOnly); err != nil {
			return r.Locate(step.Node, kind.Name, err)
		}
		rewrite(step.Fields(), kind.Fields(), func(node *yaml.Node, field *spec.Field) *yaml.Node {
			if field.Shape == spec.SourceShape && err == nil {
				if _, err = sources.Sources.Decode(spec.With(node, "steps", nil), shapeOnly); err == nil {
					err = r.checkSteps(StepsOf(node))
				}
			}
			return node
		})
		if err != nil {
			return r.Locate(step.Node, kind.Name, err)
		}
	}
	return nil
}

// Declared returns the step's kind, and checks what stands beside its fields.
func (s Step) Declared() (*steps.Kind, error) {
	keys := s.kindKeys()
	if len(keys) == 0 {
		return nil, spec.At(s.Node, diag.Usagef("a step is its kind and fields, as in - filter: {where: qty > 0}"))
	}
	kind, err := steps.Find(keys[0].Value)
	if err != nil {
		return nil, spec.At(keys[0], err)
	} else if len(keys) > 1 && kind.Fields().Field(keys[1].Value) != nil {
		return nil, spec.At(keys[1], diag.Usagef("%s is a field of %s; indent it further", keys[1].Value, kind.Name))
	} else if len(keys) > 1 {
		return nil, spec.At(keys[1], diag.Usagef("beside %s, a step has only note and disabled, not %q; a new step starts with -", kind.Name, keys[1].Value))
	}
	var beside struct {
		Note     string
		Disabled bool
	}
	return kind, spec.Decode(spec.With(s.Node, kind.Name, nil), &beside, shapeOnly)
}

// Settings is what a recipe's parameters and own fields come to.
type Settings struct {
	Params spec.Params
	Zone   *time.Location
}

// Settings resolves the recipe's parameters. set holds those given on the command line.
func (r *Recipe) Settings(set map[string]string) (s Settings, err error) {
	s.Params = spec.Params{Values: map[string]spec.Param{}, Folder: r.Folder}
	for key, value := range spec.Pairs(r.Get("params")) {
		text, outside := set[key.Value]
		if !outside { // a default may refer to the environment, and to the parameters above it
			text, err = s.Params.Expand(value.Value, func(param spec.Param) string {
				outside = outside || param.Outside && param.Offset == 0
				return param.Value
			})
			if err != nil {
				return s, r.Locate(value, "params", err)
			}
		}
		s.Params.Values[key.Value] = spec.Param{Value: text, Outside: outside}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		if _, declared := s.Params.Values[name]; !declared {
			return s, diag.Usagef("--set: the recipe has no parameter %q%s", name, diag.Suggest(name, slices.Sorted(maps.Keys(s.Params.Values))))
		}
	}
	name, err := s.Params.Text(spec.GetText(r.root, "timezone"))
	if err == nil {
		if s.Zone, err = time.LoadLocation(name); err != nil || name == "Local" {
			err = diag.Usagef("no time zone %q; it is written as in Asia/Shanghai", name)
		}
	}
	return s, r.Locate(r.Get("timezone"), "timezone", err)
}
