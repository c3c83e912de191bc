package content

import (
	"sync"
	"sync/atomic"
)

// gauges holds a *gauge for the path of each regular file that has been opened.
var gauges sync.Map

type gauge struct {
	size    int64
	reached atomic.Int64
}

func newGauge(path string, size int64) *gauge {
	g := &gauge{size: size}
	gauges.Store(path, g)
	return g
}

func (g *gauge) note(offset int64, read int) {
	if read > 0 {
		g.reached.Store(min(offset+int64(read), g.size))
	}
}

// Rewind says that the reads of a file so far were only a look, and no progress.
func Rewind(path string) {
	if g, ok := gauges.Load(path); ok {
		g.(*gauge).reached.Store(0)
	}
}

// Progress returns the stored size of the regular files that have been opened, and how far the latest read of each has got.
func Progress() (done, total int64) {
	for _, value := range gauges.Range {
		g := value.(*gauge)
		done, total = done+g.reached.Load(), total+g.size
	}
	return done, total
}
