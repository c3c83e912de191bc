package file

import (
	"cmp"
	"context"
	"io"
	"math"

	"decant/internal/atomicfile"
	"decant/internal/paths"
	"decant/internal/scratch"
	"decant/sources"
	"decant/sources/content"
	"decant/sources/formats"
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
	commit := func() error { return to(ctx, copyOf(waiting)) }
	staging.Add(sources.Staged{Commit: commit, Close: func() { _ = waiting.Close() }, Rank: sources.Stream})
	return waiting, nil
}

// stage returns where an output's bytes go until the commit of all.
func stage(ctx context.Context, staging *sources.Staging, output *sources.Output, now deliver) (io.Writer, error) {
	if output.Atomic {
		return stageFile(staging, output.Writes)
	}
	if output.Writes != "" { // It is opened only at the commit, when other outputs count already.
		if err := atomicfile.Check(output.Writes); err != nil {
			return nil, err
		}
	}
	return stageStream(ctx, staging, now)
}

// staged returns what delivers to an output at the commit of all.
func staged(staging *sources.Staging, output *sources.Output, now deliver) deliver {
	return func(ctx context.Context, write func(io.Writer) error) error {
		w, err := stage(ctx, staging, output, now)
		if err != nil {
			return err
		}
		return write(w)
	}
}

// bookKey is what the sheets of one file have in common, however each spells its path.
type bookKey struct{ paths.ID }

// stageBook returns the book that all outputs to one file add their sheets to.
func stageBook(
	ctx context.Context, staging *sources.Staging, output *sources.Output, now deliver, newBook func(io.Writer) formats.BookWriter,
) (formats.BookWriter, error) {
	return sources.Join(staging, bookKey{paths.Identify(cmp.Or(output.Writes, paths.Stdout))}, func() (formats.BookWriter, error) {
		w, err := stage(ctx, staging, output, now)
		if err != nil {
			return nil, err
		}
		// The book waits for its last sheet here, since a file is compressed in one go.
		waiting, err := scratch.File()
		if err != nil {
			return nil, err
		}
		book := newBook(waiting)
		prepare := func() error {
			if err := book.Close(); err != nil {
				return err
			}
			return content.Compress(w, output.Writes, copyOf(waiting))
		}
		staging.Add(sources.Staged{Prepare: prepare, Close: func() { _ = waiting.Close() }})
		return book, nil
	})
}

// copyOf returns what writes all of a file's content.
func copyOf(file io.ReaderAt) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.Copy(w, io.NewSectionReader(file, 0, math.MaxInt64))
		return err
	}
}
