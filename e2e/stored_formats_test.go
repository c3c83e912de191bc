package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// autosaveVersion1 never changes: every later release has to open it.
const autosaveVersion1 = `{"version":1,"inputs":["FOLDER/in.csv"],"folder":"FOLDER","stage":1,` +
	`"recipe":"version: 1\nsource: {file: in.csv}\nsteps:\n  - filter: {where: qty > 3}\n"}`

func TestAnAutosaveOfVersion1Opens(t *testing.T) {
	t.Parallel()
	folder := folderWith(t, "in.csv", "qty\n5\n3\n")
	kept := filepath.Join(folder, ".local", "state", "decant", "autosave", "1")
	if err := os.MkdirAll(kept, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(kept, "work.json"), []byte(strings.ReplaceAll(autosaveVersion1, "FOLDER", folder)), 0o600); err != nil {
		t.Fatal(err)
	}
	openScreen(t, folder, "in.csv").shows("Restore them?").press("y").shows("Keep qty > 3", "1 row × 1 column")
}

// The first release's workbench saved this recipe, and its run wrote want.csv. Neither ever changes.
func TestARecipeOfVersion1ReplaysAndIsSavedWhole(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/recipe-version1")); err != nil {
		t.Fatal(err)
	}
	stored, want := readFile(t, folder, "r.yaml"), readFile(t, folder, "want.csv")
	replay(t, folder, nil, "r.yaml", "--strict")
	expectRows(t, readFile(t, folder, "out.csv"), want)

	openScreen(t, folder, "r.yaml").shows("step 14 of 14", "3 rows × 4 columns", "exact").press(ctrlS).shows("saved")
	saved := readFile(t, folder, "r.yaml")
	for line := range strings.Lines(stored) {
		if pinsMore := strings.Contains(line, "delimiter"); !pinsMore && !strings.Contains(saved, line) {
			t.Errorf("saving lost the line %q:\n%s", line, saved)
		}
	}
	expectRows(t, replay(t, folder, nil, "r.yaml", "--strict", "-o", "-"), want)
}
