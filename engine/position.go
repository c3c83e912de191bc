package engine

import (
	"sync"

	"decant/engine/diag"
)

// Position is where a row was read, packed so that a batch can carry one for each row: the number
// of an origin, and a line. Adding n gives the position n lines further on. The zero Position is unknown.
type Position uint64

const lineBits = 40

// Line returns the line, counted from 1.
func (p Position) Line() int64 { return int64(p & (1<<lineBits - 1)) }

// Origin is a file or table that rows are read from.
type Origin struct {
	Name string
	// Start is the position before its first line.
	Start Position

	among *Origins
}

// Part returns the origin of a sheet in the file, as in book.xlsx[March]. The file's comes from Origins.Named.
func (o Origin) Part(name string) Origin { return o.among.Named(o.Name + "[" + name + "]") }

// At returns the position of a line.
func (o Origin) At(line int) Position { return o.Start + Position(line) }

// Place returns the place of one of the origin's own positions.
func (o Origin) Place(at Position) diag.Place { return diag.Place{Name: o.Name, Line: at.Line()} }

// Errorf returns an error about the origin as a whole.
func (o Origin) Errorf(format string, args ...any) *diag.Error {
	return diag.Place{Name: o.Name}.Errorf(format, args...)
}

// Origins numbers the origins of one session, whose positions mean nothing without it.
// The zero Origins is empty. It is safe for use from many goroutines.
type Origins struct {
	mu     sync.RWMutex
	names  []string
	starts map[string]Position
}

// Named returns the origin of a name, which is the same each time.
func (o *Origins) Named(name string) Origin {
	o.mu.Lock()
	defer o.mu.Unlock()
	start, known := o.starts[name]
	if !known {
		if o.starts == nil {
			o.starts = map[string]Position{}
		}
		o.names = append(o.names, name)
		start = Position(len(o.names)) << lineBits
		o.starts[name] = start
	}
	return Origin{Name: name, Start: start, among: o}
}

// Place unpacks a position.
func (o *Origins) Place(at Position) diag.Place {
	number := int(at >> lineBits)
	if number == 0 {
		return diag.Place{}
	}
	o.mu.RLock()
	defer o.mu.RUnlock()
	return diag.Place{Name: o.names[number-1], Line: at.Line()}
}
