package live

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/infer"
	"decant/engine/rel"
	"decant/internal/atomicfile"
	"decant/sessions/planner"
	"decant/sessions/recipe"
	"decant/sessions/replay"
	"decant/sessions/stages"
	"decant/sources"
)

// window takes the rows that have come through the recipe, and reports whether more are waiting.
// It has a planner of its own, so nothing that it opens, builds or materialises outlives it.
func (f *follower) window(ctx context.Context, r *recipe.Recipe) (more bool, err error) {
	p := planner.New(ctx, f.Planner)
	defer p.Close()
	scope, err := p.Scope(r)
	if err != nil {
		return false, err
	}
	table, log := r.Main(), p.NewLog()
	cut, err := f.feed.Cut(ctx, scope.Env(), log)
	f.Tell(log.Notes())
	if err != nil {
		return false, scope.Locate(table.Source.Fields, "source", err)
	}
	moved := cut.After != f.journal.Position
	f.journal.Position = cut.After
	if cut.Input == nil {
		if moved {
			err = f.journal.Save()
		}
		return cut.More, err
	}
	if cut.Ragged {
		cut.Input = f.withEarlierColumns(cut.Input)
	}
	scope.Substitute(table.Source, cut.Input)
	last, err := scope.Builder(stages.Exact).Table(ctx, table) // rows that have been added cannot be taken back after a wrong guess
	if err != nil {
		return false, err
	}
	return cut.More, f.write(ctx, p.Backend, scope, scope.PlanOf(last))
}

// withEarlierColumns gives a window the columns of those before it, since JSON records need not all have the same keys.
func (f *follower) withEarlierColumns(input *sources.Input) *sources.Input {
	widened := *input
	widened.Plan = func(ctx context.Context, sampler infer.Sampler) (rel.Node, error) {
		node, err := input.Plan(ctx, sampler)
		if err != nil {
			return nil, err
		}
		node = lineUp(node, f.journal.SourceColumns)
		f.journal.SourceColumns = node.Schema().Names()
		if len(node.Schema()) > rel.MaxColumns {
			return nil, fmt.Errorf("%s has had more keys than the limit of %s", input.Name, diag.Count(rel.MaxColumns, "column"))
		}
		return node, nil
	}
	return &widened
}

// lineUp returns node with the named columns first. Those that it lacks are null.
func lineUp(node rel.Node, names []string) rel.Node {
	if has := node.Schema().Names(); len(has) >= len(names) && slices.Equal(has[:len(names)], names) {
		return node
	}
	return rel.NewUnion(&engine.Scan{Source: noRows{}, Columns: rel.Untyped(names)}, node)
}

type noRows struct{}

func (noRows) String() string { return "no rows" }

func (noRows) Rows(context.Context, engine.Pass, []rel.Use) (engine.Stream, error) {
	return engine.Morsels(), nil
}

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
	var report replay.Report
	// The rejects file is left out, since a replay would replace it and addRejects adds to it.
	err = replay.Write(ctx, plan, sources.Streaming(backend, &adding), replay.Options{Strict: f.Replay.Strict}, &report)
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
	} else if plan = lineUp(plan, header); len(plan.Schema()) > len(header) {
		return nil, diag.Errorf("this window has a column %q, which the header of %s lacks", plan.Schema()[len(header)].Name, output.Name).
			Hintf("write jsonl, or fix the columns with fields, select or a pivot's keys")
	}
	return plan, nil
}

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
		return f.journal.Append(output.Writes, int64(header.Len()), size)
	}
	w := &skipping{Writer: f.stream, skip: header.Len()}
	if f.stream == nil {
		f.stream = f.Planner.Stdout
		if output.Writes != "" {
			f.streamFile, err = os.OpenFile(output.Writes, os.O_WRONLY|os.O_APPEND, 0)
			if err != nil {
				return atomicfile.Explain(output.Writes, err)
			}
			f.stream = f.streamFile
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
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err == nil {
		f.rejecting, err = true, errors.Join(log.WriteRejects(&skipping{Writer: file, skip: header.Len()}), file.Close())
	}
	return atomicfile.Explain(path, err)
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
