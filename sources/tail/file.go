package tail

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"decant/engine"
	"decant/engine/diag"
)

// Position is how far a file has been read.
type Position struct {
	Offset int64 `json:"offset"`
	Lines  int64 `json:"lines"`
	// Mark is a digest of the bytes at the start and before the offset. It tells the file from one that took its place.
	Mark    string  `json:"mark"`
	Opening Opening `json:"opening,omitzero"`
}

// File follows a path through rotation and truncation.
type File struct {
	cutter
	file *os.File
	at   Position
	// rotated says that file is no longer the one at the path, and drained that all of it has been cut.
	rotated, drained bool
	// watched says that the file has been seen at the position, so what replaces it from now on is a new file.
	watched bool
}

// OpenFile follows a file from a position on.
func OpenFile(path string, at Position, detect Detect) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &File{cutter: cutter{name: path, detect: detect, lines: at.Lines}, file: file, at: at}, nil
}

// Position returns the position after the last part.
func (f *File) Position() Position {
	if f.drained {
		return Position{}
	}
	return f.at
}

// Close closes the file.
func (f *File) Close() { _ = f.file.Close() } // it was only read

// Cut returns the records that have come since the last cut, or nil. If they are the
// last of a rotated file, it reports that there is more: the new file's, at the next cut.
func (f *File) Cut(log *engine.Log) (part *Part, more bool, err error) {
	if err := f.keepUp(log); err != nil {
		return nil, false, err
	}
	f.watched = true
	info, err := f.file.Stat()
	if err != nil {
		return nil, false, err
	}
	part, end, err := f.cut(f.file, f.at.Offset, info.Size(), f.rotated)
	f.drained = f.rotated
	if part != nil {
		f.at.Offset, f.at.Lines, f.at.Mark = end, f.lines, mark(f.file, end)
		if f.at.Opening == (Opening{}) {
			f.at.Opening = openingOf(f.file, f.header)
		}
		file, cutAt := f.file, f.at
		part.rewritten = func() bool { return mark(file, end) != cutAt.Mark }
	}
	return part, f.rotated, err
}

// keepUp finds the file that holds the next records.
func (f *File) keepUp(log *engine.Log) error {
	if f.drained {
		return f.startOver()
	}
	if !f.isAt(f.file) {
		f.rotated = f.findRotated()
		if f.rotated {
			log.Add(0, diag.Notef("%s was rotated", f.name).Hintf("its last rows come from %s", f.file.Name()))
			return nil
		}
		if doubt := f.at.Opening.doubt(f.file); doubt != "" && !f.watched {
			return diag.Errorf("%s was rewritten and %s, so it may hold rows that were taken already", f.name, doubt).
				Hintf("--from-start reads all its rows; move the output away first if it has some of them")
		}
		log.Add(0, diag.Warnf("%s was truncated or replaced, so it is read from its start", f.name).
			Hintf("rows that it held after the last window are lost"))
		return f.startOver()
	}
	// A writer goes on with a renamed file until it opens the new one, so an empty new file is no sign yet.
	open, err := f.file.Stat()
	if err != nil {
		return err
	}
	if named, err := os.Stat(f.name); err == nil && !os.SameFile(open, named) && named.Size() > 0 {
		f.rotated = true
		log.Add(0, diag.Notef("%s was rotated", f.name))
	}
	return nil
}

func (f *File) startOver() error {
	next, err := OpenFile(f.name, Position{}, f.detect)
	if err == nil {
		f.Close()
		*f = *next
	}
	return err
}

// isAt reports whether a file is the one that the position is in.
func (f *File) isAt(file *os.File) bool {
	return f.at.Offset == 0 || mark(file, f.at.Offset) == f.at.Mark
}

// findRotated looks for the file's old content under a longer name, such as app.csv.1, and goes on with that.
func (f *File) findRotated() bool {
	folder, name := filepath.Dir(f.name), filepath.Base(f.name)
	entries, _ := os.ReadDir(folder) // what cannot be listed is not found
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), name) || entry.Name() == name || !entry.Type().IsRegular() {
			continue
		}
		file, err := os.Open(filepath.Join(folder, entry.Name()))
		if err != nil {
			continue
		}
		if f.isAt(file) {
			f.Close()
			f.file = file
			return true
		}
		_ = file.Close() // it was only read
	}
	return false
}

// mark returns the Position.Mark for an offset, or nothing if the file is shorter.
func mark(file io.ReaderAt, offset int64) string {
	size := min(offset, 4096)
	ends := make([]byte, 2*size)
	_, startErr := file.ReadAt(ends[:size], 0)
	_, endErr := file.ReadAt(ends[size:], offset-size)
	if startErr != nil || endErr != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(ends))
}
