package paths

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// ID is equal for the paths of one file, and for paths that may lead to one file once it is made.
type ID struct {
	device, inode uint64
	missing       string
}

// Identify returns a path's ID.
func Identify(path string) ID {
	target := whereMade(path)
	if info, err := os.Stat(path); err == nil { // also for a descriptor, which has no place
		return idOf(info, "")
	}
	folder, info, err := Nearest(target)
	if err != nil {
		return ID{missing: target}
	}
	return idOf(info, Fold(target[len(folder):]))
}

func idOf(info fs.FileInfo, missing string) ID {
	stat := info.Sys().(*syscall.Stat_t)
	return ID{device: uint64(stat.Dev), inode: stat.Ino, missing: missing} //nolint:unconvert // Dev is narrower on macOS
}

// Nearest returns the closest folder above a path that exists.
func Nearest(path string) (folder string, info fs.FileInfo, err error) {
	folder = filepath.Dir(path)
	info, err = os.Stat(folder)
	if _, absent := os.Lstat(folder); os.IsNotExist(absent) && folder != path {
		return Nearest(folder)
	}
	return folder, info, err
}

// Fold returns the same text for names that some file system takes for one, since it ignores case or how accents are composed.
func Fold(name string) string {
	return norm.NFD.String(cases.Fold().String(strings.ToUpper(norm.NFD.String(name))))
}
