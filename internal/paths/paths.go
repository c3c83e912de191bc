// Package paths converts between the ways to name a file.
package paths

import "path/filepath"

// Absolute returns a path from the root. An empty path stays empty, and without a working folder a path stays as it is.
func Absolute(path string) string {
	if whole, err := filepath.Abs(path); err == nil && path != "" {
		return whole
	}
	return path
}

// Near returns a path relative to the working folder, if it lies inside that.
func Near(path string) string {
	if near, err := filepath.Rel(Absolute("."), path); err == nil && filepath.IsLocal(near) {
		return near
	}
	return path
}
