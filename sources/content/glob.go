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
	folder = filepath.Dir(pattern)
	for IsGlob(folder) {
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
