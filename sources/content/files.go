package content

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"decant/internal/blocking"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// Files opens the files of one command, and knows how far they have been read. A pipe's bytes come
// only once, so a pipe stays open for whoever reads it next. It is safe for use from many goroutines.
type Files struct {
	ctx     context.Context
	stdin   *os.File
	arrived arrivals

	mu     sync.Mutex
	pipes  map[string]*pipe
	gauges sync.Map // a *gauge for the path of each regular file
}

// NewFiles returns a Files whose pipes are read until ctx ends. stdin may be nil.
func NewFiles(ctx context.Context, stdin *os.File) *Files {
	return &Files{ctx: ctx, stdin: stdin, pipes: map[string]*pipe{}}
}

// Stdin returns standard input, for a reader that takes all of it for itself.
func (f *Files) Stdin() *os.File { return f.stdin }

// Open returns the content of a file, a pipe or standard input.
func (f *Files) Open(path string) (Content, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.pipes[path]; known != nil {
		known.shared.Store(true)
		return known, nil
	}
	if path == Stdin && f.stdin == nil {
		return nil, errors.New("there is no standard input to read")
	}
	if path == Stdin {
		return f.addPipe(path, f.stdinStream()), nil
	}
	opened, err := blocking.Call(f.ctx, func() (*os.File, error) { return os.Open(path) })
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("%s: %w", path, failure.Err)
	}
	if err != nil {
		return nil, err
	}
	info, err := opened.Stat()
	switch {
	case err != nil:
		return nil, errors.Join(err, opened.Close())
	case info.IsDir():
		return nil, errors.Join(fmt.Errorf("%s is a folder", path), opened.Close())
	case !info.Mode().IsRegular():
		return f.addPipe(path, opened), nil
	}
	snapshot, err := newSnapshot(path, opened, info, f.newGauge(path, info.Size()))
	if err != nil {
		return nil, errors.Join(err, opened.Close())
	}
	snapshot.kept = opened
	return snapshot, nil
}

// stdinStream returns standard input. If the shell has opened a file for it, that is read as a snapshot.
func (f *Files) stdinStream() io.ReadCloser {
	info, err := f.stdin.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return f.stdin
	}
	offset, seekErr := f.stdin.Seek(0, io.SeekCurrent)
	snapshot, err := newSnapshot("stdin", f.stdin, info, &gauge{})
	if err != nil || seekErr != nil {
		return f.stdin // reading it tells what is wrong
	}
	snapshot.kept = f.stdin
	return io.NopCloser(io.MultiReader(io.NewSectionReader(snapshot, offset, math.MaxInt64-offset), verifiedEnd{snapshot}))
}

// verifiedEnd is the end of a stream that was read from a snapshot.
type verifiedEnd struct{ *Snapshot }

func (v verifiedEnd) Read([]byte) (int, error) {
	_, err := v.Verify()
	return 0, cmp.Or(err, io.EOF)
}

// addPipe starts to spool a stream, which Open then gives for path. The caller holds the lock.
func (f *Files) addPipe(path string, stream io.ReadCloser) Content {
	f.pipes[path] = &pipe{Content: Borrow(Spool(f.ctx, stream), false)}
	return f.pipes[path]
}

// pipe is a spooled stream. Once a second source has opened it, it forgets nothing.
type pipe struct {
	Content
	shared atomic.Bool
}

func (p *pipe) Forget(before int64) {
	if !p.shared.Load() {
		p.Content.Forget(before)
	}
}

// gauge tells how far the latest read of a file has got.
type gauge struct {
	size    int64
	reached atomic.Int64
}

func (f *Files) newGauge(path string, size int64) *gauge {
	g := &gauge{size: size}
	f.gauges.Store(path, g)
	return g
}

func (g *gauge) note(offset int64, read int) {
	if read > 0 {
		g.reached.Store(min(offset+int64(read), g.size))
	}
}

// Rewind says that the reads of a file so far were only a look, and no progress.
func (f *Files) Rewind(path string) {
	if g, ok := f.gauges.Load(path); ok {
		g.(*gauge).reached.Store(0)
	}
}

// Progress returns the stored size of the regular files that have been opened, and how much of it has been read.
func (f *Files) Progress() (done, total int64) {
	for _, value := range f.gauges.Range {
		g := value.(*gauge)
		done, total = done+g.reached.Load(), total+g.size
	}
	return done, total
}

// OpenLightly returns the content of a regular file. It holds a descriptor only during a read, so a glob can open any number.
func (f *Files) OpenLightly(path string) (*Snapshot, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer opened.Close() //nolint:errcheck // it is only read
	return newSnapshot(path, opened, info, f.newGauge(path, info.Size()))
}
