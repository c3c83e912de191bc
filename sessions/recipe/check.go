package recipe

import (
	"errors"
	"strconv"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
)

var shapeOnly = spec.Params{Unresolved: true}

// Check reports the first fault in the recipe's shape: an unknown or missing field, or a value of the wrong kind.
func (r *Recipe) Check() error {
	// The version comes first, since a later one may have fields that this release lacks.
	if version := r.get(versionKey); version != nil && version.Text() != strconv.Itoa(Version) {
		return spec.At(version, diag.Usagef("the recipe has version %s, and this release of decant reads version %d", version.Text(), Version))
	}
	if !r.document.Root.IsMapping() {
		return diag.Usagef("a recipe is a mapping with a version and a source")
	}
	if err := spec.Decode(r.document.Root, &Top{}, shapeOnly); err != nil {
		return err
	}
	for _, table := range r.Tables() {
		if _, err := sources.Sources.Decode(table.Source.Fields, shapeOnly); err != nil {
			return r.Locate(table.Source.Fields, sourceKey, err)
		}
	}
	for _, output := range r.Outputs() {
		if _, err := sources.Outputs.Decode(output.Fields, shapeOnly); err != nil {
			return r.Locate(output.Fields, outputKey, err)
		}
	}
	for _, table := range r.Tables() {
		if err := r.checkSteps(table.Steps); err != nil {
			return err
		}
	}
	return nil
}

func (r *Recipe) checkSteps(list []Step) error {
	for _, step := range list {
		kind, err := step.Kind()
		if err != nil {
			return r.Locate(step.entry, "", err)
		}
		if step.Disabled() { // it may be half written
			continue
		}
		if err := r.checkFields(step, kind); err != nil {
			return r.Locate(step.entry, kind.Name, err)
		}
	}
	return nil
}

func (r *Recipe) checkFields(step Step, kind *steps.Kind) error {
	if err := spec.Decode(step.Fields(), kind.New(), shapeOnly); err != nil {
		return err
	}
	for _, table := range step.Tables() {
		if _, err := sources.Sources.Decode(table.Source.Fields, shapeOnly); err != nil {
			return err
		}
		if err := r.checkSteps(table.Steps); err != nil {
			return err
		}
	}
	return nil
}

// Locate gives an error of usage the line of the value at fault, within a part of the recipe, and the name of that part.
// Any other error stays as it is, since the data's own place says more.
func (r *Recipe) Locate(part *spec.Value, name string, err error) error {
	usage := diag.AsUsage(err)
	if usage == nil {
		return err
	}
	if tied, ok := errors.AsType[*spec.ValueError](err); ok && tied.Value.Line() > 0 {
		part = tied.Value
	}
	if subject := part.Find(usage.Subject); usage.Subject != "" && subject.Line() > 0 {
		part = subject
	}
	return diag.InStep(err, r.Label(part, name))
}

// Label returns what messages call a part of the recipe: its name, and its line if it was read from a file.
func (r *Recipe) Label(part *spec.Value, name string) diag.Step {
	if r.Path == "" || part.Line() == 0 {
		return diag.Step{Name: name}
	}
	return diag.Step{Place: diag.Place{Name: r.Path, Line: int64(part.Line())}, Name: name}
}
