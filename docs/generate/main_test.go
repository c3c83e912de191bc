package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPagesAreFresh(t *testing.T) {
	for name, page := range pages {
		if text, err := os.ReadFile(filepath.Join("..", name)); err != nil || string(text) != page() {
			t.Errorf("docs/%s is stale (%v); run go generate ./docs/...", name, err)
		}
	}
}
