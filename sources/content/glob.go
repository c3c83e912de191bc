package content

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"decant/engine/diag"
)

// IsGlob reports whether a path is a pattern. A file that has that very name is not.
func IsGlob(path string) bool {
	_, err := os.Lstat(path)
	return err != nil && strings.ContainsAny(path, "*?[")
}

// Glob returns the files that a pattern matches, in name order, as paths from the folder before its first wildcard.
func Glob(pattern string) (folder string, names []string, err error) {
	for folder = filepath.Dir(pattern); IsGlob(folder); {
		folder = filepath.Dir(folder)
	}
	rest, err := filepath.Rel(folder, pattern)
	if err == nil {
		names, err = fs.Glob(os.DirFS(folder), filepath.ToSlash(rest))
	}
	if err != nil {
		return "", nil, diag.Usagef("%s: %w", pattern, err)
	}
	names = slices.DeleteFunc(names, func(name string) bool {
		info, err := os.Stat(filepath.Join(folder, name))
		return err == nil && info.IsDir() || IsLitter(name) && !IsLitter(rest)
	})
	slices.Sort(names)
	if len(names) == 0 {
		return "", nil, fmt.Errorf("%s: no file matches", pattern)
	}
	return folder, names, nil
}

// IsLitter reports whether a file is hidden, or is the lock that Excel leaves beside an open workbook.
func IsLitter(path string) bool {
	name := filepath.Base(path)
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "~$")
}

// OpenLightly returns the content of a regular file, which holds a descriptor only during a read.
func (f *Files) OpenLightly(path string) (Content, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return lightFile{path, info, f.newGauge(path, info.Size())}, nil
}

type lightFile struct {
	path  string
	info  fs.FileInfo
	gauge *gauge
}

func (f lightFile) ReadAt(p []byte, offset int64) (int, error) {
	opened, err := os.Open(f.path)
	if err != nil {
		return 0, err
	}
	defer opened.Close() //nolint:errcheck // it is only read
	if info, err := opened.Stat(); err != nil || !os.SameFile(info, f.info) {
		return 0, fmt.Errorf("%s was replaced while it was being read", f.path)
	}
	return file{opened, f.gauge}.ReadAt(p, offset)
}

func (lightFile) Close() error { return nil }

func (lightFile) Forget(int64) {}
