package live

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/internal/atomicfile"
	"decant/internal/blocking"
	"decant/sessions/planner"
	"decant/sessions/replay"
	"decant/sources"
)

// write runs a window's plan into the output, and records that it is done.
func (f *follower) write(ctx context.Context, backend engine.Backend, scope *planner.Scope, plan planner.Plan) error {
	output, err := sources.AppendTo(scope.Recipe.Output().Fields, scope.Env())
	if err != nil {
		return scope.Locate(scope.Recipe.Output().Fields, "output", err)
	}
	if err := replay.RefuseOverwrite(append(plan.Reads, scope.Recipe.Path), output.Output, f.Replay); err != nil {
		return err
	}
	if output.FixedColumns {
		plan.Node, err = f.underHeader(plan.Node, output.Output)
		if err != nil {
			return err
		}
	}
	adding := *output.Output
	adding.Write = func(ctx context.Context, schema rel.Schema, rows engine.Stream, pass engine.Pass) error {
		rows = rows.AfterFinish(func() error { return f.addRejects(pass.Log) })
		if output.Encode != nil {
			return f.writeText(ctx, output, schema, rows, pass)
		}
		if err := output.Write(ctx, schema, rows, pass); err != nil {
			return err
		}
		return f.journal.Save()
	}
	return f.run(ctx, backend, plan, &adding)
}

// run passes a plan's rows to an output, and tells its notes.
func (f *follower) run(ctx context.Context, backend engine.Backend, plan planner.Plan, output *sources.Output) error {
	var report replay.Report
	// The rejects file is left out, since a replay would replace it and addRejects adds to it.
	err := replay.Write(ctx, plan, sources.Streaming(backend, output), replay.Options{Strict: f.Replay.Strict}, &report)
	f.Tell(report.Notes)
	return err
}

// underHeader lines a result's columns up with the header that the output has already.
func (f *follower) underHeader(plan rel.Node, output *sources.Output) (rel.Node, error) {
	begun := f.stream != nil
	if output.Atomic {
		info, err := os.Stat(output.Writes)
		begun = err == nil && info.Size() > 0
	}
	header := f.journal.OutputColumns
	if !begun || header == nil {
		f.journal.OutputColumns = plan.Schema().Names()
		return plan, nil
	}
	plan = lineUp(plan, header)
	if len(plan.Schema()) > len(header) {
		return nil, diag.Errorf("this window has a column %q, which the header of %s lacks", plan.Schema()[len(header)].Name, output.Name).
			Hintf("write jsonl, or fix the columns with fields, select or a pivot's keys")
	}
	return plan, nil
}

// writeText adds a window to a file through the journal, or else to a pipe or device. Only the first window gives its header.
func (f *follower) writeText(ctx context.Context, output *sources.Appending, schema rel.Schema, rows engine.Stream, pass engine.Pass) (err error) {
	var header bytes.Buffer
	if err := output.Encode(ctx, &header, schema, engine.Morsels(), pass); err != nil {
		return err
	}
	if output.Atomic {
		size, err := f.journal.Stage(func(w io.Writer) error { return output.Encode(ctx, w, schema, rows, pass) })
		if err != nil {
			return err
		}
		return f.journal.Append(f.interrupted, output.Writes, int64(header.Len()), size)
	}
	w := &skipping{Writer: f.stream, skip: header.Len()}
	if f.stream == nil {
		f.stream = f.Planner.Stdout
		if output.Writes != "" {
			f.streamFile, err = f.openToAppend(output.Writes, 0)
			if err != nil {
				return atomicfile.Explain(output.Writes, err)
			}
			f.stream = blocking.Writer(f.interrupted, f.streamFile)
		}
		w = &skipping{Writer: f.stream}
	}
	if err := output.Encode(ctx, w, schema, rows, pass); err != nil {
		return err
	}
	return f.journal.Save()
}

// addRejects adds a window's rejected rows to the file for them.
func (f *follower) addRejects(log *engine.Log) error {
	path := f.Replay.Rejects
	if path == "" {
		return nil
	}
	var header bytes.Buffer
	if info, err := os.Stat(path); err == nil && (info.Size() > 0 || !info.Mode().IsRegular() && f.rejecting) {
		_ = log.Fresh().WriteRejects(&header) // a buffer takes any write
	}
	file, err := f.openToAppend(path, os.O_CREATE)
	if err != nil {
		return atomicfile.Explain(path, err)
	}
	f.rejecting = true
	err = log.WriteRejects(&skipping{Writer: blocking.Writer(f.interrupted, file), skip: header.Len()})
	return atomicfile.Explain(path, errors.Join(err, file.Close()))
}

func (f *follower) openToAppend(path string, flags int) (*os.File, error) {
	return blocking.Call(f.interrupted, func() (*os.File, error) { return os.OpenFile(path, os.O_WRONLY|os.O_APPEND|flags, 0o666) })
}

// skipping leaves out the first bytes that are written to it.
type skipping struct {
	io.Writer
	skip int
}

func (s *skipping) Write(p []byte) (int, error) {
	skipped := min(s.skip, len(p))
	s.skip -= skipped
	size, err := s.Writer.Write(p[skipped:])
	return skipped + size, err
}
