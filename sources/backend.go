package sources

import (
	"context"

	"decant/engine"
	"decant/engine/rel"
	"decant/engine/spec"
)

// Backend is an engine.Backend together with its way of reaching sources and outputs.
type Backend interface {
	engine.Backend
	// Open opens a source for this backend to read.
	Open(ctx context.Context, fields *spec.Value, env Env) (*Input, error)
	// Writer checks that the backend can write to an output, and writes nothing. With audit, the
	// caller depends on every warning and rejected row, and a backend that gathers none refuses.
	Writer(ctx context.Context, fields *spec.Value, env Env, audit bool) (*Writer, error)
}

// Watch wraps the rows of a plan on their way to the output, if they pass through this process.
type Watch func(engine.Stream) engine.Stream

// Writer is an output as one backend writes it.
type Writer struct {
	*Output
	// Restartable says that a run which ends in engine.ErrWrongGuess leaves no trace.
	Restartable bool
	// Run writes the rows of a plan.
	Run func(ctx context.Context, plan rel.Node, pass engine.Pass, watch Watch) error
	// Explain describes how Run would work.
	Explain func(plan rel.Node, pass engine.Pass) (string, error)
}

// InProcess returns the Backend for an engine that has this process read its sources and write its outputs.
func InProcess(backend engine.Backend) Backend { return inProcess{backend} }

type inProcess struct{ engine.Backend }

func (inProcess) Open(ctx context.Context, fields *spec.Value, env Env) (*Input, error) {
	source, err := Sources.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	return source.Open(ctx, env)
}

func (b inProcess) Writer(_ context.Context, fields *spec.Value, env Env, _ bool) (*Writer, error) {
	output, err := OutputOf(fields, env)
	if err != nil {
		return nil, err
	}
	return Streaming(b, output), nil
}

// OutputOf returns the output that some fields declare. It touches nothing.
func OutputOf(fields *spec.Value, env Env) (*Output, error) {
	destination, err := Outputs.Decode(fields, env.Params)
	if err != nil {
		return nil, err
	}
	return destination.Output(env)
}

// Streaming returns the Writer that passes a backend's rows to an output in this process.
func Streaming(backend engine.Backend, output *Output) *Writer {
	return &Writer{
		Output: output, Restartable: output.Atomic,
		Run: func(ctx context.Context, plan rel.Node, pass engine.Pass, watch Watch) error {
			pass.Detailed = pass.Detailed || output.Locates
			writing := pass
			writing.Plan = plan
			if output.Rejects {
				writing.Log = pass.Log.For(engine.OutputStep())
			}
			rows, err := backend.Rows(ctx, plan, pass, output.Use)
			if err != nil {
				return err
			}
			rows = watch(rows).CloseOnce()
			defer rows.Close()
			return output.Write(ctx, plan.Schema(), rows, writing)
		},
		Explain: func(plan rel.Node, pass engine.Pass) (string, error) { return backend.Explain(plan, pass, output.Use) },
	}
}

// MaybeWrongGuess marks an error that may be due to columns or types guessed from the first rows.
// It keeps its message and is also an engine.ErrWrongGuess, so the planner starts over from all rows.
func MaybeWrongGuess(err error) error { return maybeWrongGuess{err} }

type maybeWrongGuess struct{ error }

func (e maybeWrongGuess) Unwrap() []error { return []error{e.error, engine.ErrWrongGuess} }
