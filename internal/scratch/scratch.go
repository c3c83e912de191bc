// Package scratch hands out temporary space that only the user can read, and that
// does not pile up when a process is killed.
package scratch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"decant/internal/filelock"
)

const prefix = ".decant-scratch-"

// File returns a temporary file that has no name, so it goes with the process however that ends.
func File() (*os.File, error) {
	file, err := os.CreateTemp("", prefix)
	if err != nil {
		return nil, explain(err)
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Folder is a private temporary folder. It is locked for as long as its process
// lives, so one that is not locked is litter, which the next Folder beside it clears.
type Folder struct {
	Path string
	lock *os.File
}

// NewFolder makes a Folder among the system's temporary files.
func NewFolder() (*Folder, error) {
	folder, err := NewFolderIn(os.TempDir())
	if err != nil {
		return nil, explain(err)
	}
	return folder, nil
}

// NewFolderIn makes a Folder inside another.
func NewFolderIn(parent string) (*Folder, error) {
	clearLitter(parent)
	for {
		path, err := os.MkdirTemp(parent, prefix)
		if err != nil {
			return nil, err
		}
		// Another process may take it for litter in the moment before it is locked.
		if folder, err := claim(path); !errors.Is(err, errTaken) && !errors.Is(err, os.ErrNotExist) {
			return folder, err
		}
	}
}

var errTaken = errors.New("another process has the folder")

// claim locks a folder. Where the file system has no locks, the Folder's lock is nil.
func claim(path string) (*Folder, error) {
	lock, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	err = filelock.Try(lock)
	if _, gone := os.Lstat(path); errors.Is(err, filelock.ErrHeld) || gone != nil {
		return nil, errors.Join(errTaken, lock.Close())
	}
	if err != nil {
		return &Folder{Path: path}, lock.Close()
	}
	return &Folder{Path: path, lock: lock}, nil
}

// clearLitter is a courtesy, so what it cannot remove it leaves.
func clearLitter(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if info, err := entry.Info(); err != nil || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			continue
		}
		if litter, err := claim(filepath.Join(parent, entry.Name())); err == nil && litter.lock != nil {
			_ = litter.Close()
		}
	}
}

// Close removes the folder and all in it.
func (f *Folder) Close() error {
	err := os.RemoveAll(f.Path)
	if f.lock != nil {
		err = errors.Join(err, f.lock.Close())
	}
	return err
}

func explain(err error) error {
	return fmt.Errorf("no room for temporary data (TMPDIR names its folder): %w", err)
}
