package diag

import (
	"fmt"
	"runtime/debug"
)

// Bug is a panic that was caught.
type Bug struct {
	Value any
	Stack []byte
}

func (b *Bug) Error() string { return fmt.Sprintf("a bug in decant stopped the work: %v", b.Value) }

// Catch runs work and returns a panic in it as a Bug. Every goroutine runs its work
// so: one that died would leave the terminal raw and temporary files behind.
func Catch(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Bug{Value: value, Stack: debug.Stack()}
		}
	}()
	return work()
}
