package journal

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/scratch"
)

// Held describes the rows that wait for their windows of event time to close. Times are milliseconds since 1970.
//
// The rows are the start of one of two files. New ones go after them, and those that outlast a closing
// go to the other file, so what the stored state describes stays whole until the next is saved.
type Held struct {
	// Windows says how the rows were put into windows. It is empty until one has come.
	Windows string     `json:"windows"`
	Columns rel.Schema `json:"columns"`
	// Closed is the time up to which windows have ended for good, and FirstEnd the earliest end among the rows.
	Closed   int64 `json:"closed"`
	FirstEnd int64 `json:"first_end"`
	Second   bool  `json:"second"` // which file
	Size     int64 `json:"size"`
}

// HeldRow takes a row and the end of its window. The bytes are valid only during the call.
type HeldRow func(end int64, row []byte) error

// Hold adds the rows that give passes on. They count once the state is saved.
func (j *Journal) Hold(give func(HeldRow) error) error {
	file, err := j.heldFile(j.Held.Second, j.Held.Size)
	if err != nil {
		return err
	}
	w := bufio.NewWriter(io.NewOffsetWriter(file, j.Held.Size))
	var head []byte
	err = give(func(end int64, row []byte) error {
		if j.Held.Size == 0 || end < j.Held.FirstEnd {
			j.Held.FirstEnd = end
		}
		head = binary.AppendUvarint(binary.AppendVarint(head[:0], end), uint64(len(row)))
		j.Held.Size += int64(len(head) + len(row))
		_, _ = w.Write(head) // the next write reports a failure
		_, err := w.Write(row)
		return err
	})
	if err == nil {
		err = w.Flush()
	}
	if err != nil || j.Path == "" {
		return err
	}
	return file.Sync()
}

// Release passes on the rows whose windows have closed, in the order in which they came, and holds only the others.
// The state has to be saved before it is called again.
func (j *Journal) Release(closed HeldRow) error {
	size := j.Held.Size
	file, err := j.heldFile(j.Held.Second, size)
	if err != nil {
		return err
	}
	r := bufio.NewReader(io.NewSectionReader(file, 0, size))
	j.Held.Second, j.Held.Size = !j.Held.Second, 0
	return j.Hold(func(keep HeldRow) error {
		var row []byte
		for {
			end, err := binary.ReadVarint(r)
			if errors.Is(err, io.EOF) {
				return nil
			}
			length, lengthErr := binary.ReadUvarint(r)
			if err != nil || lengthErr != nil || length > uint64(size) {
				return j.errHeldLost()
			}
			row = append(row[:0], make([]byte, length)...)
			if _, err := io.ReadFull(r, row); err != nil {
				return j.errHeldLost()
			}
			take := keep
			if end <= j.Held.Closed {
				take = closed
			}
			if err := take(end, row); err != nil {
				return err
			}
		}
	})
}

// heldFile returns one of the two files, which has to hold some bytes.
func (j *Journal) heldFile(second bool, size int64) (_ *os.File, err error) {
	i := heldIndex(second)
	if j.held[i] == nil && j.Path == "" {
		j.held[i], err = scratch.File()
	} else if j.held[i] == nil {
		j.held[i], err = os.OpenFile(j.heldPath(i), os.O_RDWR|os.O_CREATE, 0o600)
	}
	if err != nil {
		return nil, err
	}
	if info, err := j.held[i].Stat(); err != nil || info.Size() < size {
		return nil, j.errHeldLost()
	}
	return j.held[i], nil
}

func (j *Journal) heldPath(index int) string {
	return fmt.Sprintf("%s.held%d", strings.TrimSuffix(j.Path, stateSuffix), index)
}

func heldIndex(second bool) int {
	if second {
		return 1
	}
	return 0
}

// trimHeld frees the bytes that the saved state does not describe.
func (j *Journal) trimHeld() (err error) {
	var sizes [2]int64
	sizes[heldIndex(j.Held.Second)] = j.Held.Size
	for i, file := range j.held {
		if file != nil {
			err = errors.Join(err, file.Truncate(sizes[i]))
		}
	}
	return err
}

func (j *Journal) errHeldLost() error {
	return diag.Errorf("the rows of open windows that %s refers to are gone or damaged", j.Path).Hintf("--from-start reads the source from its start")
}
