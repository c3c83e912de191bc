package xlsx

import (
	"strings"
	"sync"

	"decant/sources/formats/sheets"
	"decant/sources/layout"
)

// merges is a sheet's merged cells that are several rows high. They are listed after its last row, so
// finding them means unpacking the sheet once more. That waits until a cell could be one, and then serves every pass.
type merges struct {
	mu      sync.Mutex
	bottoms map[corner]int32 // nil until they have been read
}

type corner struct{ column, line int32 }

// quickBytes is the size of a sheet's XML that is unpacked too fast to be noticed.
const quickBytes = 16 << 20

// merged returns what answers for one pass. A look at the first rows of a large sheet does not wait for its end.
func (s *sheet) merged(book *workbook, head bool) sheets.Merged {
	hurried := head && s.Range.Last == 0 && book.parts[strings.ToLower(s.part)].UncompressedSize64 > quickBytes
	return func(column, top, line int) (_ bool, err error) {
		if hurried {
			return false, nil
		}
		s.merges.mu.Lock()
		defer s.merges.mu.Unlock()
		if s.merges.bottoms == nil {
			s.merges.bottoms, err = s.readMerges(book)
		}
		return line <= int(s.merges.bottoms[corner{int32(column), int32(top)}]), err
	}
}

func (s *sheet) readMerges(book *workbook) (map[corner]int32, error) {
	blocks, err := book.rowBlocks(s.part)
	if err != nil {
		return nil, err
	}
	var data []byte
	for !blocks.ended { // the last block has all that follows the rows
		data, err = blocks.next(data)
		if err != nil {
			return nil, damaged(s.Origin, err)
		}
	}
	bottoms := map[corner]int32{}
	for m := (markup{data: data}); m.next(); {
		if !m.opens("mergeCell") {
			continue
		}
		for name, value := m.attribute(); name != nil; name, value = m.attribute() {
			// What is no range, such as one cell, merges nothing.
			if cells, err := layout.ParseRange(string(value)); err == nil && string(name) == "ref" && cells.Last > cells.First {
				bottoms[corner{int32(cells.Left), int32(cells.First)}] = int32(cells.Last)
			}
		}
	}
	return bottoms, nil
}
