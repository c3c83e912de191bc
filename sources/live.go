package sources

import (
	"context"
	"io"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sources/tail"
)

// Feed is a source that keeps growing, for a live run.
type Feed struct {
	// Place names the source for good, and holds no password. It is empty for a pipe, which cannot be resumed.
	Place string
	// Home is where a recipe's source stays when it is edited: the file, or the database.
	Home string
	// Counted is set, before Start, if the rows are added up. A row that was edited is then not given again.
	Counted bool
	// Selection is what else a position depends on, such as a query.
	Selection string
	// Start opens the source at a position.
	Start func(at Position) error
	// Cut returns the rows that have come since the last cut.
	Cut func(ctx context.Context, env Env, log *engine.Log) (Cut, error)
	// Ended is closed, after Start, when the next cut takes the last rows. It is nil for what never ends.
	Ended <-chan struct{}
	Close func()
}

// Cut is the rows of one window.
type Cut struct {
	// Input is nil if no rows have come.
	Input *Input
	After Position
	// More says that further rows are waiting already.
	More bool
	// Ragged says that the columns are the keys that these rows happen to have.
	Ragged bool
}

// Position is how far a feed has been read.
type Position struct {
	File tail.Position `json:"file,omitzero"`
	// Cursor is the value of a Column up to which a table is done with.
	Column string `json:"column,omitzero"`
	Cursor string `json:"cursor,omitzero"`
	// Taken holds digests of the rows above it that have been taken, and Columns the names that their cells had.
	Taken   string `json:"taken,omitzero"`
	Columns string `json:"columns,omitzero"`
}

// Followable is a Source that can be a Feed.
type Followable interface {
	// Feed returns the feed, not yet started. fields are those that the source was decoded from.
	Feed(ctx context.Context, fields *spec.Value, env Env) (*Feed, error)
}

// Follow checks that a source can be followed, and returns its feed, not yet started.
func Follow(ctx context.Context, fields *spec.Value, env Env) (*Feed, error) {
	declared, err := Sources.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	source, ok := declared.(Followable)
	if !ok {
		return nil, diag.Usagef("--every follows standard input, a file, or a table with a cursor, and --once the last two")
	}
	return source.Feed(ctx, fields, env)
}

// Appending is an output that a live run adds to, window after window.
type Appending struct {
	// Output adds rows by Write, unless there is Encode.
	*Output
	// Encode is set for a file. It writes rows as a whole file: what it writes for no rows is the header.
	Encode Encode
	// FixedColumns says that all rows have to have the same columns.
	FixedColumns bool
}

// Encode writes all rows of a stream as a file. It need not close the stream if it fails.
type Encode func(ctx context.Context, w io.Writer, schema rel.Schema, rows engine.Stream, pass engine.Pass) error

// Appendable is a Destination that can be added to.
type Appendable interface {
	Appending(env Env) (*Appending, error)
}

// AppendTo checks that an output can be added to. It touches nothing.
func AppendTo(fields *spec.Value, env Env) (*Appending, error) {
	declared, err := Outputs.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	output, ok := declared.(Appendable)
	if !ok {
		return nil, diag.Usagef("--once and --every cannot add rows to this kind of output")
	}
	return output.Appending(env)
}
