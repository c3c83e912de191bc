package recipe

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/engine/spec"
)

// The limits on a recipe's size, and on its values once aliases are expanded.
const (
	MaxBytes = 8 << 20
	MaxNodes = 1_000_000
	MaxDepth = 64
)

// IsPath reports whether a name on the command line stands for a recipe.
func IsPath(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".yaml" || extension == ".yml") && !strings.Contains(name, "://")
}

// Load reads and checks a recipe file.
func Load(path string) (*Recipe, error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.Usagef("%s: %w", path, failure.Err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, diag.Usagef("%w", err)
	}
	return Parse(text, path)
}

// Parse reads and checks a recipe's text. It opens no source and resolves no parameter.
func Parse(text []byte, path string) (*Recipe, error) {
	if len(text) > MaxBytes {
		return nil, diag.Usagef("%s is larger than the limit of %d MB for a recipe", path, MaxBytes>>20)
	}
	var document yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
		return nil, diag.Usagef("%s is empty; a recipe has a version and a source", path)
	} else if err != nil {
		return nil, syntaxError(path, text, err)
	} else if err := decoder.Decode(&yaml.Node{}); !errors.Is(err, io.EOF) {
		return nil, diag.Usagef("%s holds more than one YAML document", path)
	}
	r := &Recipe{Path: path, Folder: filepath.Dir(path), head: document.HeadComment, foot: document.FootComment}
	budget := MaxNodes
	root, err := expand(document.Content[0], 0, &budget)
	if r.root = root; err == nil {
		err = r.Check()
	}
	if err != nil {
		return nil, r.Locate(root, "", err)
	}
	return r, nil
}

var yamlLine = regexp.MustCompile(`^yaml: (?:line (\d+): )?`)

func syntaxError(path string, text []byte, err error) error {
	line, hint := 1, ""
	if match := yamlLine.FindStringSubmatch(err.Error()); match != nil && match[1] != "" {
		line, _ = strconv.Atoi(match[1])
	}
	// The parser names the line where the construct began, counted from 0 for some faults.
	// The first line with which the text stops parsing in the same way is the one to look at.
	message, lines := yamlLine.ReplaceAllString(err.Error(), ""), bytes.SplitAfter(text, []byte("\n"))
	const searched = 200
	for n := min(line, len(lines)); n <= min(line+searched, len(lines)) && len(text) < 64<<10; n++ {
		if failure := yaml.Unmarshal(bytes.Join(lines[:n], nil), &yaml.Node{}); failure != nil && failure.Error() == err.Error() {
			line = n
			break
		}
	}
	if strings.Contains(message, "expected ','") {
		hint = "; inside { } or [ ], put quotes around a value that holds a bracket, a comma or ${…}"
	}
	return diag.Usagef("%s:%d: this is not valid YAML: %s%s", path, line, message, hint)
}

// expand returns a tree without aliases and merges, and refuses a key that stands twice.
func expand(node *yaml.Node, depth int, budget *int) (*yaml.Node, error) {
	if *budget--; *budget < 0 {
		return nil, spec.At(node, diag.Usagef("with its aliases expanded, the recipe passes the limit of %s", diag.Count(MaxNodes, "value")))
	} else if depth > MaxDepth {
		return nil, spec.At(node, diag.Usagef("the recipe nests past the depth limit of %d", MaxDepth))
	} else if node.Kind == yaml.AliasNode {
		return expand(node.Alias, depth+1, budget)
	}
	out := new(*node)
	out.Anchor, out.Content = "", make([]*yaml.Node, len(node.Content))
	for i, part := range node.Content {
		var err error
		if out.Content[i], err = expand(part, depth+1, budget); err != nil {
			return nil, err
		}
	}
	seen := map[string]bool{}
	for key := range spec.Pairs(out) {
		if seen[key.Value] {
			return nil, spec.At(key, diag.Usagef("%q stands twice", key.Value))
		}
		seen[key.Value] = true
	}
	for key, value := range spec.Pairs(out) {
		if key.Tag != "!!merge" {
			continue
		}
		out = spec.With(out, key.Value, nil)
		for _, merged := range spec.Items(value) {
			for key, value := range spec.Pairs(merged) {
				if !seen[key.Value] {
					out.Content, seen[key.Value] = append(out.Content, key, value), true
				}
			}
		}
		break
	}
	return out, nil
}

// Locate leads an error about a part of the recipe with its file and line, and with what that part is.
func (r *Recipe) Locate(part *yaml.Node, what string, err error) error {
	if _, located := errors.AsType[*locatedError](err); located || err == nil {
		return err
	}
	usage := diag.AsUsage(err)
	if usage == nil { // the data's own place says more
		return err
	}
	if tied, ok := errors.AsType[*spec.NodeError](err); ok && tied.Node != nil && tied.Node.Line > 0 {
		part = tied.Node
	}
	if subject := spec.Find(part, usage.Subject); usage.Subject != "" && subject != nil && subject.Line > 0 {
		part = subject
	}
	return &locatedError{place: r.Place(part, what), err: err}
}

// Place returns "file:line: what" for a part of the recipe, or as much of that as is known.
func (r *Recipe) Place(part *yaml.Node, what string) string {
	if r.Path == "" || part == nil || part.Line == 0 {
		return what
	}
	return strings.TrimSuffix(fmt.Sprintf("%s:%d: %s", r.Path, part.Line, what), ": ")
}

type locatedError struct {
	place string
	err   error
}

func (e *locatedError) Error() string { return strings.TrimPrefix(e.place+": ", ": ") + e.err.Error() }

func (e *locatedError) Unwrap() error { return e.err }
