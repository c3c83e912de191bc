package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"decant/engine/rel"
)

// ErrWrongGuess says that a row disagrees with the columns or types that were
// guessed from the first rows. The cure is to plan again from all rows.
var ErrWrongGuess = errors.New("a later row does not fit the columns and types of the first rows")

// Pass describes one reading of a relation.
type Pass struct {
	// Head asks each source for its first rows only. One that has more calls Log.MarkPartial.
	Head bool
	// Retain says that the rows will be asked for once more, so a source that can
	// be read only once has to keep them. It always goes with Head.
	Retain bool
	// Zone is the recipe's time zone.
	Zone *time.Location
	Log  *Log
}

// Source is what a rel.Scan reads.
type Source interface {
	fmt.Stringer
	// Rows returns the source's rows. It may leave out the columns that have no use.
	Rows(ctx context.Context, pass Pass, uses []rel.Use) (Stream, error)
}

// Backend runs plans.
type Backend interface {
	// Rows returns the rows of a plan, given what the consumer asks of all its columns.
	Rows(ctx context.Context, plan rel.Node, pass Pass, use rel.Use) (Stream, error)
	// Explain describes how a plan would run.
	Explain(plan rel.Node) (string, error)
}
