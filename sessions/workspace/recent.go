package workspace

import (
	"encoding/json"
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
	data, err := os.ReadFile(recentFile())
	if err != nil || json.Unmarshal(data, &recent) != nil {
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
	data, _ := json.Marshal(recent[:min(len(recent), maxRecent)]) // a list of strings always can be
	if err := os.MkdirAll(stateFolder(), 0o700); err == nil {
		_ = atomicfile.WriteBytes(recentFile(), 0o600, data)
	}
}
