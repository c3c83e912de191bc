package kettle

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/lazy"
	"decant/sessions/recipe"
)

// variables holds what is known of a transformation's parameters and variables.
type variables struct {
	defaults map[string]string // as Kettle writes them
	params   []recipe.Param    // those that recipe text refers to, each after those that its default refers to
}

var (
	reference   = lazy.Regexp(`\$\{([^{}]+)\}|%%([\w.]+)%%|\$\[([0-9A-Fa-f]{2}(?:,[0-9A-Fa-f]{2})*)\]`)
	ownFolder   = lazy.Regexp(`^Internal\.((Transformation|Pipeline)\.Filename|Entry\.Current)\.(Directory|Folder)$`)
	secretName  = lazy.Regexp(`(?i)passw|pwd|(^|[^a-z])pass($|[^a-z])|secret|token|密码`)
	otherScheme = lazy.Regexp(`^[a-zA-Z][a-zA-Z0-9]+:`)
	separators  = strings.NewReplacer(`\`, "/", "${file.separator}", "/", "%%file.separator%%", "/")
	driveLetter = lazy.Regexp(`^/?[a-zA-Z]:/`)
)

const projectHome = "PROJECT_HOME"

// declare gathers the variables' defaults. It leaves out any that may be a password, so that none is copied into a recipe.
func (m *importer) declare(values map[string]string) {
	m.defaults = map[string]string{"java.io.tmpdir": "/tmp", "file.separator": "/", "line.separator": "\n"}
	for _, kind := range []string{"Transformation", "Pipeline"} {
		m.defaults["Internal."+kind+".Name"] = m.root.get("info/name")
		m.defaults["Internal."+kind+".Filename.Name"] = filepath.Base(m.path)
	}
	if home, err := filepath.Rel(m.folder, m.project()); err == nil && m.isHop {
		m.defaults[projectHome] = home
	}
	for _, parameter := range m.root.all("info/parameters/parameter") {
		m.defaults[parameter.get("name")] = parameter.get("default_value")
	}
	maps.Copy(m.defaults, values)
	passwords := strings.Join(m.root.texts("connection/password"), " ")
	maps.DeleteFunc(m.defaults, func(name, value string) bool {
		inPassword := strings.Contains(passwords, "{"+name+"}") || strings.Contains(passwords, "%"+name+"%")
		return inPassword || secretName().MatchString(name) || strings.HasPrefix(value, "Encrypted ")
	})
}

// project returns the nearest folder above a pipeline that is a Hop project's, or else its own.
func (m *importer) project() string {
	for folder := m.folder; folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		for _, mark := range []string{"project-config.json", "metadata/rdbms"} {
			if _, err := os.Stat(filepath.Join(folder, mark)); err == nil {
				return folder
			}
		}
	}
	return m.folder
}

// expand returns Kettle's text with plain applied to what stands between references, and variable to their names.
func expand(text string, plain, variable func(string) string) string {
	var out strings.Builder
	from := 0
	for _, match := range reference().FindAllStringIndex(text, -1) {
		out.WriteString(plain(text[from:match[0]]))
		parts := reference().FindStringSubmatch(text[match[0]:match[1]])
		from = match[1]
		if parts[3] == "" {
			out.WriteString(variable(parts[1] + parts[2]))
			continue
		}
		for code := range strings.SplitSeq(parts[3], ",") {
			character, _ := strconv.ParseUint(code, 16, 8) // The pattern has checked it.
			out.WriteRune(rune(character))
		}
	}
	return out.String() + plain(text[from:])
}

func unchanged(text string) string { return text }

// recipeText returns Kettle's text as a recipe's, with its variables as parameters.
func (s *step) recipeText(text string) string {
	return expand(text, spec.Plain, func(name string) string { return s.param(name, false) })
}

// param declares a parameter, after those that its default refers to, and returns the reference to it.
func (s *step) param(name string, isPath bool) string {
	if ownFolder().MatchString(name) && isPath {
		return "."
	}
	if ownFolder().MatchString(name) {
		return spec.Plain(s.folder)
	}
	if !slices.ContainsFunc(s.params, func(p recipe.Param) bool { return p.Name == name }) {
		value := s.defaultOf(name, isPath) // This may declare other parameters.
		s.params = append(s.params, recipe.Param{Name: name, Default: value})
	}
	return "${" + name + "}"
}

// defaultOf returns a variable's default as a recipe writes it. One that has none is read from the environment.
func (s *step) defaultOf(name string, isPath bool) string {
	if written, known := s.defaults[name]; known {
		// The default is hidden meanwhile, so that one which refers to itself does not recurse for ever.
		delete(s.defaults, name)
		defer func() { s.defaults[name] = written }()
		if isPath {
			return s.recipePath(written)
		}
		return s.recipeText(written)
	}
	if strings.HasPrefix(name, "Internal.") {
		s.refuseWith(diag.Errorf("the variable %s has no counterpart", name).Hintf("give it a value with --set"))
	} else {
		s.addNote(diag.Step{}, diag.Notef("the variable %s takes its value from the environment variable of that name, or from --set", name))
	}
	return "${" + spec.EnvPrefix + name + "}"
}

// resolve returns text with its variables replaced by their defaults.
// It is for settings that decide the recipe's shape, and so cannot wait for a run.
func (s *step) resolve(text string) string {
	resolved := expand(text, unchanged, func(name string) string {
		value, known := s.defaults[name]
		if !known || reference().MatchString(value) {
			s.refuseWith(diag.Errorf("the value of the variable %s is needed now", name).Hintf("give it with --set %s=VALUE", name))
			return name
		}
		s.note("the variable %s was taken to be %q", name, value)
		return value
	})
	if strings.Contains(resolved, "${") {
		s.refuse("%q holds a ${ that is no variable", resolved)
	}
	return resolved
}

// recipePath is recipeText for a path. It turns backslashes into slashes, and refuses any scheme but file.
func (s *step) recipePath(path string) string {
	path = strings.TrimPrefix(separators.Replace(path), "file://")
	if driveLetter().MatchString(path) {
		s.note("%s is a Windows path, which needs changing", path)
	} else if scheme := otherScheme().FindString(path); scheme != "" {
		s.refuse("a file behind %s cannot be carried over", scheme)
	}
	return expand(path, spec.Plain, func(name string) string { return s.param(name, true) })
}

// file returns a file's path as a recipe beside the transformation writes it.
func (s *step) file(path string) string {
	if path == "" {
		s.refuse("it names no file")
	}
	written := s.recipePath(path)
	isAbsolute := strings.HasPrefix(written, "/") || driveLetter().MatchString(written)
	startsWithVariable := strings.HasPrefix(path, "${") || strings.HasPrefix(path, "%%")
	if !isAbsolute && !startsWithVariable {
		s.note("%s is taken to be relative to the transformation, and not to the working folder", path)
	}
	written = strings.TrimPrefix(written, "./")
	if written == "-" {
		return "./-"
	}
	return written
}

// withParams returns a recipe with the parameters that some of its parts refer to, directly or through a default.
func (v *variables) withParams(r *recipe.Recipe, parts ...*spec.Value) *recipe.Recipe {
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Fingerprint())
	}
	var pairs []any
	for _, p := range slices.Backward(v.params) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "${"+p.Name+"}") }) {
			pairs = append([]any{p.Name, p.Default}, pairs...)
			texts = append(texts, p.Default)
		}
	}
	if pairs == nil {
		return r
	}
	return r.WithDefaults(spec.Mapping("params", spec.Mapping(pairs...)))
}

// quoted returns recipe text, which may refer to parameters, as a formula's constant.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
