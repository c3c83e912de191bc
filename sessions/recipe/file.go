package recipe

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/internal/atomicfile"
)

// MaxBytes is the limit on a recipe's size.
const MaxBytes = 8 << 20

// IsPath reports whether a name on the command line stands for a recipe.
func IsPath(name string) bool {
	extension := strings.ToLower(filepath.Ext(name))
	return (extension == ".yaml" || extension == ".yml") && !strings.Contains(name, "://")
}

// Load reads and checks a recipe file.
func Load(path string) (*Recipe, error) { return load(path, (*Recipe).Check) }

// LoadIncluded is Load for a recipe that another names, which may have no source.
func LoadIncluded(path string) (*Recipe, error) { return load(path, (*Recipe).checkShape) }

func load(path string, check func(*Recipe) error) (*Recipe, error) {
	file, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, diag.Usagef("%s: %w", path, failure.Err)
	}
	defer file.Close() //nolint:errcheck // it is only read
	text, err := io.ReadAll(io.LimitReader(file, MaxBytes+1))
	if err != nil {
		return nil, diag.Usagef("%w", err)
	}
	return parse(text, path, check)
}

// Parse reads and checks a recipe's text. It opens no source and resolves no parameter.
func Parse(text []byte, path string) (*Recipe, error) { return parse(text, path, (*Recipe).Check) }

func parse(text []byte, path string, check func(*Recipe) error) (*Recipe, error) {
	if len(text) > MaxBytes {
		return nil, diag.Usagef("%s is larger than the limit of %d MB for a recipe", path, MaxBytes>>20)
	}
	document, err := spec.Parse(text, path)
	if errors.Is(err, spec.ErrEmpty) {
		return nil, diag.Usagef("%s is empty", path).Hintf("a recipe has a version and a source")
	}
	r := &Recipe{Path: path, Folder: filepath.Dir(path), document: document}
	if err == nil {
		err = check(r)
	}
	if err != nil {
		return nil, r.Locate(document.Root, "", err)
	}
	return r, nil
}

// Unchecked reads back what Text gave, even if a step's fields are at fault. Its paths are relative to folder.
func Unchecked(text []byte, folder string) (*Recipe, error) {
	document, err := spec.Parse(text, "")
	if err != nil {
		return nil, err
	}
	r := &Recipe{Folder: folder, document: document}
	if r.Main().Source.Fields == nil {
		return nil, errors.New("it has no source")
	}
	for _, table := range r.Tables() {
		if slices.ContainsFunc(table.Steps, func(step Step) bool { return step.Name() == "" }) {
			return nil, errors.New("a step has no kind")
		}
	}
	return r, nil
}

// Text returns the recipe as it is saved: with the user's comments, and with no password.
func (r *Recipe) Text() ([]byte, error) { return r.Scrubbed().document.Text() }

// Save writes the recipe to its Path, whole or not at all.
func (r *Recipe) Save() error {
	text, err := r.Text()
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(r.Path, 0o666, text)
}
