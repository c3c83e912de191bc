package duck

/*
#include "api.h"
*/
import "C"

import (
	"time"

	"github.com/duckdb/duckdb-go/v2/mapping"
)

// execute runs a statement until its first rows are ready, and returns DuckDB's message if that fails.
// DuckDB's own wait spins while other threads have the work, which takes a core from those that feed them.
func (s *Statement) execute(result *mapping.Result) (message string, ok bool) {
	var pending mapping.PendingResult
	defer mapping.DestroyPending(&pending)
	if C.duckdb_pending_prepared_streaming(s.handle.Ptr, &pending.Ptr) != 0 {
		return mapping.PendingError(pending), false
	}
	const shortestPause, longestPause = 20 * time.Microsecond, time.Millisecond
	for pause := shortestPause; ; {
		switch mapping.PendingExecuteTask(pending) {
		case mapping.PendingStateResultReady:
			ok = mapping.ExecutePending(pending, result) == mapping.StateSuccess
			return mapping.ResultError(result), ok
		case mapping.PendingStateError:
			return mapping.PendingError(pending), false
		case mapping.PendingStateNoTasksAvailable:
			time.Sleep(pause)
			pause = min(2*pause, longestPause)
		default:
			pause = shortestPause
		}
	}
}
