package recipe

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sources"
)

var shapeOnly = spec.Params{Unresolved: true}

// Check reports the first fault in the recipe's shape: an unknown or missing field, or a value of the wrong kind.
func (r *Recipe) Check() error { return cmp.Or(r.checkShape(), r.NeedSource()) }

// NeedSource refuses a recipe that only lends its steps to others.
func (r *Recipe) NeedSource() error {
	if !r.get(sourceKey).IsEmpty() {
		return nil
	}
	return r.Locate(r.document.Root, "", diag.Usagef("source is missing: where the rows come from"))
}

// NeedFinished refuses a recipe that has a todo step, even in a table that no output needs, since that may stand for an output.
func (r *Recipe) NeedFinished() error {
	for _, table := range r.AllTables() {
		for _, step := range table.Steps {
			if step.Name() == steps.Todo && !step.Disabled() {
				return r.Locate(step.entry, steps.Todo, steps.Unfinished(step.Fields().Get("type").Text(), step.Fields().Get("reason").Text()))
			}
		}
	}
	return nil
}

func (r *Recipe) checkShape() error {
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
	for _, value := range r.get(paramsKey).Pairs() {
		if err := checkParam(value); err != nil {
			return r.Locate(value, paramsKey, err)
		}
	}
	if key := r.get(tablesKey).Key(MainTable); key != nil {
		return r.Locate(key, tablesKey, diag.Usagef("%s is the name of the recipe's own source and steps", MainTable).Hintf("choose another"))
	}
	for _, table := range r.Tables() {
		if err := r.checkSource(table.Source); err != nil && table.Source.Fields != nil {
			return r.Locate(table.Source.Fields, sourceKey, err)
		}
	}
	for _, output := range r.Outputs() {
		_, err := sources.Outputs.Decode(output.Fields, shapeOnly)
		if err == nil {
			_, err = r.Table(output.From)
		}
		if err != nil {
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

// CheckSource reports the first fault in the shape of a source's own fields.
func CheckSource(source Source) error {
	_, err := sources.Sources.Decode(source.Fields, shapeOnly)
	return err
}

func (r *Recipe) checkSource(source Source) error {
	err := CheckSource(source)
	if name, ok := source.From(); ok && err == nil {
		_, err = r.Table(name)
	}
	return err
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
		if err := r.checkSource(table.Source); err != nil {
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

// Label returns what messages call a part of the recipe: its name, that of its table, and its line if it was read from a file.
func (r *Recipe) Label(part *spec.Value, name string) diag.Step {
	if table := r.tableOf(part); table != "" {
		name = strings.TrimSuffix("table "+table+": "+name, ": ")
	}
	if r.Path == "" || part.Line() == 0 {
		return diag.Step{Name: name}
	}
	return diag.Step{Place: diag.Place{Name: r.Path, Line: int64(part.Line())}, Name: name}
}

// tableOf returns the name of the table that a part stands in, unless that is the main one.
func (r *Recipe) tableOf(part *spec.Value) string {
	for _, first := range part.Pairs() { // a source's fields are a copy without its steps, and hold the same values
		part = first
		break
	}
	for name, table := range r.get(tablesKey).Pairs() {
		for value := range table.All() {
			if value == part {
				return name
			}
		}
	}
	return ""
}
