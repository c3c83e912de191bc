// Package kettle turns a Kettle transformation or a Hop pipeline into recipes. Each step type has one
// translator, listed in translators.go, which appends recipe steps to a flow.
// What a recipe cannot do in the same way is refused by name, and a small difference is told in a note.
package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// IsPath reports whether a name on the command line stands for a transformation or pipeline.
func IsPath(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".ktr" || extension == ".hpl") && !strings.Contains(name, "://")
}

// Imported is what a transformation becomes.
type Imported struct {
	// Ends has a recipe for each place where rows end up, the main one first. There is at least one.
	Ends []End
	// Notes tell where the recipes differ from the transformation, and what they need in order to run.
	Notes []string
}

// End is the recipe that gives the rows of one step. It has no Path yet.
type End struct {
	Step   string
	Recipe *recipe.Recipe
}

// Refusal lists what a transformation does that a recipe cannot.
type Refusal struct {
	Path     string
	Problems []*diag.Error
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

	notes    []diag.Note
	problems []*diag.Error
}

// Import reads a transformation. values gives its variables their defaults.
func Import(path string, values map[string]string) (*Imported, error) {
	document, err := readXML(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Usagef("%s: no such file", path)
	}
	if err != nil {
		return nil, err
	}
	m := &importer{root: document.first("transformation", "pipeline"), path: path, named: map[string]*node{}, flows: map[hop]*flow{}}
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

// translate gives each end of the graph its recipe. It translates all of them first, so that a Refusal has every problem.
func (m *importer) translate() (*Imported, error) {
	ends := m.ends()
	var flows []*flow
	for _, end := range ends {
		flows = append(flows, m.flowOn(hop{from: end}))
	}
	if m.problems != nil {
		return nil, &Refusal{Path: m.path, Problems: m.problems}
	}
	imported := &Imported{}
	for _, note := range m.notes {
		imported.Notes = append(imported.Notes, note.String())
	}
	for i, end := range ends {
		heading := fmt.Sprintf("Imported from %s, up to %q.", filepath.Base(m.path), end.name)
		r, err := m.recipe(flows[i], append([]string{heading}, imported.Notes...))
		if err != nil {
			problem := diag.Errorf("the recipe for %s would not be valid: %w", end, err)
			return nil, &Refusal{Path: m.path, Problems: []*diag.Error{problem}}
		}
		imported.Ends = append(imported.Ends, End{Step: end.name, Recipe: r})
	}
	return imported, nil
}

// recipe returns the recipe for a flow, with some lines as its opening comment.
// It writes the recipe out and parses it again, which both checks it and attaches the comment.
func (m *importer) recipe(f *flow, lines []string) (*recipe.Recipe, error) {
	r := recipe.New(f.table.Source).WithMain(f.table)
	if f.output.Fields != nil {
		r = r.WithOutputs(recipe.NewOutput(f.output.Fields))
	}
	r = m.withParams(r, f.table.Field(), f.output.Fields)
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

var notInNames = lazy.Regexp(`[^\p{L}\p{N}]+`)

// Paths returns a file for each end's recipe: the given one for the first, and others beside it that are named after their steps.
func (i *Imported) Paths(first string) []string {
	const longestName = 60
	extension := filepath.Ext(first)
	paths := []string{first}
	for _, end := range i.Ends[1:] {
		name := []rune(strings.Trim(notInNames().ReplaceAllString(strings.ToLower(end.Step), "-"), "-"))
		stem := strings.TrimSuffix(first, extension) + "-" + cmp.Or(string(name[:min(len(name), longestName)]), "end")
		path := stem + extension
		for n := 2; slices.Contains(paths, path); n++ {
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		paths = append(paths, path)
	}
	return paths
}
