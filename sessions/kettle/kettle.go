// Package kettle turns a Kettle transformation or a Hop pipeline into recipes. Each step type has one
// translator, which appends recipe steps to a flow. What a recipe cannot do in the same way is
// refused by name, and a small difference is told in a note.
package kettle

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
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
	Problems []string
}

func (r *Refusal) Error() string {
	return r.Path + " cannot be imported:\n" + strings.Join(r.Problems, "\n")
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
	flows map[[2]*node]*flow // the rows on each hop

	notes, problems []string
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
	m := &importer{root: document.first("transformation", "pipeline"), path: path, named: map[string]*node{}, flows: map[[2]*node]*flow{}}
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
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	ends := m.ends()
	var flows []*flow
	for _, end := range ends {
		flows = append(flows, m.flow(end, nil))
	}
	if m.problems != nil {
		return nil, &Refusal{Path: path, Problems: m.problems}
	}
	imported := &Imported{Notes: m.notes}
	for i, end := range ends {
		r, err := m.recipe(flows[i], end)
		if err != nil {
			return nil, &Refusal{Path: path, Problems: []string{fmt.Sprintf("the recipe for %s would not be valid: %v", end, err)}}
		}
		imported.Ends = append(imported.Ends, End{Step: end.name, Recipe: r})
	}
	return imported, nil
}

// recipe goes by way of the text, which checks it and gives it the notes as its opening comment.
func (m *importer) recipe(f *flow, end *node) (*recipe.Recipe, error) {
	r := recipe.New(f.table().Source).WithMain(f.table()).WithOutput(recipe.NewOutput(f.output))
	r = r.WithDefaults(spec.Mapping().With("params", m.paramsIn(spec.Mapping("", f.nested()).Fingerprint(), f.output.Fingerprint())))
	text, err := r.Text()
	if err != nil {
		return nil, err
	}
	var comment strings.Builder
	for _, line := range append([]string{fmt.Sprintf("Imported from %s, up to %q.", filepath.Base(m.path), end.name)}, m.notes...) {
		comment.WriteString("# " + diag.Printable(line) + "\n")
	}
	r, err = recipe.Parse(append([]byte(comment.String()+"\n"), text...), "")
	if err != nil {
		return nil, err
	}
	r.Folder = filepath.Dir(m.path)
	return r, nil
}

func addOnce(list *[]string, text string) {
	if !slices.Contains(*list, text) {
		*list = append(*list, text)
	}
}

var notInNames = regexp.MustCompile(`[^\p{L}\p{N}]+`)

// Paths returns a file for each end's recipe: the given one for the first, and others beside it that are named after their steps.
func (i *Imported) Paths(first string) []string {
	const longestName = 60
	extension := filepath.Ext(first)
	paths := []string{first}
	for _, end := range i.Ends[1:] {
		name := []rune(strings.Trim(notInNames.ReplaceAllString(strings.ToLower(end.Step), "-"), "-"))
		stem := strings.TrimSuffix(first, extension) + "-" + cmp.Or(string(name[:min(len(name), longestName)]), "end")
		path := stem + extension
		for n := 2; slices.Contains(paths, path); n++ {
			path = fmt.Sprintf("%s-%d%s", stem, n, extension)
		}
		paths = append(paths, path)
	}
	return paths
}
