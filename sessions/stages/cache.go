// Package stages is a session's one cache. A stage is a source, or a step over an earlier stage.
// The cache holds all that has been worked out for it: the open source, its plans, and its rows.
package stages

import (
	"maps"
	"runtime"
	"slices"
	"sync"

	"decant/engine/rel"
	"decant/engine/store"
	"decant/sessions/result"
	"decant/sources"
)

// Mode says how many rows a plan is built from.
type Mode uint8

// The modes.
const (
	// Head plans for the sources' first rows alone, for a preview that does not wait.
	Head Mode = iota
	// Guess guesses columns and types from the first rows, and has the run check the guesses that matter.
	Guess
	// Exact looks at all rows first.
	Exact
)

// Key identifies a stage by its inputs and settings. It leaves out the planning mode.
type Key string

// Stage is the plan of a stage in one mode.
type Stage struct {
	Key  Key
	Node rel.Node
	// Sources holds the key of each source that the plan reads.
	Sources []Key
}

// Preview is a stage with the rows that the workbench last showed for it.
type Preview struct {
	Stage
	Result *result.Result
	// HeadIsAll says that the first rows of the sources were all that there is.
	HeadIsAll bool
}

type entry struct {
	sources []Key
	input   *sources.Input // of a source
	plans   [Exact + 1]rel.Node
	preview *Preview
}

// Cache holds the stages of a session. The zero Cache is empty. It is safe for use from many goroutines.
type Cache struct {
	mu        sync.Mutex
	entries   map[Key]*entry
	previewed []*entry // the least recently used first
	// rows holds what has been materialised. It stays for as long as a plan that is still wanted leads to its node.
	rows map[rel.Node]*store.Materialized
	// closed holds the keys of the sources that have been dropped.
	closed map[Key]bool
}

// Unspent returns a key, or another in its place if a source has been closed under it.
// Work on that source may still be running, and what it adds must not be found when the source is opened again.
func (c *Cache) Unspent(key Key) Key {
	c.mu.Lock()
	defer c.mu.Unlock()
	for c.closed[key] {
		key += "'"
	}
	return key
}

// entry returns the entry of a key, which it adds if need be.
func (c *Cache) entry(key Key, sources []Key) *entry {
	if c.entries == nil {
		c.entries, c.closed = map[Key]*entry{}, map[Key]bool{}
	}
	if c.entries[key] == nil {
		c.entries[key] = &entry{sources: sources}
	}
	return c.entries[key]
}

// Input returns the open source of a key, or nil.
func (c *Cache) Input(key Key) *sources.Input {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil {
		return e.input
	}
	return nil
}

// AddInput records an open source, which the cache then has to close.
func (c *Cache) AddInput(key Key, input *sources.Input) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entry(key, []Key{key}).input = input
}

// Plan returns the plan of a key in a mode, if it has been built.
func (c *Cache) Plan(key Key, mode Mode) (_ Stage, built bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if e := c.entries[key]; e != nil && e.plans[mode] != nil {
		return Stage{Key: key, Node: e.plans[mode], Sources: e.sources}, true
	}
	return Stage{}, false
}

// AddPlan records a plan and returns it. If another has been recorded meanwhile it
// returns that one, since materialised rows are found by the identity of their node.
func (c *Cache) AddPlan(stage Stage, mode Mode) Stage {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entry(stage.Key, stage.Sources)
	if e.plans[mode] == nil {
		e.plans[mode] = stage.Node
	}
	stage.Node = e.plans[mode]
	return stage
}

// Materialized implements local.Cache.
func (c *Cache) Materialized(node rel.Node) *store.Materialized {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.rows[node]
}

// Store implements local.Cache.
func (c *Cache) Store(node rel.Node, rows *store.Materialized) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rows == nil {
		c.rows = map[rel.Node]*store.Materialized{}
	}
	c.rows[node] = rows
}

// Preview returns the preview of a key, if there is one, and marks it as just used.
func (c *Cache) Preview(key Key) (_ Preview, found bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entries[key]
	if e == nil || e.preview == nil {
		return Preview{}, false
	}
	c.touch(e)
	return *e.preview, true
}

// AddPreview records a preview and returns it. If it is of the first rows only and an exact one is there, it returns that one.
func (c *Cache) AddPreview(preview Preview) Preview {
	c.mu.Lock()
	defer c.mu.Unlock()
	e := c.entry(preview.Key, preview.Sources)
	if e.preview == nil || !e.preview.Result.Exact || preview.Result.Exact {
		e.preview = &preview
	}
	c.touch(e)
	return *e.preview
}

func (c *Cache) touch(e *entry) {
	c.previewed = append(slices.DeleteFunc(c.previewed, func(other *entry) bool { return other == e }), e)
}

// Limits bounds the previews that a cache holds on to, beyond those of the recipe on the screen.
// Each has a little in memory and the rest on disk.
type Limits struct {
	Previews int
	Bytes    int64
}

// Trim lets go of previews and rows beyond the limits, the least recently used first.
// It spares the given number of the latest previews, and the rows that were materialised to plan them.
func (c *Cache) Trim(spared int, limits Limits) {
	if c.trim(spared, limits) {
		runtime.GC() // a table may still be on the screen, so its file goes only once the collector finds it unreachable
	}
}

func (c *Cache) trim(spared int, limits Limits) (droppedRows bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var kept []rel.Node
	var counted reach
	allowed := limits.Bytes
	for _, e := range slices.Backward(c.previewed) {
		counted.add(e.preview.Node, c.rows)
		if len(kept) < spared {
			allowed = counted.bytes + limits.Bytes
		} else if len(kept) == spared+limits.Previews || counted.bytes > allowed {
			break
		}
		kept = append(kept, e.preview.Node)
	}
	dropped := len(c.previewed) - len(kept)
	for _, e := range c.previewed[:dropped] {
		e.preview = nil
	}
	c.previewed = slices.Delete(c.previewed, 0, dropped)

	if c.bytes() <= allowed && len(c.rows) <= 2*(spared+limits.Previews) {
		return false
	}
	c.keepRowsOf(kept)
	return true
}

// Bytes returns the room that the materialised rows take.
func (c *Cache) Bytes() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.bytes()
}

func (c *Cache) bytes() (total int64) {
	for _, rows := range c.rows {
		total += rows.Bytes()
	}
	return total
}

// Retain drops every stage that reads any source but the given ones. It returns the inputs that the caller has to close.
func (c *Cache) Retain(inUse []Key) (dropped []*sources.Input) {
	c.mu.Lock()
	defer c.mu.Unlock()
	isStale := func(e *entry) bool {
		return slices.ContainsFunc(e.sources, func(source Key) bool { return !slices.Contains(inUse, source) })
	}
	var kept []rel.Node
	before := len(c.entries)
	for key, e := range c.entries {
		if !isStale(e) {
			kept = append(kept, e.plans[:]...)
			continue
		}
		delete(c.entries, key)
		if e.input != nil {
			dropped, c.closed[key] = append(dropped, e.input), true
		}
	}
	if len(c.entries) < before {
		c.previewed = slices.DeleteFunc(c.previewed, isStale)
		c.keepRowsOf(kept)
	}
	return dropped
}

// Close closes every source, and empties the cache.
func (c *Cache) Close() {
	for _, input := range c.Retain(nil) {
		input.Close()
	}
}

// keepRowsOf drops the materialised rows that none of some plans leads to.
func (c *Cache) keepRowsOf(plans []rel.Node) {
	var wanted reach
	for _, plan := range plans {
		wanted.add(plan, c.rows)
	}
	maps.DeleteFunc(c.rows, func(node rel.Node, _ *store.Materialized) bool { return !wanted.nodes[node] })
}

// reach is the nodes that some plans lead to, and the size of their materialised rows.
type reach struct {
	nodes map[rel.Node]bool
	bytes int64
}

func (r *reach) add(node rel.Node, rows map[rel.Node]*store.Materialized) {
	if node == nil || r.nodes[node] {
		return
	}
	if r.nodes == nil {
		r.nodes = map[rel.Node]bool{}
	}
	r.nodes[node] = true
	if stored := rows[node]; stored != nil {
		r.bytes += stored.Bytes()
	}
	for _, input := range node.Inputs() {
		r.add(input, rows)
	}
}
