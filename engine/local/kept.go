package local

import "decant/engine/rel"

// KeptSizes returns the bytes that each node's stored rows take, whoever asked to keep them.
func (e *Engine) KeptSizes() map[rel.Node]int64 {
	e.mu.Lock()
	defer e.mu.Unlock()
	sizes := make(map[rel.Node]int64, len(e.kept))
	for node, kept := range e.kept {
		sizes[node] = kept.Bytes()
	}
	return sizes
}
