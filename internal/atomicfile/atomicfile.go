// Package atomicfile replaces a file whole or not at all.
package atomicfile

import (
	"cmp"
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
	"golang.org/x/sys/unix"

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

// Check returns the error that writing to a path would begin with, as far as that can be told without opening it.
func Check(path string) error {
	target, descriptor := paths.Follow(path)
	switch {
	case descriptor >= 0:
		return nil
	case Replaceable(path):
		_, err := replaced(target)
		return Explain(path, cmp.Or(err, unix.Access(filepath.Dir(target), unix.W_OK|unix.X_OK)))
	}
	info, err := os.Stat(target)
	switch {
	case err != nil:
	case info.IsDir():
		err = syscall.EISDIR
	case info.Mode()&fs.ModeSocket != 0:
		err = errors.New("it is a socket")
	default:
		err = unix.Access(target, unix.W_OK)
	}
	return Explain(path, err)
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
	pending, err := Begin(path, mode)
	if err != nil {
		return err
	}
	defer pending.Close()
	if err := write(pending); err != nil {
		return err
	}
	return pending.Commit()
}

// Pending is the new content of a file that is Replaceable.
type Pending struct {
	named
	file    *renameio.PendingFile
	flushes *sync.WaitGroup
	folder  *scratch.Folder
}

// Begin starts what Write does.
func Begin(path string, mode fs.FileMode) (*Pending, error) {
	target, _ := paths.Follow(path)
	old, err := replaced(target)
	if err != nil {
		return nil, Explain(path, err)
	}
	// The new content grows beside the old, since a rename cannot cross file systems.
	folder, err := scratch.NewFolderIn(filepath.Dir(target))
	if err != nil {
		return nil, Explain(path, err)
	}
	file, err := renameio.NewPendingFile(target,
		renameio.WithTempDir(folder.Path), renameio.WithPermissions(mode), renameio.WithExistingPermissions())
	if err != nil {
		return nil, Explain(path, errors.Join(err, folder.Close()))
	}
	if old != nil {
		keepOwner(file.File, old)
	}
	growing := &flushing{file: file.File}
	return &Pending{named: named{growing, path}, file: file, flushes: &growing.running, folder: folder}, nil
}

// replaced describes the file that a write would replace, or returns nil if there is none.
func replaced(target string) (fs.FileInfo, error) {
	old, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !old.Mode().IsRegular():
		return nil, errors.New("it is not a plain file")
	case old.Mode().Perm()&0o222 == 0: // a rename would not ask
		return nil, errors.New("the file is read-only")
	}
	return old, nil
}

func keepOwner(file *os.File, old fs.FileInfo) {
	owner := old.Sys().(*syscall.Stat_t)
	// Only root may give a file away, and others may still keep its group.
	_ = file.Chown(-1, int(owner.Gid))
	_ = file.Chown(int(owner.Uid), -1)
}

// Sync writes the content to the disk, after which little can keep Commit from working.
func (p *Pending) Sync() error { return Explain(p.path, p.file.Sync()) }

// Commit puts the new content in the place of the old.
func (p *Pending) Commit() error {
	p.flushes.Wait()
	return Explain(p.path, p.file.CloseAtomicallyReplace())
}

// Close drops the new content, unless it has been committed. The next write clears what it may leave.
func (p *Pending) Close() {
	p.flushes.Wait()
	_ = p.file.Cleanup()
	_ = p.folder.Close()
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
