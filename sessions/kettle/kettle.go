// Package kettle turns a Kettle transformation or a Hop pipeline into a recipe. Each step type has one
// translator, listed in translators.go, which appends recipe steps to a flow.
// What a recipe cannot do in the same way is refused by name and marked with a todo step, and a small difference is told in a note.
package kettle

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/sessions/recipe"
)

// IsPath reports whether a name on the command line stands for a transformation or pipeline.
func IsPath(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".ktr" || extension == ".hpl") && !strings.Contains(name, "://")
}

// Imported is what a transformation becomes.
type Imported struct {
	// Recipe has no Path yet.
	Recipe *recipe.Recipe
	// Ends names the table of each step where rows end up, the main one first.
	Ends []string
	// Notes tell where the recipe differs from the transformation, and what it needs in order to run.
	Notes []string
}

// Refusal lists what a transformation does that a recipe cannot.
type Refusal struct {
	Path     string
	Problems []*diag.Error
	// Rest is the import with a todo step in the place of each step at fault, so its recipe does not run.
	Rest *Imported
}

func (r *Refusal) Error() string {
	lines := []string{r.Path + " cannot be imported:"}
	for _, problem := range r.Problems {
		lines = append(lines, problem.Error())
	}
	return strings.Join(lines, "\n")
}

// importer holds one transformation while it is translated.
type importer struct {
	root   *element
	path   string
	folder string // absolute
	isHop  bool
	variables

	nodes []*node
	named map[string]*node
	flows map[hop]*flow
	// results holds the rows of each step that gives the same ones to all its targets.
	results map[*node]*flow
	// writers holds the step that writes each file, sheet or table.
	writers map[string]*node
	// tables are those of the recipe, other than the main one.
	tables []recipe.Table

	notes    []diag.Note
	refusals []*diag.Error // the problems of all steps
}

// Import reads a transformation. values gives its variables their defaults.
// If some steps cannot be carried over, the error is a Refusal, which holds the rest.
func Import(path string, values map[string]string) (*Imported, error) {
	document, err := readXML(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Usagef("%s: no such file", path)
	}
	if err != nil {
		return nil, err
	}
	m := &importer{
		root: document.first("transformation", "pipeline"), path: path,
		named: map[string]*node{}, flows: map[hop]*flow{}, results: map[*node]*flow{}, writers: map[string]*node{},
	}
	if m.root == nil {
		return nil, diag.Errorf("%s is neither a Kettle transformation nor a Hop pipeline", path).
			Hintf("jobs and workflows are not imported")
	}
	m.folder, err = filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	m.isHop = m.root.name == "pipeline"
	m.declare(values)
	if err := m.readGraph(); err != nil {
		return nil, diag.Place{Name: path}.Errorf("%w", err)
	}
	return m.translate()
}

// translate translates every end of the graph, so that a Refusal has every problem.
func (m *importer) translate() (*Imported, error) {
	r, ends := m.compose()
	imported := &Imported{Ends: ends}
	for _, note := range m.notes {
		imported.Notes = append(imported.Notes, note.String())
	}
	heading := []string{"Imported from " + filepath.Base(m.path) + "."}
	if m.refusals != nil {
		heading = append(heading, "It does not run until each todo step is replaced.")
	}
	var err error
	imported.Recipe, err = m.commented(r, slices.Concat(heading, imported.Notes))
	if err != nil {
		return nil, diag.Errorf("the recipe for %s would not be valid: %w", m.path, err)
	}
	if m.refusals != nil {
		return nil, &Refusal{Path: m.path, Problems: m.refusals, Rest: imported}
	}
	return imported, nil
}

// commented returns a recipe with some lines as its opening comment.
// It writes the recipe out and parses it again, which both checks it and attaches the comment.
func (m *importer) commented(r *recipe.Recipe, lines []string) (*recipe.Recipe, error) {
	text, err := r.Text()
	if err != nil {
		return nil, err
	}
	var comment strings.Builder
	for _, line := range lines {
		comment.WriteString("# " + diag.Printable(line) + "\n")
	}
	r, err = recipe.Parse(append([]byte(comment.String()+"\n"), text...), "")
	if err != nil {
		return nil, err
	}
	r.Folder = filepath.Dir(m.path)
	return r, nil
}

// addNote records a note once. about is the zero Step for a note on the whole transformation.
func (m *importer) addNote(about diag.Step, note diag.Note) {
	note.Step = about
	m.notes = appendOnce(m.notes, note)
}

func appendOnce[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
