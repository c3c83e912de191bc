package engine

import "sync"

// FreeList keeps values for reuse. Unlike a sync.Pool it drops none, so they may hold
// resources. All of them are freed with the list.
type FreeList[T any] struct {
	mu   sync.Mutex
	idle []*T
}

// Get returns an idle value or a new zero one.
func (s *FreeList[T]) Get() *T {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.idle) == 0 {
		return new(T)
	}
	value := s.idle[len(s.idle)-1]
	s.idle = s.idle[:len(s.idle)-1]
	return value
}

// Put makes a value idle.
func (s *FreeList[T]) Put(value *T) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.idle = append(s.idle, value)
}
