package sqlite

import (
	"context"
	"net/url"
	"os"
	"syscall"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"
)

// This file opens files as SQLite's own Unix layer does, where the library's differs.

const vfsName = "decant"

func init() { vfs.Register(vfsName, unixFiles{vfs.Find("os").(vfs.VFSFilename)}) }

// unixFiles opens a protected file for reading alone, and gives the files beside a database its owner and permissions.
type unixFiles struct{ vfs.VFSFilename }

func (v unixFiles) OpenFilename(name *vfs.Filename, flags vfs.OpenFlag) (vfs.File, vfs.OpenFlag, error) {
	if flags&vfs.OPEN_CREATE != 0 && flags&(vfs.OPEN_MAIN_JOURNAL|vfs.OPEN_WAL) != 0 {
		createLike(name.String(), name.Database())
		if flags&vfs.OPEN_WAL != 0 {
			createLike(name.Database()+"-shm", name.Database())
		}
	}
	file, granted, err := v.VFSFilename.OpenFilename(name, flags)
	if err == nil {
		return file, granted, nil
	}
	if _, absent := os.Stat(name.String()); absent != nil {
		return nil, granted, err
	}
	return v.VFSFilename.OpenFilename(name, flags&^(vfs.OPEN_READWRITE|vfs.OPEN_CREATE)|vfs.OPEN_READONLY)
}

// createLike makes an empty file that is as private as its database, and open to the same programs.
// It leaves a file that exists alone. If it fails, opening the file reports that.
func createLike(path, database string) {
	info, err := os.Stat(database)
	if err != nil {
		return
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return
	}
	_ = file.Chmod(info.Mode().Perm()) // the umask may have taken some away
	if owner, ok := info.Sys().(*syscall.Stat_t); ok && os.Geteuid() == 0 {
		_ = file.Chown(int(owner.Uid), int(owner.Gid))
	}
	_ = file.Close()
}

// create makes an empty database, also through a dangling link. If that fails, open reports it.
func create(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o644); err == nil {
		_ = file.Close()
	}
}

// open opens a file that exists. A reader too asks to write, so that it can undo what a killed writer left.
func open(path string) (*sqlite3.Conn, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, sqlite3.CANTOPEN
	}
	uri := url.URL{Scheme: "file", Path: path, RawQuery: "mode=rw&vfs=" + vfsName}
	return sqlite3.OpenContext(sqlite3.WithMaxMemory(context.Background(), maxMemory()), uri.String())
}

// maxMemory returns the address space that a connection reserves: the library's most, or a share of what ulimit -v allows.
func maxMemory() int64 {
	const most = 4 << 30
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return most
	}
	return int64(min(most, limit.Cur/16))
}
