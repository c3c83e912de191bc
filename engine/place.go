package engine

import (
	"fmt"
	"strconv"
	"sync"
)

// Position is a line of a file or a row of a table. Adding n gives the place n lines
// further on. The zero Place is unknown.
type Position uint64

const lineBits = 40

var origins = struct {
	sync.Mutex
	names []string
	ids   map[string]Position
}{names: []string{""}, ids: map[string]Position{}}

// Origin returns the place before the first line of the named file or table.
func Origin(name string) Position {
	origins.Lock()
	defer origins.Unlock()
	origin, known := origins.ids[name]
	if !known {
		origin = Position(len(origins.names)) << lineBits
		origins.ids[name], origins.names = origin, append(origins.names, name)
	}
	return origin
}

// Line returns the line, counted from 1.
func (p Position) Line() int64 { return int64(p & (1<<lineBits - 1)) }

// Name returns the name of the file or table.
func (p Position) Name() string {
	origins.Lock()
	defer origins.Unlock()
	return origins.names[p>>lineBits]
}

// String returns "name:line", or nothing for the zero Place.
func (p Position) String() string {
	if p.Line() == 0 {
		return p.Name()
	}
	return p.Name() + ":" + strconv.FormatInt(p.Line(), 10)
}

// Errorf returns an error that leads with the place, if that is known.
func (p Position) Errorf(format string, args ...any) error {
	if p == 0 {
		return fmt.Errorf(format, args...)
	}
	return fmt.Errorf("%s: %w", p, fmt.Errorf(format, args...))
}
