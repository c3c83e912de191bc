// Package recipe is the versioned file format. A Recipe is its YAML tree and never
// changes: an edit returns a new one, so undo is a list and comments are kept.
package recipe

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/spec"
)

// Version is the version of the format that this release writes.
const Version = 1

// Recipe is a source, steps and an output.
type Recipe struct {
	// Path is the file that it was read from, if any, and Folder what its paths are relative to.
	Path, Folder string

	root       *yaml.Node
	head, foot string // the comments around the whole
}

// Top declares a recipe's own fields.
type Top struct {
	Version  int              `spec:"required" help:"The version of the format: 1"`
	Params   spec.Map[string] `help:"A default for each ${name}; --set overrides it"`
	Timezone string           `default:"UTC" help:"The zone that timestamps are computed in, as in Asia/Shanghai"`
	Source   spec.Tree        `spec:"required" help:"Where the rows come from"`
	Steps    spec.Tree        `help:"What is done to them, in order"`
	Output   spec.Tree        `help:"Where they go; by default standard output, as CSV"`
}

// New returns a recipe that reads a source and has no steps.
func New(source *yaml.Node) *Recipe {
	return &Recipe{Folder: ".", root: spec.Mapping("version", strconv.Itoa(Version), "source", source)}
}

// Get returns one of the recipe's own fields, or nil.
func (r *Recipe) Get(field string) *yaml.Node { return spec.Get(r.root, field) }

// With returns the recipe with one of its own fields set, or removed if value is nil.
func (r *Recipe) With(field string, value *yaml.Node) *Recipe {
	edited := *r
	edited.root = spec.With(r.root, field, value)
	if r.Get(field) == nil && value != nil { // a new field goes where a reader expects it
		order, content := spec.Describe(&Top{}).Names(), edited.root.Content
		added, at := slices.Clone(content[len(content)-2:]), 0
		for at < len(content)-2 && slices.Index(order, content[at].Value) < slices.Index(order, field) {
			at += 2
		}
		edited.root.Content = slices.Insert(content[:len(content)-2], at, added...)
	}
	return &edited
}

// Source returns the source's fields.
func (r *Recipe) Source() *yaml.Node { return r.Get("source") }

// Steps returns the steps.
func (r *Recipe) Steps() []Step { return StepsOf(r.root) }

// WithSteps returns the recipe with other steps.
func (r *Recipe) WithSteps(steps []Step) *Recipe {
	return r.With("steps", stepList(r.Get("steps"), steps))
}

// Same reports whether two recipes mean the same.
func (r *Recipe) Same(other *Recipe) bool {
	return spec.Fingerprint(r.root) == spec.Fingerprint(other.root)
}

// Step is one entry of a list of steps: its kind and fields, and perhaps a note and disabled.
type Step struct {
	Node *yaml.Node
}

// The keys that any step may carry.
const (
	noteKey     = "note"
	disabledKey = "disabled"
)

// NewStep returns a step of the named kind.
func NewStep(kind string, fields *yaml.Node) Step { return Step{spec.Mapping(kind, fields)} }

// StepsOf returns the steps of a recipe's mapping, or of another source's.
func StepsOf(mapping *yaml.Node) []Step {
	var steps []Step
	for _, item := range spec.Items(spec.Get(mapping, "steps")) {
		steps = append(steps, Step{item})
	}
	return steps
}

// WithStepsOf returns another source's mapping with the given steps.
func WithStepsOf(mapping *yaml.Node, steps []Step) *yaml.Node {
	return spec.With(mapping, "steps", stepList(spec.Get(mapping, "steps"), steps))
}

// stepList keeps the line of old, which stops spec.With from passing comments on by position: they move with their steps.
func stepList(old *yaml.Node, steps []Step) *yaml.Node {
	if len(steps) == 0 {
		return nil
	}
	list := &yaml.Node{Kind: yaml.SequenceNode, Line: 1}
	if old != nil {
		list.Line = max(old.Line, 1)
	}
	for _, step := range steps {
		list.Content = append(list.Content, step.Node)
	}
	return list
}

func (s Step) kindKeys() (keys []*yaml.Node) {
	for key := range spec.Pairs(s.Node) {
		if key.Value != noteKey && key.Value != disabledKey {
			keys = append(keys, key)
		}
	}
	return keys
}

// Kind returns the name of the step's kind.
func (s Step) Kind() string {
	if keys := s.kindKeys(); keys != nil {
		return keys[0].Value
	}
	return ""
}

// Fields returns the step's fields.
func (s Step) Fields() *yaml.Node { return spec.Get(s.Node, s.Kind()) }

// Note returns what the user wrote about the step.
func (s Step) Note() string { return spec.GetText(s.Node, noteKey) }

// Disabled reports whether the step is passed over.
func (s Step) Disabled() bool {
	text := strings.ToLower(spec.GetText(s.Node, disabledKey))
	return text == "true" || text == "yes"
}

// WithFields returns the step with other fields.
func (s Step) WithFields(fields *yaml.Node) Step { return Step{spec.With(s.Node, s.Kind(), fields)} }

// WithNote returns the step with another note, or none.
func (s Step) WithNote(note string) Step { return s.withOptional(noteKey, note, note != "") }

// WithDisabled returns the step switched off or on.
func (s Step) WithDisabled(disabled bool) Step { return s.withOptional(disabledKey, "true", disabled) }

func (s Step) withOptional(key, text string, present bool) Step {
	if !present {
		return Step{spec.With(s.Node, key, nil)}
	}
	return Step{spec.With(s.Node, key, spec.Scalar(text))}
}
