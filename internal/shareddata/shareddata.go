// Package shareddata finds the public test files, which are kept beside the project in ../shared/data.
package shareddata

import (
	"os"
	"path/filepath"
	"testing"
)

// Path returns the path of a file or folder among the public test files.
// If it is not there, the test is skipped, or in CI fails.
func Path(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(projectRoot(t), "..", "shared", "data", name)
	_, err := os.Stat(path)
	switch {
	case err == nil:
	case os.Getenv("CI") != "":
		t.Fatalf("the public test files are missing: %v", err)
	default:
		t.Skipf("the public test files are missing: %v", err)
	}
	return path
}

// projectRoot returns the folder that holds go.mod. A test runs in its package's folder, which lies below that.
func projectRoot(t testing.TB) string {
	t.Helper()
	folder, err := os.Getwd()
	if err != nil {
		t.Fatal(err)
	}
	for {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
		if folder == filepath.Dir(folder) {
			t.Fatal("no go.mod above the working folder")
		}
		folder = filepath.Dir(folder)
	}
}
