package duck

/*
#include "api.h"
*/
import "C"

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/duckdb/duckdb-go/v2/mapping"

	"decant/engine"
)

// Result is a query's rows, fetched as they are made.
type Result struct {
	ctx    context.Context
	stop   func()
	handle mapping.Result
	texts  []int  // the columns that are VARCHAR or BLOB
	rest   *Chunk // what Next has not yet given of DuckDB's last chunk
}

// Query starts the statement.
func (s *Statement) Query(ctx context.Context) (*Result, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	r := &Result{ctx: ctx, stop: s.conn.watch(ctx)}
	if message, ok := s.execute(&r.handle); !ok {
		defer r.Close()
		return nil, failure(ctx, message)
	}
	for i := range mapping.ColumnCount(&r.handle) {
		if id := mapping.ColumnType(&r.handle, i); id == mapping.TypeVarchar || id == mapping.TypeBlob {
			r.texts = append(r.texts, int(i))
		}
	}
	return r, nil
}

// Next returns the next chunk, or nil at the end. Long cells make it shorter, so that it fits a batch.
func (r *Result) Next() (_ *Chunk, err error) {
	if r.rest == nil {
		r.rest, err = r.fetch()
		if r.rest == nil {
			return nil, err
		}
	}
	rows, size := r.rest.fitting(r.texts)
	if size >= 2*engine.MaxCellBytes { // a cell could not hold its size
		message := fmt.Sprintf("a row would hold %d MB, and the limit for a cell is %d MB", size>>20, engine.MaxCellBytes>>20)
		return nil, &Error{Message: message}
	}
	chunk := *r.rest
	chunk.Rows = rows
	if rows == r.rest.Rows {
		r.rest = nil
	} else {
		chunk.users.Add(1)
		r.rest.first += rows
		r.rest.Rows -= rows
	}
	return &chunk, nil
}

func (r *Result) fetch() (*Chunk, error) {
	handle := C.duckdb_fetch_chunk(*(*C.duckdb_result)(unsafe.Pointer(&r.handle)))
	if handle != nil {
		chunk := chunkOf(handle)
		chunk.users = new(atomic.Int32)
		chunk.users.Store(1)
		return chunk, nil
	}
	if message := mapping.ResultError(&r.handle); message != "" {
		return nil, failure(r.ctx, message)
	}
	return nil, r.ctx.Err()
}

// Each passes visit every chunk that is left.
func (r *Result) Each(visit func(*Chunk)) error {
	for {
		chunk, err := r.Next()
		if chunk == nil {
			return err
		}
		visit(chunk)
		chunk.Close()
	}
}

// Close ends the query.
func (r *Result) Close() {
	r.stop()
	if r.rest != nil {
		r.rest.Close()
	}
	mapping.DestroyResult(&r.handle)
}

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
