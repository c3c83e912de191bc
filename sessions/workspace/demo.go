package workspace

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"

	"decant/examples"
	"decant/internal/atomicfile"
	"decant/sessions/recipe"
)

// Demo is a worked example.
type Demo struct {
	Name, About string
	file        string
}

// Demos returns the worked examples.
func Demos() []Demo {
	return []Demo{
		{"Wide to long", "Twelve month columns become rows", "wide-to-long.yaml"},
		{"Keys and values", "Each column's values, joined in order", "keys-and-values.yaml"},
		{"Nested JSON", "Appended API pages become one table", "nested-json.yaml"},
	}
}

// Open returns the example as a recipe that is not saved yet. Its data is put in
// the user's cache folder, so that it still replays once it has been saved.
func (d Demo) Open() (*recipe.Recipe, error) {
	folder := filepath.Join(xdg.CacheHome, "decant", "demo")
	err := copyExamples(folder)
	if err != nil { // a service's account may have no home
		folder, err = os.MkdirTemp("", "decant-demo-")
		if err == nil {
			err = copyExamples(folder)
		}
	}
	if err != nil {
		return nil, err
	}
	r, err := recipe.Load(filepath.Join(folder, d.file))
	if err != nil {
		return nil, err
	}
	r = r.MovedTo("example.yaml")
	r.Path = ""
	return r, nil
}

func copyExamples(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return fs.WalkDir(examples.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := examples.Files.ReadFile(name)
		if err != nil {
			return err
		}
		return atomicfile.WriteBytes(filepath.Join(folder, name), 0o600, data)
	})
}
