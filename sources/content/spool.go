package content

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"decant/engine/diag"
	"decant/internal/scratch"
)

const (
	chunkBytes   = 64 << 10
	memoryChunks = 128
)

// spool keeps what it has read of a stream until it is told to forget it: a few
// megabytes in memory, so that plain streaming never touches the disk, and the rest in a file.
type spool struct {
	ctx    context.Context
	stream io.ReadCloser

	mu        sync.Mutex
	size      int64
	err       error // what ended the stream
	memory    map[int64][]byte
	forgotten int64
	overflow  *os.File // holds each chunk at its own offset
}

// Spool returns the content of a stream. ctx ends a wait for it.
func Spool(ctx context.Context, stream io.ReadCloser) Content {
	return &spool{ctx: ctx, stream: stream, memory: map[int64][]byte{}}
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

func (s *spool) readChunk() error {
	type outcome struct {
		size int
		err  error
	}
	chunk := make([]byte, chunkBytes)
	done := make(chan outcome, 1)
	go func() { // a read of a pipe cannot be cancelled, only left behind
		var read outcome
		for read.size < len(chunk) && read.err == nil { // io.ReadFull would hide a decompressor's own ErrUnexpectedEOF
			read.err = diag.Catch(func() error {
				size, err := s.stream.Read(chunk[read.size:])
				read.size += size
				return err
			})
		}
		done <- read
	}()
	select {
	case <-s.ctx.Done():
		return s.ctx.Err()
	case read := <-done:
		if err := s.keep(chunk[:read.size]); err != nil {
			return err
		}
		return read.err
	}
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
	for index := range s.memory {
		if (index+1)*chunkBytes <= before {
			delete(s.memory, index)
		}
	}
}

func (s *spool) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.overflow != nil {
		return errors.Join(s.stream.Close(), s.overflow.Close())
	}
	return s.stream.Close()
}
