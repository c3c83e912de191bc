// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"

	"github.com/google/renameio/v2"

	"decant/internal/scratch"
)

// ErrReaderLeft says that whoever read a pipe has closed it.
var ErrReaderLeft = errors.New("the pipe was closed")

// ownDescriptor matches the path of a file that this process was started with, as /dev/stdout leads to.
var ownDescriptor = regexp.MustCompile(`^/(?:dev|proc/(?:self|` + strconv.Itoa(os.Getpid()) + `))/fd/(\d+)$`)

// follow returns where a path's symbolic links lead, even if nothing is there yet, or else the descriptor that they name.
func follow(path string) (target string, descriptor int) {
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

// Replaceable reports whether Write is all or nothing for a path. A device, a pipe
// or an open descriptor can only be written as rows come.
func Replaceable(path string) bool {
	target, descriptor := follow(path)
	info, err := os.Stat(target)
	return descriptor < 0 && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular())
}

// Write gives path the content that write produces. It follows a symbolic link and
// keeps an existing file's mode and owner; a new file gets mode, less the umask.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	target, descriptor := follow(path)
	if !Replaceable(path) {
		file, err := openInPlace(target, descriptor)
		if err != nil {
			return Explain(path, err)
		}
		return errors.Join(write(named{file, path}), file.Close())
	}
	// The new content grows beside the old, since a rename cannot cross file systems.
	folder, err := scratch.NewFolderIn(filepath.Dir(target))
	if err != nil {
		return Explain(path, err)
	}
	defer folder.Close() //nolint:errcheck // the next write clears what is left
	pending, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(folder.Path), renameio.WithPermissions(mode), renameio.WithExistingPermissions())
	if err != nil {
		return Explain(path, err)
	}
	defer pending.Cleanup() //nolint:errcheck // the write's own error says more
	if old, err := os.Stat(target); err == nil {
		owner := old.Sys().(*syscall.Stat_t)
		// Only root may give a file away, and others may still keep its group.
		_ = pending.Chown(-1, int(owner.Gid))
		_ = pending.Chown(int(owner.Uid), -1)
	}
	if err := write(named{pending, path}); err != nil {
		return err
	}
	return Explain(path, pending.CloseAtomicallyReplace())
}

// WriteBytes is Write for content that is at hand.
func WriteBytes(path string, mode fs.FileMode, content []byte) error {
	return Write(path, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// openInPlace shares an open descriptor, so that what the shell set up, such as appending, holds.
func openInPlace(path string, descriptor int) (*os.File, error) {
	if descriptor < 0 {
		return os.OpenFile(path, os.O_WRONLY, 0)
	}
	shared, err := syscall.Dup(descriptor)
	return os.NewFile(uintptr(shared), path), err
}

// named words its errors with the user's path and not the temporary one.
type named struct {
	io.Writer
	path string
}

func (n named) Write(p []byte) (int, error) {
	size, err := n.Writer.Write(p)
	return size, Explain(n.path, err)
}

// Explain words an error of writing to a path, or returns nil for none.
func Explain(path string, err error) error {
	if errors.Is(err, syscall.EPIPE) {
		err = ErrReaderLeft
	} else if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return nil
}
