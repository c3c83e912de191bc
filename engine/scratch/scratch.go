// Package scratch hands out temporary space that only the user can read.
package scratch

import (
	"errors"
	"fmt"
	"os"
)

// File returns a temporary file that has no name, so it goes with the process however that ends.
func File() (*os.File, error) {
	file, err := os.CreateTemp("", "decant-*")
	if err != nil {
		return nil, explain(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Folder is a private temporary folder.
type Folder struct{ Path string }

// NewFolder makes a Folder.
func NewFolder() (*Folder, error) {
	path, err := os.MkdirTemp("", "decant-*")
	if err != nil {
		return nil, explain(err)
	}
	return &Folder{Path: path}, nil
}

// Close removes the folder and all in it.
func (f *Folder) Close() error { return os.RemoveAll(f.Path) }

func explain(err error) error {
	return fmt.Errorf("no room for temporary data (TMPDIR names its folder): %w", err)
}
