package content

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"sync"

	"decant/engine"
	"decant/engine/diag"
	"decant/internal/scratch"
)

const (
	chunkBytes   = 64 << 10
	memoryChunks = 128
	leadChunks   = 16
)

// spool keeps what it has read of a stream until it is told to forget it: a few
// megabytes in memory, so that plain streaming never touches the disk, and the rest in a file.
type spool struct {
	ctx    context.Context
	stream io.ReadCloser
	lead   int // how many chunks may be read before they are asked for

	mu        sync.Mutex
	size      int64
	err       error // what ended the stream
	memory    map[int64][]byte
	readings  []*reading
	spare     engine.FreeList[[]byte]
	forgotten int64
	overflow  *os.File // holds each chunk at its own offset
}

// Spool returns the content of a stream. ctx ends a wait for it.
func Spool(ctx context.Context, stream io.ReadCloser) Content {
	return &spool{ctx: ctx, stream: stream, memory: map[int64][]byte{}}
}

// spoolAhead is Spool for a stream that takes work to make, and never waits for anyone. It is made while its earlier bytes are used.
func spoolAhead(ctx context.Context, stream io.ReadCloser) Content {
	return &spool{ctx: ctx, stream: stream, lead: leadChunks, memory: map[int64][]byte{}}
}

func (s *spool) ReadAt(p []byte, offset int64) (n int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if offset < s.forgotten {
		return 0, errors.New("the input has been read and was not kept")
	}
	for s.size < offset+int64(len(p)) && s.err == nil {
		s.err = s.readChunk()
	}
	for at := offset; n < len(p) && at < s.size && err == nil; at = offset + int64(n) {
		part := p[n:min(len(p), n+int(min(chunkBytes-at%chunkBytes, s.size-at)))]
		if chunk, ok := s.memory[at/chunkBytes]; ok {
			copy(part, chunk[at%chunkBytes:])
		} else {
			_, err = s.overflow.ReadAt(part, at)
		}
		n += len(part)
	}
	if err == nil && n < len(p) {
		err = s.err
	}
	return n, err
}

// reading is a chunk that a goroutine fills, since a read of a pipe cannot be cancelled, only left behind.
type reading struct {
	done  chan struct{}
	chunk []byte
	err   error
}

func (s *spool) readChunk() error {
	// A look at the start needs no more, so the lead grows with what has been read.
	for len(s.readings) <= min(s.lead, int(s.size/chunkBytes/8)) {
		s.startReading()
	}
	read := s.readings[0]
	select {
	case <-s.ctx.Done():
		return s.ctx.Err()
	case <-read.done:
		s.readings = slices.Delete(s.readings, 0, 1)
		return cmp.Or(s.keep(read.chunk), read.err)
	}
}

// startReading fills one more chunk, once those before it are full.
func (s *spool) startReading() {
	read, chunk := &reading{done: make(chan struct{})}, *s.spare.Get()
	chunk = slices.Grow(chunk[:0], chunkBytes)[:chunkBytes]
	var before *reading
	if len(s.readings) > 0 {
		before = s.readings[len(s.readings)-1]
	}
	s.readings = append(s.readings, read)
	go func() {
		defer close(read.done)
		if before != nil {
			<-before.done
			read.err = before.err
		}
		filled := 0
		for filled < len(chunk) && read.err == nil { // io.ReadFull would hide a decompressor's own ErrUnexpectedEOF
			read.err = diag.Catch(func() error {
				size, err := s.stream.Read(chunk[filled:])
				filled += size
				return err
			})
		}
		read.chunk = chunk[:filled]
	}()
}

func (s *spool) keep(chunk []byte) (err error) {
	if len(s.memory) < memoryChunks {
		s.memory[s.size/chunkBytes] = chunk
	} else {
		if s.overflow == nil {
			s.overflow, err = scratch.File()
			if err != nil {
				return err
			}
		}
		if _, err := s.overflow.WriteAt(chunk, s.size); err != nil {
			return err
		}
	}
	s.size += int64(len(chunk))
	return nil
}

func (s *spool) Forget(before int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forgotten = before
	for index, chunk := range s.memory {
		if (index+1)*chunkBytes <= before {
			delete(s.memory, index)
			s.spare.Put(&chunk)
		}
	}
}

func (s *spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.lead > 0 && len(s.readings) > 0 {
		<-s.readings[len(s.readings)-1].done
	}
	if s.overflow != nil {
		return errors.Join(s.stream.Close(), s.overflow.Close())
	}
	return s.stream.Close()
}
