package database

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/adrg/xdg"
	"go.yaml.in/yaml/v3"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/lazy"
)

// Named is a saved connection. Its name may stand in a recipe for its URL.
type Named struct{ Name, URL string }

// namePrefix marks a saved connection where a bare name would be a file's.
const namePrefix = "db://"

const savedVersion = 1

var connectionName = lazy.Regexp(`^[\pL\pN_-]+$`)

type savedFile struct {
	Version     int               `yaml:"version"`
	Connections map[string]string `yaml:"connections"`
}

func savedPath() string { return filepath.Join(xdg.ConfigHome, "decant", "connections.yaml") }

func readSaved() (map[string]string, error) {
	file := savedFile{Version: savedVersion}
	text, err := os.ReadFile(savedPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return nil, diag.Errorf("%s: %w", savedPath(), err)
	}
	if file.Version != savedVersion {
		return nil, diag.Errorf("%s has version %d, and this decant reads version %d", savedPath(), file.Version, savedVersion)
	}
	if file.Connections == nil {
		return map[string]string{}, nil
	}
	return file.Connections, nil
}

// Saved lists the user's connections by name.
func Saved() ([]Named, error) {
	connections, err := readSaved()
	var list []Named
	for _, name := range slices.Sorted(maps.Keys(connections)) {
		clean, _ := SplitPassword(connections[name])
		list = append(list, Named{name, clean})
	}
	return list, err
}

// Save gives a URL or a SQLite file a name, and leaves its password out.
func Save(name, url string) error {
	if !connectionName().MatchString(name) {
		return diag.Usagef("a connection's name is made of letters, digits, - and _")
	}
	connections, err := readSaved()
	if err != nil {
		return err
	}
	if path, isFile := FileOf(url); isFile {
		path, err = filepath.Abs(path)
		url = FileURL(path)
	} else {
		_, err = parseURL(url, "")
	}
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(savedPath()), 0o700); err != nil {
		return err
	}
	connections[name], _ = SplitPassword(url)
	return atomicfile.Write(savedPath(), 0o600, func(w io.Writer) error {
		encoder := yaml.NewEncoder(w)
		encoder.SetIndent(2)
		return cmp.Or(encoder.Encode(savedFile{savedVersion, connections}), encoder.Close())
	})
}

func resolveSaved(name, password string) (Address, error) {
	connections, err := readSaved()
	if err != nil {
		return Address{}, err
	}
	url, known := connections[name]
	if !known {
		return Address{}, diag.About(name, "%q is no URL, no SQLite file and no connection in %s", name, savedPath()).
			Hintf("%s", diag.Suggest(name, slices.Sorted(maps.Keys(connections))))
	}
	if path, isFile := FileOf(url); isFile {
		if !filepath.IsAbs(path) {
			path = filepath.Join(filepath.Dir(savedPath()), path)
		}
		address := fileAddress(path)
		address.Named = true
		return address, nil
	}
	address, err := parseURL(url, password)
	address.Named = true
	return address, err
}
