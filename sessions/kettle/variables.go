package kettle

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"decant/engine/spec"
)

// variables holds what is known of a transformation's parameters and variables.
type variables struct {
	defaults map[string]string // as Kettle writes them
	params   spec.Map[string]  // those that recipe text refers to, as a recipe writes them
	// passwords holds, for the name of each environment variable, what has been given that name.
	passwords map[string][]string
}

var (
	reference   = regexp.MustCompile(`\$\{([^{}]+)\}|%%([\w.]+)%%|\$\[([0-9A-Fa-f]{2}(?:,[0-9A-Fa-f]{2})*)\]`)
	ownFolder   = regexp.MustCompile(`^Internal\.((Transformation|Pipeline)\.Filename\.(Directory|Folder)|Entry\.Current\.(Directory|Folder))$`)
	secretName  = regexp.MustCompile(`(?i)passw|pwd|(^|[^a-z])pass($|[^a-z])|secret|token|密码`)
	otherScheme = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9]+:`)
	separators  = strings.NewReplacer(`\`, "/", "${file.separator}", "/", "%%file.separator%%", "/")
	driveLetter = regexp.MustCompile(`^/?[a-zA-Z]:/`)
)

const projectHome = "PROJECT_HOME"

func (m *importer) declare(values map[string]string) {
	m.defaults, m.passwords = map[string]string{"java.io.tmpdir": "/tmp", "file.separator": "/", "line.separator": "\n"}, map[string][]string{}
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
	for name, value := range values {
		m.defaults[name] = value
	}
	passwords := strings.Join(m.root.texts("connection/password"), " ")
	for name, value := range m.defaults {
		if secretName.MatchString(name) || strings.HasPrefix(value, "Encrypted ") || strings.Contains(passwords, "{"+name+"}") || strings.Contains(passwords, "%"+name+"%") {
			delete(m.defaults, name)
		}
	}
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
	for _, match := range reference.FindAllStringIndex(text, -1) {
		out.WriteString(plain(text[from:match[0]]))
		parts := reference.FindStringSubmatch(text[match[0]:match[1]])
		from = match[1]
		if parts[3] == "" {
			out.WriteString(variable(parts[1] + parts[2]))
			continue
		}
		for code := range strings.SplitSeq(parts[3], ",") {
			character, _ := strconv.ParseUint(code, 16, 8) // the pattern has checked it
			out.WriteRune(rune(character))
		}
	}
	return out.String() + plain(text[from:])
}

func same(text string) string { return text }

// text returns Kettle's text as a recipe's, with its variables as parameters.
func (s *step) text(text string) string {
	return expand(text, spec.Plain, func(name string) string { return s.param(name, false) })
}

// param declares a parameter, after those that its default refers to, and returns the reference to it.
func (s *step) param(name string, isPath bool) string {
	if ownFolder.MatchString(name) && isPath {
		return "."
	}
	if ownFolder.MatchString(name) {
		return spec.Plain(s.folder)
	}
	if !slices.ContainsFunc(s.params, func(p spec.Entry[string]) bool { return p.Key == name }) {
		written, known := s.defaults[name]
		value := "${" + spec.EnvPrefix + name + "}"
		delete(s.defaults, name) // a default that leads back to itself ends here
		switch {
		case known && isPath:
			value = s.slashed(written)
		case known:
			value = s.text(written)
		case strings.HasPrefix(name, "Internal."):
			s.refuse("the variable %s has no counterpart; give it a value with --set", name)
		default:
			addOnce(&s.notes, "the variable "+name+" takes its value from the environment variable of that name, or from --set")
		}
		if known {
			s.defaults[name] = written
		}
		s.params = append(s.params, spec.Entry[string]{Key: name, Value: value})
	}
	return "${" + name + "}"
}

// fixed returns text with its variables replaced by their defaults, for what shapes the recipe and so cannot wait for a run.
func (s *step) fixed(text string) string {
	fixed := expand(text, same, func(name string) string {
		value, known := s.defaults[name]
		if !known || reference.MatchString(value) {
			s.refuse("the value of the variable %s is needed now; give it with --set %s=VALUE", name, name)
			return name
		}
		s.note("the variable %s was taken to be %q", name, value)
		return value
	})
	if strings.Contains(fixed, "${") {
		s.refuse("%q holds a ${ that is no variable", fixed)
	}
	return fixed
}

func (s *step) slashed(path string) string {
	path = strings.TrimPrefix(separators.Replace(path), "file://")
	if driveLetter.MatchString(path) {
		s.note("%s is a Windows path, which needs changing", path)
	} else if scheme := otherScheme.FindString(path); scheme != "" {
		s.refuse("a file behind %s cannot be carried over", scheme)
	}
	return expand(path, spec.Plain, func(name string) string { return s.param(name, true) })
}

// file returns a file's path as a recipe beside the transformation writes it.
func (s *step) file(path string) string {
	if path == "" {
		s.refuse("it names no file")
	}
	written := s.slashed(path)
	if !strings.HasPrefix(written, "/") && !driveLetter.MatchString(written) && !strings.HasPrefix(path, "${") && !strings.HasPrefix(path, "%%") {
		s.note("%s is taken to be relative to the transformation, and not to the working folder", path)
	}
	written = strings.TrimPrefix(written, "./")
	if written == "-" {
		return "./-"
	}
	return written
}

// paramsIn returns the parameters that some recipe texts need, or nil.
func (v *variables) paramsIn(texts ...string) (params *spec.Value) {
	var pairs []any
	for _, p := range slices.Backward(v.params) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "${"+p.Key+"}") }) {
			pairs, texts = append([]any{p.Key, p.Value}, pairs...), append(texts, p.Value)
			params = spec.Mapping(pairs...)
		}
	}
	return params
}

// quoted returns recipe text, which may refer to parameters, as a formula's constant.
func quoted(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
