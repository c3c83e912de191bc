package content

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"decant/engine/diag"
)

// Snapshot is a regular file as it was when it was opened. Bytes that are added to it later are left
// out, and any other change makes it fail, so no two reads ever give parts of different versions.
//
// Size and time tell that a file was written to. Only then are checksums compared, to tell whether it merely grew.
type Snapshot struct {
	name   string
	kept   *os.File // nil if the file is opened for each read
	opened fs.FileInfo
	gauge  *gauge
	ends   [2]span
	// endsLine says that the last byte is a line break, so what is added is new rows.
	endsLine bool
	// lent says that a reader goes by the path, so its reads have no checksums.
	lent atomic.Bool

	mu      sync.Mutex
	read    []span
	failure error
}

// span is some bytes of a file, with their checksum.
type span struct {
	offset, size int64
	sum          uint32
}

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// newSnapshot returns the snapshot of an open file, which it does not keep.
func newSnapshot(name string, file *os.File, info fs.FileInfo, g *gauge) (*Snapshot, error) {
	const endBytes = 4 << 10
	s := &Snapshot{name: name, opened: info, gauge: g}
	end := make([]byte, min(endBytes, info.Size()))
	for i, offset := range []int64{0, info.Size() - int64(len(end))} {
		n, err := file.ReadAt(end, offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		s.ends[i] = span{offset, int64(n), crc32.Checksum(end[:n], castagnoli)}
		s.endsLine = n > 0 && end[n-1] == '\n'
	}
	return s, nil
}

// errGone says that a file which was not kept open is no longer at its path.
var errGone = errors.New("the file was moved or replaced while it was being read")

func (s *Snapshot) withFile(use func(*os.File) error) error {
	if s.kept != nil {
		return use(s.kept)
	}
	file, err := os.Open(s.name)
	if errors.Is(err, fs.ErrNotExist) {
		return s.gone()
	}
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // it is only read
	if info, err := file.Stat(); err != nil || !os.SameFile(info, s.opened) {
		return s.gone()
	}
	return use(file)
}

func (s *Snapshot) gone() error { return diag.Place{Name: s.name}.Errorf("%w", errGone) }

// ReadAt implements io.ReaderAt.
func (s *Snapshot) ReadAt(p []byte, offset int64) (n int, err error) {
	failure := s.withFile(func(file *os.File) error {
		n, err = file.ReadAt(p, offset)
		grew, failure := s.compare(file, false) // after the read, so that it covers those bytes
		if left := max(s.opened.Size()-offset, 0); grew && int64(n) > left {
			n, err = int(left), io.EOF
		}
		return failure
	})
	if failure != nil {
		return 0, failure
	}
	s.record(p[:n], offset)
	s.gauge.note(offset, n)
	return n, err
}

func (s *Snapshot) record(data []byte, offset int64) {
	if len(data) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if count := len(s.read); count == 0 || s.read[count-1].offset+s.read[count-1].size != offset {
		s.read = append(s.read, span{offset: offset})
	}
	last := &s.read[len(s.read)-1]
	last.size += int64(len(data))
	last.sum = crc32.Update(last.sum, castagnoli, data)
}

// compare fails unless the file is as it was, or has only gained lines. It looks at the file's ends, and with all at all that was read.
func (s *Snapshot) compare(file *os.File, all bool) (grew bool, err error) {
	now, err := file.Stat()
	if err != nil {
		return false, err
	}
	grew = now.Size() > s.opened.Size()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.failure != nil || now.Size() == s.opened.Size() && now.ModTime().Equal(s.opened.ModTime()) {
		return false, s.failure
	}
	differs := func(part span) bool {
		sum := crc32.New(castagnoli)
		size, err := io.Copy(sum, io.NewSectionReader(file, part.offset, part.size))
		return err != nil || size != part.size || sum.Sum32() != part.sum
	}
	place := diag.Place{Name: s.name}
	switch {
	case s.lent.Load(), now.Size() < s.opened.Size(), slices.ContainsFunc(s.ends[:], differs), all && slices.ContainsFunc(s.read, differs):
		s.failure = place.Errorf("the file changed while it was being read").Hintf("read it again once it is complete")
	case grew && !s.endsLine:
		s.failure = place.Errorf("the file was still being written when it was opened").Hintf("read it again once it is complete")
	}
	return grew, s.failure
}

// Verify fails unless all that has been read is still in the file, and reports whether lines have been added.
// A file that was renamed or removed has not changed.
func (s *Snapshot) Verify() (grew bool, err error) {
	err = s.withFile(func(file *os.File) (err error) {
		grew, err = s.compare(file, true)
		return err
	})
	if errors.Is(err, errGone) {
		return false, nil
	}
	return grew, err
}

// VerifyLent does for a reader that goes by Path what ReadAt does for others. It is for after each of its reads.
func (s *Snapshot) VerifyLent() error {
	if !s.lent.Load() {
		return nil
	}
	if named, err := os.Stat(s.name); err == nil && !os.SameFile(named, s.opened) {
		return s.gone()
	}
	_, err := s.Verify()
	return err
}

// lend returns the file's path, unless that leads elsewhere by now.
func (s *Snapshot) lend() string {
	named, err := os.Stat(s.name)
	there := err == nil && os.SameFile(named, s.opened)
	s.lent.Store(there)
	if !there {
		return ""
	}
	return s.name
}

// Name returns the path that the file was opened by.
func (s *Snapshot) Name() string { return s.name }

// Forget implements Content.
func (*Snapshot) Forget(int64) {}

// Close implements Content.
func (s *Snapshot) Close() error {
	if s.kept == nil {
		return nil
	}
	return s.kept.Close()
}
