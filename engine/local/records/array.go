package records

import (
	"runtime"
	"unsafe"
)

const (
	pageBits = 12
	pageSize = 1 << pageBits
)

// Array grows by pages, so that a large one is never copied and leaves no garbage. The zero Array is empty.
type Array[T any] struct {
	pages [][]T
	size  int
}

// Len returns the number of elements.
func (a *Array[T]) Len() int { return a.size }

// At returns an element, which stays where it is until the array grows.
func (a *Array[T]) At(i int32) *T { return &a.pages[i>>pageBits][i&(pageSize-1)] }

// Append adds an element.
func (a *Array[T]) Append(element T) {
	page := a.size >> pageBits
	if page == len(a.pages) {
		a.pages = append(a.pages, make([]T, 0, min(a.size, pageSize))) // the first starts small, as there may be thousands of arrays
	}
	a.pages[page] = append(a.pages[page], element)
	a.size++
}

// Extend adds an element until there are size.
func (a *Array[T]) Extend(size int, element T) {
	for a.size < size {
		a.Append(element)
	}
}

// Fetch has the processor fetch some elements from memory, or from the core that wrote them last, many at once.
func (a *Array[T]) Fetch(ids []int32) {
	if a.size < cachedRecords/4 {
		return
	}
	var sum byte
	for _, id := range ids {
		sum += *(*byte)(unsafe.Pointer(a.At(id)))
	}
	runtime.KeepAlive(sum)
}
