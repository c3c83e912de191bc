package workspace

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/adrg/xdg"

	"decant/internal/atomicfile"
	"decant/internal/filelock"
	"decant/internal/paths"
	"decant/sessions/recipe"
)

const (
	autosaveVersion = 1
	workFile        = "work.json"
)

func stateFolder() string { return filepath.Join(xdg.StateHome, "decant") }

func autosaveFolder() string { return filepath.Join(stateFolder(), "autosave") }

// Work is a recipe with edits that are not saved.
type Work struct {
	Recipe *recipe.Recipe
	// Path is the file that it belongs in, if any, and Stamp what that held when it was last read or written.
	Path, Stamp string
	// Inputs holds the identities, as Identities gives them, that it is offered for.
	Inputs []string
	// Table and Stage are what was selected.
	Table string
	Stage int
}

// storedWork is the format of an autosave.
type storedWork struct {
	Version int      `json:"version"`
	Inputs  []string `json:"inputs"`
	Path    string   `json:"path,omitempty"`
	Stamp   string   `json:"stamp,omitempty"`
	Folder  string   `json:"folder"`
	Table   string   `json:"table,omitempty"`
	Stage   int      `json:"stage"`
	Recipe  string   `json:"recipe"`
}

// Autosave is one workbench's place for its work: a folder of its own, locked for as long as the process lives.
// However that ends, the system lifts the lock, which is how a later start tells work that was left behind.
type Autosave struct {
	folder *os.File // nil until there is something to keep
}

// Keep replaces the autosave.
func (a *Autosave) Keep(work Work) error {
	text, err := work.Recipe.Text()
	if err != nil {
		return err
	}
	data, err := json.Marshal(storedWork{
		Version: autosaveVersion, Inputs: work.Inputs, Path: paths.Absolute(work.Path), Stamp: work.Stamp,
		Folder: paths.Absolute(work.Recipe.Folder), Table: work.Table, Stage: work.Stage, Recipe: string(text),
	})
	if err != nil {
		return err
	}
	if err := a.claimNew(); err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(a.folder.Name(), workFile), 0o600, data)
}

func (a *Autosave) claimNew() error {
	if a.folder != nil {
		return nil
	}
	if err := os.MkdirAll(autosaveFolder(), 0o700); err != nil {
		return err
	}
	path, err := os.MkdirTemp(autosaveFolder(), "")
	if err == nil {
		a.folder, err = lock(path)
	}
	return err
}

func lock(path string) (*os.File, error) {
	folder, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if err := filelock.Try(folder); err != nil {
		return nil, errors.Join(err, folder.Close())
	}
	return folder, nil
}

// Discard removes the autosave.
func (a *Autosave) Discard() {
	if a.folder != nil {
		os.RemoveAll(a.folder.Name())
		_ = a.folder.Close() // it only held the lock
		a.folder = nil
	}
}

// Abandoned is work that a workbench left behind when it ended.
type Abandoned struct {
	Work
	When   time.Time
	folder string
}

// FindAbandoned returns the work that no running workbench holds, the newest first.
// An autosave that cannot be read, such as one of a later version, is left alone.
func FindAbandoned() (found []Abandoned) {
	entries, _ := os.ReadDir(autosaveFolder()) // with no folder there is no work
	for _, entry := range entries {
		folder := filepath.Join(autosaveFolder(), entry.Name())
		info, err := os.Stat(filepath.Join(folder, workFile))
		if err != nil {
			if made, err := entry.Info(); err == nil && time.Since(made.ModTime()) > 24*time.Hour {
				os.RemoveAll(folder) // its workbench was killed in the first write
			}
			continue
		}
		held, err := lock(folder)
		if err != nil {
			continue
		}
		if work, ok := readWork(folder); ok {
			found = append(found, Abandoned{work, info.ModTime(), folder})
		}
		_ = held.Close() // it only held the lock
	}
	slices.SortFunc(found, func(a, b Abandoned) int { return b.When.Compare(a.When) })
	return found
}

func readWork(folder string) (Work, bool) {
	var stored storedWork
	data, err := os.ReadFile(filepath.Join(folder, workFile))
	if err != nil || json.Unmarshal(data, &stored) != nil || stored.Version != autosaveVersion {
		return Work{}, false
	}
	r, err := recipe.Unchecked([]byte(stored.Recipe), paths.Near(stored.Folder))
	if err != nil {
		return Work{}, false
	}
	r.Path = paths.Near(stored.Path)
	return Work{Recipe: r, Path: r.Path, Stamp: stored.Stamp, Inputs: stored.Inputs, Table: stored.Table, Stage: stored.Stage}, true
}

// Adopt makes abandoned work this workbench's own, to go on with or to discard.
func (a *Autosave) Adopt(work Abandoned) error {
	folder, err := lock(work.folder)
	if err != nil {
		return errors.New("another workbench has taken this work over")
	}
	a.Discard()
	a.folder = folder
	return nil
}
