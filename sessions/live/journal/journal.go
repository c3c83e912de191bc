// Package journal keeps a live run's state between processes, and adds each window to a file exactly once.
//
// A window's bytes are stored, and then the position after them with a note that they are
// pending, before any of them reach the output. Whoever finds that note finishes the append.
package journal

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/adrg/xdg"

	"decant/engine/diag"
	"decant/internal/atomicfile"
	"decant/internal/filelock"
	"decant/internal/scratch"
	"decant/sources"
)

// Version is that of the state's format. Version 1 lacks some fields, and has none that has changed.
const Version = 2

// State is what a run has done.
type State struct {
	Version  int              `json:"version"`
	Source   string           `json:"source"` // for whoever looks into the folder
	Run      Run              `json:"run,omitzero"`
	Position sources.Position `json:"position"`
	// The columns that the source has had, and those in the output's header.
	SourceColumns []string `json:"source_columns,omitzero"`
	OutputColumns []string `json:"output_columns,omitzero"`
	Pending       *pending `json:"pending,omitzero"`
	Held          Held     `json:"held,omitzero"`
	// Spellings holds, by name, what the source's columns have shown.
	Spellings map[string]Spelling `json:"spellings,omitzero"`
}

// Spelling is how a column writes its numbers or its dates.
type Spelling string

// The spellings. With OpenMark, the cells have left the decimal mark in doubt.
const (
	Point      Spelling = "point"
	Comma      Spelling = "comma"
	OpenMark   Spelling = "open mark"
	DayFirst   Spelling = "day first"
	MonthFirst Spelling = "month first"
)

const stateSuffix = ".json"

// Journal is the state of one run, which only one process has open.
type Journal struct {
	State
	// Path is the state's file, or nothing if the state goes with the process.
	Path string

	window *os.File    // holds the lock too
	held   [2]*os.File // opened when first needed
}

// Temporary returns a journal that is not stored.
func Temporary() (*Journal, error) {
	window, err := scratch.File()
	return &Journal{window: window}, err
}

// Open returns the journal of the run that reads a source and has an identity.
func Open(source, identity string) (*Journal, error) {
	folder := filepath.Join(xdg.StateHome, "decant", "live")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return nil, fmt.Errorf("no place for the run's state (XDG_STATE_HOME names its folder): %w", err)
	}
	id := sha256.Sum256([]byte(source + "\x00" + identity))
	return lock(filepath.Join(folder, fmt.Sprintf("%x", id[:12])+stateSuffix), source)
}

// lock returns the journal whose state is at a path, unless another process has it open.
func lock(path, source string) (*Journal, error) {
	window, err := os.OpenFile(strings.TrimSuffix(path, stateSuffix)+".window", os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	j := &Journal{State: State{Version: Version, Source: source}, Path: path, window: window}
	err = filelock.Try(window)
	if errors.Is(err, filelock.ErrHeld) {
		err = fmt.Errorf("another decant is following %s into the same output", source)
	}
	if err != nil {
		return nil, errors.Join(err, window.Close())
	}
	return j, nil
}

// Load reads the stored state, and reports whether there is one.
func (j *Journal) Load() (bool, error) {
	text, err := os.ReadFile(j.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	j.Version = 0
	err = json.Unmarshal(text, &j.State)
	if j.Version > Version {
		return false, diag.Usagef("the state in %s has version %d, and this release of decant reads versions up to %d", j.Path, j.Version, Version)
	}
	if err != nil || j.Version <= 0 {
		return false, diag.Errorf("the state in %s is damaged", j.Path).Hintf("--from-start reads the source from its start")
	}
	j.Version = Version
	return true, nil
}

// Save stores the state, whole or not at all.
func (j *Journal) Save() error {
	if j.Path == "" {
		return j.trimHeld()
	}
	if err := atomicfile.Write(j.Path, 0o600, func(w io.Writer) error { return json.NewEncoder(w).Encode(j.State) }); err != nil {
		return err
	}
	folder, err := os.Open(filepath.Dir(j.Path))
	if err != nil {
		return err
	}
	// The new name has to outlast a power cut before the output grows.
	if err := errors.Join(folder.Sync(), folder.Close()); err != nil {
		return err
	}
	return j.trimHeld()
}

// Reset stores the state of a run that has read nothing.
func (j *Journal) Reset(run Run) error {
	j.State = State{Version: Version, Source: j.Source, Run: run}
	return j.Save()
}

// Close lets another process open the journal.
func (j *Journal) Close() {
	_, _, _ = j.held[0].Close(), j.held[1].Close(), j.window.Close() // what matters in them has been synced
}
