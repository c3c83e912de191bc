package engine

import (
	"context"
	"time"

	"decant/engine/rel"
)

// Pass describes one reading of a relation.
type Pass struct {
	// Head asks each source for its first rows only. One that has more calls Log.MarkPartial.
	Head bool
	// Retain says that the rows may be asked for once more, so a source that can
	// be read only once has to keep them. A pass with Head always sets it.
	Retain bool
	// Thrifty says that the user has not asked for all rows, so a huge table on a server refuses to give them.
	Thrifty bool
	// Detailed asks for each row's position and each cell's form, even where no operator of the plan needs them.
	Detailed bool
	// Counts has the log count the rows of each source and step.
	Counts bool
	// Zone is the recipe's time zone.
	Zone *time.Location
	Log  *Log
	// Plan is set for an output, and is the plan whose rows it is given.
	Plan rel.Node
}

// Bound returns a source's rows as the pass wants them: all, or with Head only the first morsel.
func (p Pass) Bound(rows Stream) Stream {
	if p.Head {
		return Head(rows, p.Log)
	}
	return rows
}

// Backend runs plans. All backends give the same cells for a plan, or refuse it.
type Backend interface {
	// Check refuses a plan that the backend cannot run with the same meaning. The error wraps errors.ErrUnsupported.
	Check(plan rel.Node, pass Pass) error
	// MayRefuse reports whether Check can fail at all.
	MayRefuse() bool
	// Sample passes visit rows from which a node's types and JSON keys can be found, and reports whether they
	// stand for all of its rows. They may be a summary that the backend has made up.
	Sample(ctx context.Context, node rel.Node, pass Pass, visit Emit) (whole bool, err error)
	// Collect passes visit the rows that a step names its columns from, in order.
	// Unless node is a rel.Limit, a row that repeats an earlier one may be left out.
	Collect(ctx context.Context, node rel.Node, pass Pass, visit Emit) error
	// Rows returns the rows of a plan, given what the consumer asks of all its columns.
	Rows(ctx context.Context, plan rel.Node, pass Pass, use rel.Use) (Stream, error)
	// Explain describes how Rows would run.
	Explain(plan rel.Node, pass Pass, use rel.Use) (string, error)
	// Close frees the backend, once none of its streams is open.
	Close()
}
