package content

import (
	"bytes"
	"fmt"
	"io"
	"sync"
)

// glimpseBytes is how much of standard input a glimpse may show.
const glimpseBytes = 256 << 10

// arrivals holds the start of standard input as it comes, while its readers still wait for a whole chunk.
type arrivals struct {
	sync.Mutex
	start []byte
}

func (a *arrivals) Write(p []byte) (int, error) {
	a.Lock()
	defer a.Unlock()
	a.start = append(a.start, p[:min(len(p), glimpseBytes-len(a.start))]...)
	return len(p), nil
}

// WatchStdin makes glimpses of standard input possible, unless that is being read already.
func (f *Files) WatchStdin() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pipes[Stdin] == nil && f.stdin != nil {
		f.addPipe(Stdin, io.NopCloser(io.TeeReader(f.stdinStream(), &f.arrived)))
	}
}

// Glimpse makes a file of the whole lines that standard input has given so far. It returns a path for Open,
// and the file's size. The path is empty unless there are more than least bytes.
func (f *Files) Glimpse(least int) (path string, size int) {
	f.arrived.Lock()
	lines := f.arrived.start[:bytes.LastIndexByte(f.arrived.start, '\n')+1]
	f.arrived.Unlock()
	if len(lines) <= least {
		return "", 0
	}
	path = fmt.Sprintf("the first %d bytes of stdin", len(lines))
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.pipes[path] == nil {
		f.addPipe(path, io.NopCloser(bytes.NewReader(lines)))
	}
	return path, len(lines)
}
