package file

import (
	"context"
	"io"
	"math"

	"decant/internal/atomicfile"
	"decant/internal/scratch"
	"decant/sources"
)

// deliver passes write the place where an output's bytes go, and makes them count once it has returned.
type deliver func(ctx context.Context, write func(io.Writer) error) error

// stageFile returns where the new content of a file goes until the commit.
func stageFile(staging *sources.Staging, path string) (io.Writer, error) {
	pending, err := atomicfile.Begin(path, 0o666)
	if err != nil {
		return nil, err
	}
	staging.Add(sources.Staged{Prepare: pending.Sync, Commit: pending.Commit, Close: pending.Close, Rank: sources.Rename})
	return pending, nil
}

// stageStream is stageFile for a pipe or a device, which is written only at the commit.
func stageStream(ctx context.Context, staging *sources.Staging, to deliver) (io.Writer, error) {
	waiting, err := scratch.File()
	if err != nil {
		return nil, err
	}
	commit := func() error {
		return to(ctx, func(w io.Writer) error {
			_, err := io.Copy(w, io.NewSectionReader(waiting, 0, math.MaxInt64))
			return err
		})
	}
	staging.Add(sources.Staged{Commit: commit, Close: func() { _ = waiting.Close() }, Rank: sources.Stream})
	return waiting, nil
}

// staged returns what delivers to an output at the commit of all.
func staged(staging *sources.Staging, output *sources.Output, now deliver) deliver {
	return func(ctx context.Context, write func(io.Writer) error) (err error) {
		var w io.Writer
		if output.Atomic {
			w, err = stageFile(staging, output.Writes)
		} else {
			w, err = stageStream(ctx, staging, now)
		}
		if err != nil {
			return err
		}
		return write(w)
	}
}
