// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Replaceable reports whether Write is all or nothing for a path. A device or a pipe can only be written as rows come.
func Replaceable(path string) bool {
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

// Write gives path the content that write produces. It follows a symbolic link
// and keeps an existing file's mode; a new file gets mode, less the umask.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if !Replaceable(path) {
		file, err := os.OpenFile(path, os.O_WRONLY, 0)
		if err != nil {
			return explain(path, err)
		}
		return errors.Join(write(file), file.Close())
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		target = path
	}
	pending, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(filepath.Dir(target)), renameio.WithPermissions(mode), renameio.WithExistingPermissions())
	if err != nil {
		return explain(path, err)
	}
	defer pending.Cleanup() //nolint:errcheck // the write's own error says more
	if err := write(named{pending, path}); err != nil {
		return err
	}
	return explain(path, pending.CloseAtomicallyReplace())
}

// named words its errors with the user's path and not the temporary one.
type named struct {
	io.Writer
	path string
}

func (n named) Write(p []byte) (int, error) {
	size, err := n.Writer.Write(p)
	return size, explain(n.path, err)
}

func explain(path string, err error) error {
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
