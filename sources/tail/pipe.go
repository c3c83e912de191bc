package tail

import (
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"decant/engine/diag"
	"decant/internal/scratch"
)

// Pipe follows a stream. What arrives waits in a temporary file, so the writer is never held up by a window.
type Pipe struct {
	cutter
	ended chan struct{}
	taken *os.File // what the last part reads

	mu      sync.Mutex
	waiting *os.File
	size    int64
	end     error // io.EOF, or what else ended the stream
}

// OpenPipe starts reading a stream.
func OpenPipe(name string, stream io.Reader, detect Detect) (*Pipe, error) {
	waiting, err := scratch.File()
	if err != nil {
		return nil, err
	}
	p := &Pipe{cutter: cutter{name: name, detect: detect}, ended: make(chan struct{}), waiting: waiting}
	go func() { // a read of a pipe cannot be cancelled, only left behind
		defer close(p.ended)
		err := diag.Catch(func() error {
			_, err := io.Copy(arrivals{p}, stream)
			return err
		})
		p.mu.Lock()
		defer p.mu.Unlock()
		p.end = io.EOF
		if err != nil {
			p.end = fmt.Errorf("%s: %w", name, err)
		}
	}()
	return p, nil
}

type arrivals struct{ *Pipe }

func (a arrivals) Write(data []byte) (int, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	size, err := a.waiting.Write(data)
	a.size += int64(size)
	return size, err
}

// Ended is closed when the stream has ended. One more cut then takes the rest.
func (p *Pipe) Ended() <-chan struct{} { return p.ended }

// Cut returns the records that have come since the last cut, or nil.
func (p *Pipe) Cut() (*Part, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.end != nil && !errors.Is(p.end, io.EOF) {
		return nil, p.end
	}
	part, end, err := p.cut(p.waiting, 0, p.size, p.end != nil)
	if part == nil {
		return nil, err
	}
	// The start of the next record moves to a new file, so that no file holds more than a window.
	next, err := scratch.File()
	if err != nil {
		return nil, err
	}
	_ = p.taken.Close() // it has no name, and is nil at first
	p.taken, p.waiting = p.waiting, next
	p.size, err = io.Copy(next, io.NewSectionReader(p.taken, end, p.size-end))
	return part, err
}

// Close frees the temporary files.
func (p *Pipe) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, _ = p.taken.Close(), p.waiting.Close() // they have no names, so nothing is lost
}
