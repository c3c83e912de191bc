package web

import (
	"context"
	"crypto/sha256"
	"os"
	"sync"

	"decant/internal/scratch"
)

// Cache keeps bodies in a temporary file, which is freed when the cache is no longer
// reachable. The zero Cache is ready, and safe for use from many goroutines.
type Cache struct {
	mu      sync.Mutex
	entries map[[sha256.Size]byte]*cached
	file    *os.File
	end     int64
}

type cached struct {
	loading      chan struct{} // closed and set to nil when the load ends
	offset, size int64
}

// Get returns the body for a key, which it loads once however many ask for it. A failure is not kept.
func (c *Cache) Get(ctx context.Context, key string, load func() ([]byte, error)) ([]byte, error) {
	id := sha256.Sum256([]byte(key))
	c.mu.Lock()
	// If another caller is loading the key, wait and look again. A failed load removes its entry.
	for entry := c.entries[id]; entry != nil; entry = c.entries[id] {
		loading, file := entry.loading, c.file
		c.mu.Unlock()
		if loading == nil {
			body := make([]byte, entry.size)
			_, err := file.ReadAt(body, entry.offset)
			return body, err
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-loading:
		}
		c.mu.Lock()
	}
	if c.entries == nil {
		c.entries = map[[sha256.Size]byte]*cached{}
	}
	entry := &cached{loading: make(chan struct{})}
	c.entries[id] = entry
	c.mu.Unlock()

	body, err := load()

	c.mu.Lock()
	defer c.mu.Unlock()
	if err == nil {
		err = c.keep(entry, body)
	}
	if err != nil {
		delete(c.entries, id)
	}
	close(entry.loading)
	entry.loading = nil
	return body, err
}

func (c *Cache) keep(entry *cached, body []byte) (err error) {
	if c.file == nil {
		c.file, err = scratch.File()
		if err != nil {
			return err
		}
	}
	entry.offset, entry.size = c.end, int64(len(body))
	c.end += entry.size
	_, err = c.file.WriteAt(body, entry.offset)
	return err
}

// Clear forgets every body, so that each is asked for again.
func (c *Cache) Clear() {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.entries)
}
