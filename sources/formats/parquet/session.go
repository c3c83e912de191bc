package parquet

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"decant/engine/duck"
	"decant/engine/sqlgen"
	"decant/internal/scratch"
	"decant/sources/content"
)

// memoryBytes is what DuckDB may hold for one file. It works a row group at a time, so it seldom comes near.
const memoryBytes = 1 << 30

var dialect sqlgen.DuckDB

// session is a DuckDB with one private file. That file's name is ours, since DuckDB would read * or key=value in a user's.
type session struct {
	*duck.Conn
	path   string
	db     *duck.DB
	folder *scratch.Folder
}

// start opens a session once prepare, if set, has made its file.
func start(prepare func(path string) error) (_ *session, err error) {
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
		s.db, err = duck.Open(duck.Options{Memory: memoryBytes, Files: []string{s.path}})
	}
	if err == nil {
		s.Conn, err = s.db.Connect()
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
	if s.db != nil {
		s.db.Close()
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
