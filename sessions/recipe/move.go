package recipe

import (
	"path/filepath"
	"strings"

	"decant/engine/spec"
	"decant/sources"
)

// MovedTo returns the recipe as it has to read at another path, with its own paths leading to the same files.
func (r *Recipe) MovedTo(path string) *Recipe {
	m := &mover{params: r.get(paramsKey), movedParams: map[string]bool{}}
	m.from, _ = filepath.Abs(r.Folder) // without a working folder, no file can be written either
	m.to, _ = filepath.Abs(filepath.Dir(path))
	moved := r.MapTables(func(t Table) Table {
		for i, step := range t.Steps {
			t.Steps[i] = step.mapFields(m.field)
		}
		return t.WithSource(Source{moveFields(sources.Sources, t.Source.Fields, m)})
	})
	moved = moved.mapOutputs(func(fields *spec.Value) *spec.Value { return moveFields(sources.Outputs, fields, m) })
	moved = moved.with(paramsKey, m.params)
	moved.Path, moved.Folder = path, filepath.Dir(path)
	return moved
}

// stepsMovedTo returns steps whose paths are relative to the working folder as they have to read in a recipe at some path.
func stepsMovedTo(path string, list ...Step) []Step {
	return New(Source{}).WithMain(Table{Steps: list}).MovedTo(path).Main().Steps
}

// mover rewrites paths that are relative to one folder so that they are relative to another.
type mover struct {
	from, to    string
	params      *spec.Value
	movedParams map[string]bool
}

func moveFields[T any](kinds sources.Kinds[T], fields *spec.Value, m *mover) *spec.Value {
	kind, err := kinds.Of(fields)
	if err != nil {
		return fields
	}
	if kind.MovePaths != nil {
		fields = kind.MovePaths(fields, m.path)
	}
	return fields.MapFields(kind.Fields(), m.field)
}

func (m *mover) field(value *spec.Value, field *spec.Field) *spec.Value {
	if field.Shape != spec.FileShape {
		return value
	}
	return m.path(value)
}

func (m *mover) path(value *spec.Value) *spec.Value {
	text := value.Text()
	if m.from == m.to || text == sources.Stdio || filepath.IsAbs(text) || strings.Contains(text, "://") {
		return value
	}
	if reference, ok := strings.CutPrefix(text, "${"); ok { // the path starts in the parameter's default
		name, _, _ := strings.Cut(reference, "}")
		if start := m.params.Get(name); start != nil && !m.movedParams[name] {
			m.movedParams[name] = true
			moved := withDefault(start, m.path) // which may move other parameters
			m.params = m.params.With(name, moved)
		}
		return value
	}
	moved := filepath.Join(m.from, text)
	if near, err := filepath.Rel(m.to, moved); err == nil && !strings.HasPrefix(near, "../../") {
		moved = near
	}
	return spec.Scalar(moved).Replacing(value)
}
