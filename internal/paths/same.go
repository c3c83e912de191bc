package paths

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
)

// The paths of the standard streams, which lead to any file that the shell has opened for them.
const (
	Stdin  = "/dev/stdin"
	Stdout = "/dev/stdout"
)

// ownDescriptor matches the path of a file that this process was started with, as /dev/stdout leads to.
var ownDescriptor = regexp.MustCompile(`^/(?:dev|proc/(?:self|` + strconv.Itoa(os.Getpid()) + `))/fd/(\d+)$`)

// Follow returns where a path's symbolic links lead, even if nothing is there yet, or else the descriptor that they name.
func Follow(path string) (target string, descriptor int) {
	const maxLinks = 40
	for range maxLinks {
		if match := ownDescriptor.FindStringSubmatch(path); match != nil {
			descriptor, _ = strconv.Atoi(match[1])
			return path, descriptor
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if folder, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil && !filepath.IsAbs(link) {
			link = filepath.Join(folder, link)
		}
		path = link
	}
	return path, -1
}

// SameFile reports whether two paths lead to one regular file, or would once it is made.
func SameFile(a, b string) bool {
	if file, err := os.Stat(a); err == nil {
		other, err := os.Stat(b)
		return err == nil && file.Mode().IsRegular() && os.SameFile(file, other)
	}
	return whereMade(a) == whereMade(b)
}

// whereMade returns the path without links at which a file would be made.
func whereMade(path string) string {
	target, _ := Follow(path)
	folder, name := filepath.Split(target)
	if !filepath.IsAbs(folder) {
		folder = Absolute(".") + "/" + folder // not cleaned, since .. after a link leads elsewhere
	}
	if resolved, err := filepath.EvalSymlinks(folder); err == nil {
		folder = resolved
	}
	return filepath.Join(folder, name)
}
