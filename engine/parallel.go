package engine

import (
	"runtime"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"decant/engine/diag"
)

// Parallel calls work for each number below count, on all cores. A panic in it goes on in the caller.
func Parallel(count int, work func(i int)) {
	var next atomic.Int64
	var workers errgroup.Group
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() error {
			return diag.Catch(func() error {
				for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
					work(i)
				}
				return nil
			})
		})
	}
	if bug := workers.Wait(); bug != nil {
		panic(bug)
	}
}
