package xlsx

import (
	"errors"
	"sync"
	"sync/atomic"
)

// sharedStrings is the texts that cells refer to by number. It reads only as far as is asked for,
// so that a sheet's first rows do not wait for all. It is safe for use from many goroutines.
type sharedStrings struct {
	book   *workbook
	loaded atomic.Pointer[stringTable]

	mu     sync.Mutex
	cutter *cutter
	block  []byte
	err    error
}

type stringTable struct {
	data []byte
	ends []uint32
}

func (s *sharedStrings) get(index int) ([]byte, error) {
	table := s.loaded.Load()
	for table == nil || index >= len(table.ends) {
		if err := s.loadMore(table); err != nil {
			return nil, err
		}
		table = s.loaded.Load()
	}
	if index == 0 {
		return table.data[:table.ends[0]], nil
	}
	return table.data[table.ends[index-1]:table.ends[index]], nil
}

// loadMore reads the next block, unless another goroutine has replaced the table that the caller saw.
func (s *sharedStrings) loadMore(seen *stringTable) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.loaded.Load() == seen && s.err == nil {
		s.err = s.readBlock(seen)
	}
	return s.err
}

func (s *sharedStrings) readBlock(seen *stringTable) (err error) {
	var table stringTable
	if seen != nil {
		table = *seen // appending leaves what others are reading as it is
	}
	if s.book.strings == "" || s.cutter != nil && s.cutter.ended {
		return damaged(s.book.origin, errors.New("a cell refers to a string that is not there"))
	}
	if s.cutter == nil {
		s.cutter = &cutter{element: "si"}
		s.cutter.stream, err = s.book.open(s.book.strings, maxSharedBytes)
		if err != nil {
			return err
		}
	}
	s.block, err = s.cutter.next(s.block)
	if err != nil {
		return damaged(s.book.origin, err)
	}
	for m := (markup{data: s.block}); m.next(); {
		if m.opens("si") {
			table.data = m.appendRich(table.data)
			table.ends = append(table.ends, uint32(len(table.data)))
		}
	}
	s.loaded.Store(&table)
	return nil
}
