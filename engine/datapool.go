package engine

import (
	"slices"
	"unsafe"
)

// DataPool makes several vectors share one Data. A Data that some of them share already is copied once.
type DataPool struct {
	Data   []byte
	copied map[region]int // the offset at which each Data was put
}

type region struct {
	start *byte
	size  int
}

// Forget says that the memory of the vectors so far may be reused for others.
func (p *DataPool) Forget() { clear(p.copied) }

// Adopt appends a vector's cells to out, as views into the pool's Data.
func (p *DataPool) Adopt(out []Cell, v Vector) []Cell {
	if p.copied == nil {
		p.copied = map[region]int{}
	}
	from := region{unsafe.SliceData(v.Data), len(v.Data)}
	shift, known := p.copied[from]
	if !known {
		shift = len(p.Data)
		p.Data = append(p.Data, v.Data...)
		p.copied[from] = shift
	}
	start := len(out)
	out = slices.Grow(out, len(v.Cells))[:start+len(v.Cells)]
	for i, cell := range v.Cells {
		out[start+i] = cell.Shift(shift)
	}
	return out
}
