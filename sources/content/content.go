// Package content gives the bytes of an input at any offset, whether they come
// from a file or from a pipe that can be read only once.
package content

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"
)

// Content is an input's bytes. ReadAt may be called from many goroutines.
type Content interface {
	io.ReaderAt
	io.Closer
	// Forget says that nothing before an offset will be read again.
	Forget(before int64)
}

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Open returns the content of a file, a pipe or standard input. ctx ends a wait for a pipe.
func Open(ctx context.Context, path string) (Content, error) {
	pipes.Lock()
	defer pipes.Unlock()
	if path == Stdin && pipes.open[path] == nil {
		pipes.open[path] = lasting{Spool(ctx, os.Stdin)}
	}
	if pipe := pipes.open[path]; pipe != nil {
		return pipe, nil
	}
	opened, err := os.Open(path)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, failure.Err)
	}
	info, err := opened.Stat()
	switch {
	case err != nil:
		return nil, errors.Join(err, opened.Close())
	case info.IsDir():
		return nil, errors.Join(fmt.Errorf("%s is a folder", path), opened.Close())
	case !info.Mode().IsRegular():
		pipes.open[path] = lasting{Spool(ctx, opened)}
		return pipes.open[path], nil
	}
	return file{opened}, nil
}

// A pipe's bytes come once, so it stays open for whoever reads it next, with other settings.
var pipes = struct {
	sync.Mutex
	open map[string]Content
}{open: map[string]Content{}}

type lasting struct{ Content }

func (lasting) Close() error { return nil }

type file struct{ *os.File }

func (file) Forget(int64) {}

// Start returns up to size bytes from the start of c.
func Start(c io.ReaderAt, size int) ([]byte, error) {
	start := make([]byte, size)
	size, err := c.ReadAt(start, 0)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return start[:size], err
}

// WithoutBOM returns c without the byte order mark of UTF-8, if it starts with one.
func WithoutBOM(c Content) (Content, error) {
	const bom = "\ufeff"
	start, err := Start(c, len(bom))
	if bytes.Equal(start, []byte(bom)) {
		return skipping{c, int64(len(bom))}, err
	}
	return c, err
}

type skipping struct {
	Content
	skip int64
}

func (s skipping) ReadAt(p []byte, offset int64) (int, error) {
	return s.Content.ReadAt(p, offset+s.skip)
}

func (s skipping) Forget(before int64) { s.Content.Forget(before + s.skip) }
