package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"

	"decant/internal/paths"
	"decant/internal/scratch"
)

// Set is the new content of many files, which holds no descriptor for each. The zero Set is empty.
type Set struct {
	// folders has one for each file system, since a rename cannot cross them.
	folders map[uint64]*scratch.Folder
	files   []waiting
}

// waiting is a file of a Set. Its content is in folder, under its index.
type waiting struct {
	target string
	folder *scratch.Folder
}

func (s *Set) temporary(index int) string {
	return filepath.Join(s.files[index].folder.Path, strconv.Itoa(index))
}

// Add is Write, but changes nothing until Commit. The file's folder need not exist.
func (s *Set) Add(path string, mode fs.FileMode, write func(io.Writer) error) error {
	file, err := s.create(path, mode)
	if err != nil {
		return Explain(path, err)
	}
	err = write(named{file, path})
	startFlush(file)
	return errors.Join(err, Explain(path, file.Close()))
}

func (s *Set) create(path string, mode fs.FileMode) (*os.File, error) {
	target, _ := paths.Follow(path)
	old, err := replaced(target)
	if err != nil {
		return nil, err
	}
	folder, err := s.folderFor(target)
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, waiting{target, folder})
	file, err := os.OpenFile(s.temporary(len(s.files)-1), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil || old == nil {
		return file, err
	}
	keepOwner(file, old)
	if err := file.Chmod(old.Mode().Perm()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// folderFor returns where a file's content waits. It fails now for what would fail the commit half way.
func (s *Set) folderFor(target string) (*scratch.Folder, error) {
	parent, info, err := paths.Nearest(target)
	if err != nil {
		return nil, err
	}
	if err := unix.Access(parent, unix.W_OK|unix.X_OK); err != nil {
		return nil, err
	}
	// Below a missing folder, the system does not look at a name.
	for rest := target; rest != parent; rest = filepath.Dir(rest) {
		if _, err := os.Lstat(filepath.Join(parent, filepath.Base(rest))); errors.Is(err, syscall.ENAMETOOLONG) {
			return nil, err
		}
	}
	device := uint64(info.Sys().(*syscall.Stat_t).Dev) //nolint:unconvert // Dev is narrower on macOS
	if folder := s.folders[device]; folder != nil {
		return folder, nil
	}
	folder, err := scratch.NewFolderIn(parent)
	if err != nil {
		return nil, err
	}
	if s.folders == nil {
		s.folders = map[uint64]*scratch.Folder{}
	}
	s.folders[device] = folder
	return folder, nil
}

// Sync writes the content to the disk, after which little can keep Commit from working.
func (s *Set) Sync() error {
	for i, waiting := range s.files {
		file, err := os.Open(s.temporary(i))
		if err == nil {
			err = errors.Join(file.Sync(), file.Close())
		}
		if err != nil {
			return Explain(waiting.target, err)
		}
	}
	return nil
}

// Commit makes the missing folders, and then puts each file in its place. It comes after Sync.
func (s *Set) Commit() error {
	for _, file := range s.files {
		if err := os.MkdirAll(filepath.Dir(file.target), 0o777); err != nil {
			return Explain(file.target, err)
		}
	}
	for i, file := range s.files {
		if err := os.Rename(s.temporary(i), file.target); err != nil {
			return Explain(file.target, errors.Unwrap(err))
		}
	}
	return nil
}

// Close drops the content that has not been committed.
func (s *Set) Close() {
	for _, folder := range s.folders {
		_ = folder.Close()
	}
}
