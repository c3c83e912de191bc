package sessions

import (
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine/rel"
	"decant/sessions/recipe"
	"decant/sources"
)

// Refresh makes the next plan open every source again, and work every step out again.
func (s *Session) Refresh() {
	s.readings.Add(1)
	s.engine.ForgetFetched()
}

// sourcesOf returns the fields of every source in a recipe, without their steps.
func sourcesOf(r *recipe.Recipe) (all []*yaml.Node) {
	r.EachSource(func(fields *yaml.Node) *yaml.Node {
		all = append(all, fields)
		return fields
	})
	return all
}

// Release forgets the sources that none of the recipes reads, and all that was worked out from them.
// It returns the work of closing them, which may wait for a server.
func (s *Session) Release(inUse ...*recipe.Recipe) (closing func()) {
	opened, planned := map[string]bool{}, []string(nil)
	for _, r := range inUse {
		p, err := s.planner(s.ctx, r, headMode)
		if err != nil { // what it will read once that is mended cannot be told
			return func() {}
		}
		for _, fields := range sourcesOf(r) {
			opened[p.keyOf(fields)] = true
			for _, mode := range []mode{headMode, guessMode, exactMode} {
				planned = append(planned, digest(p.keyOf(fields), mode))
			}
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	var left []*sources.Input
	for key, input := range s.inputs {
		if !opened[key] {
			left = append(left, input)
			delete(s.inputs, key)
		}
	}
	if left != nil {
		s.forgetAllBut(planned)
	}
	return func() {
		for _, input := range left {
			input.Close()
		}
	}
}

// forgetAllBut drops each plan, and its rows, that reads any source but those built under the given keys.
func (s *Session) forgetAllBut(keys []string) {
	stale := map[rel.Node]bool{}
	for _, key := range keys {
		stale[s.built[key]] = false
	}
	var isStale func(node rel.Node) bool
	isStale = func(node rel.Node) bool {
		if _, known := stale[node]; !known {
			stale[node] = len(node.Inputs()) == 0 || slices.ContainsFunc(node.Inputs(), isStale)
		}
		return stale[node]
	}
	maps.DeleteFunc(s.built, func(_ string, node rel.Node) bool { return isStale(node) })
	s.shown = slices.DeleteFunc(s.shown, func(one shown) bool { return isStale(one.node) })
	s.engine.Forget(slices.Collect(maps.Values(s.built)))
}
