package content

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"sync"
)

// glimpseBytes is how much of standard input a glimpse may show.
const glimpseBytes = 256 << 10

// arrived holds the start of standard input as it comes, while its readers still wait for a whole chunk.
var arrived arrivals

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
func WatchStdin(ctx context.Context) {
	pipes.Lock()
	defer pipes.Unlock()
	if pipes.open[Stdin] == nil {
		pipes.open[Stdin] = lasting{Spool(ctx, io.NopCloser(io.TeeReader(os.Stdin, &arrived)))}
	}
}

// Glimpse returns a path that Open takes for the whole lines that standard input has given so far, and
// their size. The path is empty unless that is more than least.
func Glimpse(ctx context.Context, least int) (path string, size int) {
	arrived.Lock()
	lines := arrived.start[:bytes.LastIndexByte(arrived.start, '\n')+1]
	arrived.Unlock()
	if len(lines) <= least {
		return "", 0
	}
	path = fmt.Sprintf("the first %d bytes of stdin", len(lines))
	pipes.Lock()
	defer pipes.Unlock()
	if pipes.open[path] == nil {
		pipes.open[path] = lasting{Spool(ctx, io.NopCloser(bytes.NewReader(lines)))}
	}
	return path, len(lines)
}
