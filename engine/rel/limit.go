package rel

import (
	"fmt"
	"math"
)

// Limit skips Offset rows and keeps the next Count.
type Limit struct {
	Unary
	Offset, Count int64
}

// End returns how many leading rows are enough to read, or 0 if that is all.
func (l *Limit) End() int64 {
	if l.Count >= math.MaxInt64-l.Offset {
		return 0
	}
	return max(1, l.Offset+l.Count)
}

func (l *Limit) String() string { return fmt.Sprintf("limit %d after %d", l.Count, l.Offset) }
