package recipe

import (
	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
)

// Step is one entry of a list of steps: its kind and fields, and perhaps a note and disabled.
type Step struct {
	entry *spec.Value
}

// extras declares what any step may carry beside its fields.
type extras struct {
	Note     string
	Disabled bool
}

// The keys of extras.
const (
	noteKey     = "note"
	disabledKey = "disabled"
)

// NewStep returns a step of the named kind.
func NewStep(kind string, fields *spec.Value) Step { return Step{spec.Mapping(kind, fields)} }

// TypedSteps reads steps as a command line gives them, for a recipe at some path. Their own paths are relative to the working folder.
func TypedSteps(texts []string, path string) ([]Step, error) {
	var typed []Step
	for _, text := range texts {
		entry, err := spec.ParseTyped(text, "--step")
		if err != nil {
			return nil, err
		}
		typed = append(typed, Step{entry})
	}
	return stepsMovedTo(path, typed...), nil
}

func stepsOf(mapping *spec.Value) (list []Step) {
	for _, entry := range mapping.Get(spec.StepsKey).Items() {
		list = append(list, Step{entry})
	}
	return list
}

// stepList returns the list to stand in the place of old, or nil if there are no steps. Comments move with their steps.
func stepList(old *spec.Value, list []Step) *spec.Value {
	if len(list) == 0 {
		return nil
	}
	entries := make([]*spec.Value, len(list))
	for i, step := range list {
		entries[i] = step.entry
	}
	return old.WithItems(entries)
}

// Entry returns the step as it stands in its list. An edit that leaves a step alone leaves it the same Value.
func (s Step) Entry() *spec.Value { return s.entry }

// kindKeys returns the keys that are not extras. A well-formed step has one.
func (s Step) kindKeys() (keys []string) {
	for key := range s.entry.Pairs() {
		if key != noteKey && key != disabledKey {
			keys = append(keys, key)
		}
	}
	return keys
}

// Name returns the name of the step's kind.
func (s Step) Name() string {
	if keys := s.kindKeys(); keys != nil {
		return keys[0]
	}
	return ""
}

// Kind returns the step's kind, and checks what stands beside its fields.
func (s Step) Kind() (*steps.Kind, error) {
	keys := s.kindKeys()
	if len(keys) == 0 {
		return nil, spec.At(s.entry, diag.Usagef("a step is its kind and fields, as in - filter: {where: qty > 0}"))
	}
	kind, err := steps.Find(keys[0])
	switch {
	case err != nil:
		return nil, spec.At(s.entry.Key(keys[0]), err)
	case len(keys) == 1:
		return kind, spec.Decode(s.entry.Without(kind.Name), &extras{}, shapeOnly)
	case kind.Fields().Field(keys[1]) != nil:
		err = diag.Usagef("%s is a field of %s", keys[1], kind.Name).Hintf("indent it further")
	default:
		err = diag.Usagef("beside %s, a step has only note and disabled, not %q", kind.Name, keys[1]).Hintf("a new step starts with -")
	}
	return nil, spec.At(s.entry.Key(keys[1]), err)
}

// Fields returns the step's fields.
func (s Step) Fields() *spec.Value { return s.entry.Get(s.Name()) }

// Note returns what the user wrote about the step.
func (s Step) Note() string { return spec.AsWritten[extras](s.entry).Note }

// Disabled reports whether the step is passed over.
func (s Step) Disabled() bool { return spec.AsWritten[extras](s.entry).Disabled }

// WithFields returns the step with other fields.
func (s Step) WithFields(fields *spec.Value) Step { return Step{s.entry.With(s.Name(), fields)} }

// WithNote returns the step with another note, or none.
func (s Step) WithNote(note string) Step { return s.withExtra(noteKey, note, note != "") }

// WithDisabled returns the step switched off or on.
func (s Step) WithDisabled(disabled bool) Step { return s.withExtra(disabledKey, "true", disabled) }

func (s Step) withExtra(key, text string, present bool) Step {
	if !present {
		return Step{s.entry.Without(key)}
	}
	return Step{s.entry.With(key, spec.Scalar(text))}
}

// Tables returns the tables in the step's fields, such as the other side of a join.
func (s Step) Tables() (tables []Table) {
	s.mapTables(func(table Table) Table {
		tables = append(tables, table)
		return table
	})
	return tables
}

func (s Step) mapTables(change func(Table) Table) Step {
	return s.mapFields(func(value *spec.Value, field *spec.Field) *spec.Value {
		if field.Shape != spec.SourceShape {
			return value
		}
		return change(TableOf(value)).Field()
	})
}

// mapFields is spec.Value.MapFields for the step's fields. A step of no known kind stays as it is.
func (s Step) mapFields(change func(*spec.Value, *spec.Field) *spec.Value) Step {
	kind, err := steps.Find(s.Name())
	if err != nil {
		return s
	}
	return s.WithFields(s.Fields().MapFields(kind.Fields(), change))
}

// Server returns the address, as written, of the server that the step asks, or nothing.
func (s Step) Server() string {
	if kind, err := steps.Find(s.Name()); err == nil && kind.Server != nil {
		return kind.Server(s.Fields())
	}
	return ""
}
