package parquet

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"decant/engine/duck"
	"decant/engine/sqlgen"
	"decant/internal/scratch"
	"decant/sources/content"
)

// memoryBytes is what DuckDB may hold for all open files. It works a row group at a time, so only the widest tables come near.
const memoryBytes = 4 << 30

// shared is the DuckDB of all sessions, since starting one takes longer than reading a small file. It runs no SQL of a user's.
var shared = sync.OnceValues(func() (*duck.DB, error) {
	return duck.Open(duck.Options{Memory: memoryBytes, Files: true, Parallel: true, NoStatistics: true})
})

var dialect sqlgen.DuckDB

// session is a connection with one private file. That file's name is ours, since DuckDB would read * or key=value in a user's.
type session struct {
	*duck.Conn
	path   string
	folder *scratch.Folder
}

// start opens a session once prepare, if set, has made its file.
func start(prepare func(path string) error) (*session, error) {
	db, err := shared()
	if err != nil {
		return nil, err
	}
	s := &session{}
	s.folder, err = scratch.NewFolder()
	if err != nil {
		return nil, err
	}
	s.path = filepath.Join(s.folder.Path, "rows.parquet")
	if prepare != nil {
		err = prepare(s.path)
	}
	if err == nil {
		s.Conn, err = db.Connect()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	if s.Conn != nil {
		s.Close()
	}
	_ = s.folder.Close() // a folder that cannot be removed is no reason to fail
}

// startOn opens a session whose file is a link to c, or else a copy of it.
func startOn(c content.Content) (*session, error) {
	return start(func(path string) error {
		if original := content.Path(c); original != "" {
			original, err := filepath.Abs(original)
			return errors.Join(err, os.Symlink(original, path))
		}
		file, err := os.Create(path)
		if err != nil {
			return err
		}
		_, err = io.Copy(file, content.Reader(c))
		return errors.Join(err, file.Close())
	})
}
