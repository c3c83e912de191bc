// Package content gives the bytes of an input at any offset, whether they come
// from a file or from a pipe that can be read only once.
package content

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sort"
)

// Content is an input's bytes. ReadAt may be called from many goroutines.
type Content interface {
	io.ReaderAt
	io.Closer
	// Forget says that nothing before an offset will be read again.
	Forget(before int64)
}

// Start returns up to size bytes from the start of c.
func Start(c io.ReaderAt, size int) ([]byte, error) {
	start := make([]byte, size)
	size, err := c.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:size], err
}

// sizeOf returns the number of bytes in c. It reads a pipe to its end.
func sizeOf(c io.ReaderAt) (size int64, err error) {
	const largest = 1 << 46
	size = int64(sort.Search(largest, func(offset int) bool {
		n, failure := c.ReadAt(make([]byte, 1), int64(offset))
		if !errors.Is(failure, io.EOF) {
			err = cmp.Or(err, failure)
		}
		return n == 0
	}))
	return size, err
}

// Held returns the content of bytes that somebody else keeps and closes.
func Held(bytes io.ReaderAt) Content { return held{bytes} }

type held struct{ io.ReaderAt }

func (held) Close() error { return nil }

func (held) Forget(int64) {}

// Borrow returns a view of c for one reading, whose Close leaves c open. With keep, c forgets nothing.
func Borrow(c Content, keep bool) Content { return borrowed{c, keep} }

type borrowed struct {
	Content
	keep bool
}

func (borrowed) Close() error { return nil }

func (b borrowed) Forget(before int64) {
	if !b.keep {
		b.Content.Forget(before)
	}
}

// Path returns the path of the regular file that c is, or nothing. Whoever reads by it needs Snapshot.VerifyLent.
func Path(c Content) string {
	switch c := c.(type) {
	case borrowed:
		return Path(c.Content)
	case *Snapshot:
		return c.lend()
	}
	return ""
}

// IsFile reports whether c is a regular file, which costs little to read again.
func IsFile(c Content) bool {
	switch c := c.(type) {
	case borrowed:
		return IsFile(c.Content)
	case skipping:
		return IsFile(c.Content)
	case *Snapshot:
		return true
	}
	return false
}

// Reader reads c from its start, and lets it forget what has been read.
func Reader(c Content) io.Reader { return &sequence{content: c} }

type sequence struct {
	content Content
	offset  int64
}

func (s *sequence) Read(p []byte) (int, error) {
	n, err := s.content.ReadAt(p, s.offset)
	s.offset += int64(n)
	s.content.Forget(s.offset)
	return n, err
}

// derive returns the content of a stream that is made from c. Closing it closes c.
func derive(ctx context.Context, c Content, stream io.Reader) Content {
	derived := struct {
		io.Reader
		io.Closer
	}{stream, c}
	if IsFile(c) {
		return spoolAhead(ctx, derived)
	}
	return Spool(ctx, derived)
}
