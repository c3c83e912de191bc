package sqlite_test

import (
	"os"
	"path/filepath"
	"testing"

	"decant/sources/database/driver"
	"decant/sources/database/sqlite"
)

func TestFilesBesideADatabaseHaveItsPermissions(t *testing.T) {
	const permissions = 0o660
	for mode, suffixes := range map[string][]string{"DELETE": {"-journal"}, "WAL": {"-wal", "-shm"}} {
		path := filepath.Join(t.TempDir(), "test.db")
		c, err := sqlite.Dialect{}.Dial(t.Context(), driver.Endpoint{Database: path}, driver.Options{Writes: true})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(c.Close)
		if err := os.Chmod(path, permissions); err != nil {
			t.Fatal(err)
		}
		if _, err := driver.Texts(c, "PRAGMA journal_mode = "+mode); err != nil {
			t.Fatal(err)
		}
		if err := driver.ExecAll(c, "BEGIN", "CREATE TABLE t (id)"); err != nil {
			t.Fatal(err)
		}
		for _, suffix := range suffixes {
			if info, err := os.Stat(path + suffix); err != nil || info.Mode().Perm() != permissions {
				t.Errorf("%s: got %v, %v", suffix, info, err)
			}
		}
	}
}
