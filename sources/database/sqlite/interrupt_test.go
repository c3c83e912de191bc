package sqlite_test

import (
	"context"
	"errors"
	"path/filepath"
	"testing"

	"decant/engine"
	"decant/sources/database/driver"
	"decant/sources/database/sqlite"
)

func TestAnInterruptedQueryWaitsForNoLockAndNoRow(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	dial := func(options driver.Options) driver.Conn {
		c, err := sqlite.Dialect{}.Dial(t.Context(), driver.Endpoint{Database: path}, options)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(c.Close)
		return c
	}
	writer := dial(driver.Options{Writes: true})
	if err := writer.Exec("CREATE TABLE t AS VALUES (1), (2)"); err != nil {
		t.Fatal(err)
	}
	reader := dial(driver.Options{})
	if err := writer.Exec("BEGIN EXCLUSIVE"); err != nil {
		t.Fatal(err)
	}
	reader.Interrupt()
	if _, err := reader.Query("SELECT * FROM t", nil); !errors.Is(err, context.Canceled) {
		t.Errorf("under a lock, got %v", err)
	}

	result, err := writer.Query("SELECT * FROM t", nil)
	if err != nil {
		t.Fatal(err)
	}
	out, row := engine.NewBuilder(1), make([]engine.Cell, 1)
	if err := result.Next(out, row); err != nil {
		t.Fatal(err)
	}
	writer.Interrupt()
	if err := result.Next(out, row); !errors.Is(err, context.Canceled) {
		t.Errorf("after a row, got %v", err)
	}
}
