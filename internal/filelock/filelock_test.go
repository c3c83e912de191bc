package filelock

import (
	"errors"
	"os"
	"testing"
)

func TestALockEndsWithItsFile(t *testing.T) {
	folder := t.TempDir()
	open := func() *os.File {
		file, err := os.Open(folder)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = file.Close() })
		return file
	}
	first, second, third := open(), open(), open()
	if err := Try(first); err != nil {
		t.Fatal(err)
	}
	if err := Try(second); !errors.Is(err, ErrHeld) {
		t.Fatalf("a second lock gave %v", err)
	}
	waited := make(chan error)
	go func() { waited <- Wait(t.Context(), second) }()
	if err := errors.Join(first.Close(), <-waited); err != nil {
		t.Fatal(err)
	}
	if err := Try(third); !errors.Is(err, ErrHeld) {
		t.Errorf("after Wait, another lock gave %v", err)
	}
}
