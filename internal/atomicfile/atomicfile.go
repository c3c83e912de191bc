// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/google/renameio/v2"

	"decant/internal/blocking"
	"decant/internal/paths"
	"decant/internal/scratch"
)

// ErrReaderLeft says that whoever read a pipe has closed it.
var ErrReaderLeft = errors.New("the pipe was closed")

// Replaceable reports whether Write is all or nothing for a path. A device, a pipe
// or an open descriptor can only be written as rows come.
func Replaceable(path string) bool {
	target, descriptor := paths.Follow(path)
	info, err := os.Stat(target)
	return descriptor < 0 && (errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode().IsRegular())
}

// Write gives path the content that write produces. It follows a symbolic link and
// keeps an existing file's mode and owner; a new file gets mode, less the umask. It refuses a read-only file.
func Write(path string, mode fs.FileMode, write func(io.Writer) error) error {
	return WriteContext(context.Background(), path, mode, write)
}

// WriteContext is Write for a path that may be a pipe. ctx ends a wait for its reader.
func WriteContext(ctx context.Context, path string, mode fs.FileMode, write func(io.Writer) error) error {
	target, descriptor := paths.Follow(path)
	if !Replaceable(path) {
		file, err := blocking.Call(ctx, func() (*os.File, error) { return openInPlace(target, descriptor) })
		if err != nil {
			return Explain(path, err)
		}
		return errors.Join(write(named{blocking.Writer(ctx, file), path}), file.Close())
	}
	old, missing := os.Stat(target)
	if missing == nil && old.Mode().Perm()&0o222 == 0 { // a rename would not ask
		return Explain(path, errors.New("the file is read-only"))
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
	if missing == nil {
		owner := old.Sys().(*syscall.Stat_t)
		// Only root may give a file away, and others may still keep its group.
		_ = pending.Chown(-1, int(owner.Gid))
		_ = pending.Chown(int(owner.Uid), -1)
	}
	file := &flushing{file: pending.File}
	defer file.running.Wait()
	if err := write(named{file, path}); err != nil {
		return err
	}
	file.running.Wait()
	return Explain(path, pending.CloseAtomicallyReplace())
}

// flushing sends a file to the disk while it grows, so that the sync before its rename has little left to wait for.
type flushing struct {
	file      *os.File
	unflushed int
	running   sync.WaitGroup
}

func (f *flushing) Write(p []byte) (int, error) {
	const flushBytes = 4 << 20
	size, err := f.file.Write(p)
	f.unflushed += size
	if f.unflushed >= flushBytes {
		f.unflushed = 0
		f.running.Wait()
		f.running.Go(func() { startFlush(f.file) })
	}
	return size, err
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
