package sessions

import (
	"runtime"
	"slices"

	"decant/engine/rel"
)

// shown is a stage's rows as a preview last gave them.
type shown struct {
	stage
	result *Result
	// inHead says that the first rows of the sources were all that there is.
	inHead bool
}

// The bounds on the rows that a session holds on to, beyond those of the recipe on the screen.
// Each result has a little in memory and the rest on disk.
const (
	maxShown      = 32
	maxShownBytes = 4 << 30
)

// recall returns the stage with a key, if its rows are there, and marks it as just used.
func (s *Session) recall(key string) (shown, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.shown, func(old shown) bool { return old.key == key })
	if i < 0 {
		return shown{}, false
	}
	found := s.shown[i]
	s.shown = append(slices.Delete(s.shown, i, i+1), found)
	return found, true
}

// remember records a stage's rows and returns them, unless another preview has just given exact ones.
func (s *Session) remember(latest shown) shown {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.IndexFunc(s.shown, func(old shown) bool { return old.key == latest.key }); i >= 0 {
		if s.shown[i].result.Exact && !latest.result.Exact {
			latest = s.shown[i]
		}
		s.shown = slices.Delete(s.shown, i, i+1)
	}
	s.shown = append(s.shown, latest)
	return latest
}

// trim lets go of rows beyond the bounds, the least recently used first. It spares the
// given number of the latest stages, and the rows that were kept to plan them.
func (s *Session) trim(spared int, maxBytes int64) {
	s.mu.Lock()
	sizes, counted := s.engine.KeptSizes(), map[rel.Node]bool{}
	var total, used int64
	for _, size := range sizes {
		total += size
	}
	var count func(node rel.Node)
	count = func(node rel.Node) {
		if !counted[node] {
			counted[node], used = true, used+sizes[node]
			for _, input := range node.Inputs() {
				count(input)
			}
		}
	}
	var held []rel.Node
	limit := maxBytes
	for _, one := range slices.Backward(s.shown) {
		if count(one.node); len(held) < spared {
			limit = used + maxBytes
		} else if len(held) == spared+maxShown || used > limit {
			break
		}
		held = append(held, one.node)
	}
	s.shown = slices.Delete(s.shown, 0, len(s.shown)-len(held))
	s.mu.Unlock()
	if total > limit || len(sizes) > 2*(spared+maxShown) {
		s.engine.Forget(held)
		runtime.GC() // a table's file goes only when the collector finds the table unreachable
	}
}
