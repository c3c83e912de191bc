package spec

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"decant/engine/diag"
)

// Params gives the values that a recipe's text refers to.
type Params struct {
	// Values holds the parameters by name.
	Values map[string]Param
	// Folder is what the recipe's own paths are relative to.
	Folder string
	// Unresolved leaves references as they are written, for checking a recipe's shape alone.
	Unresolved bool
}

// Param is the value of a ${name} or ${env:NAME}.
type Param struct {
	Name, Value string
	// Outside means that it came from the command line or the environment, so a path that starts with it is not the recipe's own.
	Outside bool
	// MadeFrom holds the outside values that went into it. Any of them may be a secret.
	MadeFrom []string
	// Folder is set if another recipe passed it on. A path that starts with it is relative to that one's folder.
	Folder string
	// Offset is where it stands in the text being expanded.
	Offset int
}

// OutsideValues returns what the value has from the command line or the environment: nothing, or itself and all that it was made from.
func (p Param) OutsideValues() []string {
	if !p.Outside && p.MadeFrom == nil {
		return nil
	}
	return append(slices.Clip(p.MadeFrom), p.Value)
}

// EnvPrefix starts the name of a parameter that is read from the environment.
const EnvPrefix = "env:"

// Expand returns text with each reference replaced by what write makes of its value. $${ is a plain ${.
func (p Params) Expand(text string, write func(Param) string) (string, error) {
	if p.Unresolved {
		return text, nil
	}
	var out strings.Builder
	for rest := text; ; {
		before, after, found := strings.Cut(rest, "${")
		if !found {
			return out.String() + rest, nil
		}
		if plain, escaped := strings.CutSuffix(before, "$"); escaped {
			out.WriteString(plain + "${")
			rest = after
			continue
		}
		name, after, closed := strings.Cut(after, "}")
		if !closed {
			return "", diag.About(text, "${ is not closed").Hintf("write $${ for a plain ${")
		}
		param, err := p.lookup(name, text)
		if err != nil {
			return "", err
		}
		param.Name, param.Offset = name, len(text)-len(rest)+len(before)
		out.WriteString(before + write(param))
		rest = after
	}
}

// Text returns text with each reference replaced by its value.
func (p Params) Text(text string) (string, error) {
	return p.Expand(text, func(param Param) string { return param.Value })
}

// Resolve is Text for a parameter's value, which comes from wherever a parameter that it starts with does.
func (p Params) Resolve(text string) (resolved Param, err error) {
	resolved.Value, err = p.Expand(text, func(param Param) string {
		if param.Offset == 0 {
			resolved.Outside, resolved.Folder = param.Outside, param.Folder
		}
		resolved.MadeFrom = append(resolved.MadeFrom, param.OutsideValues()...)
		return param.Value
	})
	slices.Sort(resolved.MadeFrom)
	resolved.MadeFrom = slices.Compact(resolved.MadeFrom)
	return resolved, err
}

// Locate returns a path, which starts as some value does, relative to the working folder.
func (p Params) Locate(path string, start Param) string {
	if start.Outside || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cmp.Or(start.Folder, p.Folder), path)
}

// TextOrWritten is Text for a name to show: if a reference cannot be resolved, the text stays as it is written.
func (p Params) TextOrWritten(text string) string {
	resolved, err := p.Text(text)
	if err != nil {
		return text
	}
	return resolved
}

func (p Params) lookup(name, text string) (Param, error) {
	if variable, ok := strings.CutPrefix(name, EnvPrefix); ok {
		value, set := os.LookupEnv(variable)
		if !set {
			return Param{}, diag.About(text, "the environment variable %s is not set", variable)
		}
		return Param{Value: value, Outside: true}, nil
	}
	if param, ok := p.Values[name]; ok {
		return param, nil
	}
	if len(p.Values) == 0 {
		return Param{}, diag.About(text, "no parameter %q", name).Hintf("declare it under params")
	}
	return Param{}, diag.About(text, "no parameter %q", name).Hintf("%s", diag.Suggest(name, slices.Sorted(maps.Keys(p.Values))))
}

// Plain returns text that expands to exactly the given text.
func Plain(text string) string { return strings.ReplaceAll(text, "${", "$${") }

// HasReference reports whether text refers to a parameter.
func HasReference(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, "$${", ""), "${")
}

var loneReference = regexp.MustCompile(`^\$\{[^{}]+\}$`)

// IsReference reports whether text is one reference and nothing else.
func IsReference(text string) bool { return loneReference.MatchString(text) }
