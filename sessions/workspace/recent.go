package workspace

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"

	"decant/internal/atomicfile"
	"decant/internal/paths"
)

const maxRecent = 20

func recentFile() string { return filepath.Join(stateFolder(), "recent.json") }

// Recent returns the recipes that the workbench has opened or saved and that are still there, the latest first.
func Recent() (recent []string) {
	if data, err := os.ReadFile(recentFile()); err != nil || json.Unmarshal(data, &recent) != nil {
		return nil
	}
	return slices.DeleteFunc(recent, func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// NoteRecent puts a recipe first among the recent ones. The list is a convenience, so a failure is passed over.
func NoteRecent(path string) {
	path = paths.Absolute(path)
	recent := append([]string{path}, slices.DeleteFunc(Recent(), func(old string) bool { return old == path })...)
	if os.MkdirAll(stateFolder(), 0o700) == nil {
		_ = atomicfile.Write(recentFile(), 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(recent[:min(len(recent), maxRecent)]) })
	}
}
