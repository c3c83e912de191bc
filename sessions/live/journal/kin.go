package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"decant/engine"
)

// Run says whose journal it is, so that a run which has changed can find it. The first release stored none.
type Run struct {
	// Family is the same for the runs that differ only in their output or in what they select.
	Family string `json:"family"`
	Output string `json:"output"`
}

// Relative is the journal of another run of the same family.
type Relative struct {
	Path string
	Run
}

// Relatives returns the other journals of a family.
func (j *Journal) Relatives(family string) (relatives []Relative, err error) {
	folder := filepath.Dir(j.Path)
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		other := Journal{Path: filepath.Join(folder, entry.Name())}
		if filepath.Ext(other.Path) != stateSuffix || other.Path == j.Path {
			continue
		}
		if found, _ := other.Load(); found && other.Run.Family == family { // a damaged state is for its own run to report
			relatives = append(relatives, Relative{other.Path, other.Run})
		}
	}
	return relatives, err
}

// TakeOver makes a relative's state that of a journal which has none. One rename moves it, so a kill leaves it with just one of the two.
func (j *Journal) TakeOver(ctx context.Context, from Relative, log *engine.Log) error {
	other, err := lock(from.Path, j.Source)
	if err != nil {
		return err
	}
	defer other.Close()
	if _, err := other.Load(); err != nil {
		return err
	}
	if err := other.Recover(ctx, log); err != nil {
		return err
	}
	if held := heldIndex(other.Held.Second); other.Held.Size > 0 {
		if err := os.Remove(j.heldPath(held)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := os.Link(other.heldPath(held), j.heldPath(held)); err != nil {
			return err
		}
	}
	if err := os.Rename(other.Path, j.Path); err != nil {
		return err
	}
	for _, path := range []string{other.heldPath(0), other.heldPath(1), other.window.Name()} {
		_ = os.Remove(path) // no state refers to it any more
	}
	other.Source = j.Source
	j.State = other.State
	return nil
}
