package store

import (
	"context"
	"errors"
	"io"

	"decant/engine"
)

// Inspect shows look every batch of a stream, in order, and returns the rows again.
func Inspect(ctx context.Context, rows engine.Stream, columns int, look func(*engine.Batch)) (engine.Stream, error) {
	table := NewTable(columns)
	err := table.Append(ctx, engine.InOrder(rows, func(b *engine.Batch, emit engine.Emit) error {
		look(b)
		return emit(b)
	}))
	if err != nil {
		return engine.Stream{}, err
	}
	return table.Rows(), nil
}

// Peek stores a stream's first rows, until it has more than some rows or bytes. It returns those, all rows of the stream again,
// and whether the first are all that there is. If it fails, it closes the stream.
func Peek(
	ctx context.Context, rows engine.Stream, columns int, mostRows, mostBytes int64,
) (first *Table, again engine.Stream, whole bool, err error) {
	first = NewTable(columns)
	for err == nil && first.Len() <= mostRows && first.Bytes() <= mostBytes {
		var morsel engine.Morsel
		morsel, err = rows.Next()
		if err == nil {
			err = first.Append(ctx, engine.Morsels(morsel))
		}
	}
	if err == nil {
		return first, engine.Chain(first.Rows(), rows), false, nil
	}
	defer rows.Close()
	if errors.Is(err, io.EOF) {
		err = rows.Finish()
	}
	return first, first.Rows(), true, err
}
