package csv

import "golang.org/x/sys/cpu"

func init() {
	if cpu.X86.HasAVX2 && cpu.X86.HasBMI1 && cpu.X86.HasPOPCNT {
		fastestKernel = addByVectors
	}
}

// addByVectors is the kernel for processors with AVX2.
func addByVectors(s *stopList, text []byte, from int, delimiter byte) {
	whole := from + (len(text)-from)&^(chunkBytes-1)
	offsets, signs := addChunks(text[:whole], from, delimiter, s.offsets, s.signs)
	s.offsets, s.signs = s.offsets[:offsets], s.signs[:signs]
	addByWords(s, text, whole, delimiter)
}

// addChunks appends to both lists within their capacity, and returns their new lengths. It may write up to 8 numbers past those.
//
//go:noescape
func addChunks(text []byte, from int, delimiter byte, offsets, signs []uint32) (offsetCount, signCount int)
