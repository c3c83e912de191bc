package sessions

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/internal/atomicfile"
	"decant/sessions/recipe"
	"decant/sources"
)

// Report tells how a replay went. It may be read while the replay runs.
type Report struct {
	// Rows counts the rows handed to the output so far.
	Rows atomic.Int64
	// These are set when the replay has ended.
	Output string
	Notes  []engine.Note
}

// job is a recipe that is ready to run.
type job struct {
	*planner
	plan   rel.Node
	output *sources.Output
	// folder is set if a cluster writes the output itself.
	folder *sources.Folder
}

// prepare plans a recipe from its first rows, and again from all if those do not settle it.
func (s *Session) prepare(ctx context.Context, r *recipe.Recipe, mode mode) (*job, error) {
	p, err := s.planner(ctx, r, mode)
	if err != nil {
		return nil, err
	}
	j := &job{planner: p}
	if j.output, err = p.output(r.Get("output")); err != nil {
		return nil, p.locate(r.Get("output"), "output", err)
	}
	if s.cluster != nil {
		if err := j.vet(); err != nil {
			return nil, err
		}
	}
	last, err := p.chain(r.Source(), r.Steps())
	if j.plan = last.node; mode == guessMode && j.mayKnowBetter(err) {
		return s.prepare(ctx, r, exactMode)
	} else if err != nil {
		return nil, err
	}
	return j, j.refuseOverwrite()
}

// mayKnowBetter reports whether a look at all rows could settle an error of planning.
func (j *job) mayKnowBetter(err error) bool {
	usage := diag.AsUsage(err)
	return errors.Is(err, engine.ErrWrongGuess) ||
		usage != nil && j.seen.guessed && (usage.OfType || j.plan != nil && rel.Provisional(j.plan))
}

func (p *planner) output(fields *yaml.Node) (*sources.Output, error) {
	if spec.IsEmpty(fields) {
		fields = spec.Mapping("file", sources.Stdout)
	}
	declared, err := sources.Outputs.Decode(fields, p.Params)
	if err != nil {
		return nil, err
	}
	return declared.Output(p.env())
}

func (j *job) refuseOverwrite() error {
	inputs := append(slices.Clone(j.seen.reads), j.recipe.Path)
	if among(inputs, j.output.Writes) {
		return diag.Usagef("the output %s is also an input; write to another name", j.output.Name)
	} else if among(append(inputs, j.output.Writes), j.options.Rejects) {
		return diag.Usagef("the rejects file %s is also an input or the output; write to another name", j.options.Rejects)
	}
	return nil
}

// among reports whether a place is one of some others: the same file, or else the same name.
func among(places []string, place string) bool {
	file, err := os.Stat(place)
	return place != "" && slices.ContainsFunc(places, func(other string) bool {
		otherFile, _ := os.Stat(other) // it is nil for what is no file
		if err != nil {
			return filepath.Clean(other) == filepath.Clean(place)
		}
		return file.Mode().IsRegular() && os.SameFile(file, otherFile)
	})
}

// Run replays a recipe into its output.
func (s *Session) Run(ctx context.Context, r *recipe.Recipe, report *Report) error {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return err
	}
	defer end()
	if s.options.Engine != "" {
		return s.runOnCluster(ctx, r, report)
	} else if !s.options.Interactive { // a workbench has the exact plan's rows already
		j, err := s.prepare(ctx, r, guessMode)
		if err != nil {
			return err
		}
		// A guess is only worth the risk if the output can be started over.
		if guesses := rel.Guesses(j.plan, j.output.Use); !guesses || j.output.Atomic {
			if err := j.run(report, guesses); !guesses || !errors.Is(err, engine.ErrWrongGuess) {
				return err
			}
		}
	}
	j, err := s.prepare(ctx, r, exactMode)
	if err != nil {
		return err
	}
	return j.run(report, s.options.Interactive)
}

func (j *job) run(report *Report, again bool) error {
	pass := engine.Pass{Retain: again, Zone: j.Zone, Log: engine.NewLog()}
	var backend interface {
		Rows(context.Context, rel.Node, engine.Pass, rel.Use) (engine.Stream, error)
	} = j.engine
	if j.cluster != nil {
		backend = j.cluster
	}
	rows, err := backend.Rows(j.ctx, j.plan, pass, j.output.Use)
	if err != nil {
		return err
	}
	report.Rows.Store(0)
	rows = engine.Map(rows, func(b *engine.Batch, _ *struct{}, emit engine.Emit) error {
		report.Rows.Add(int64(b.Rows))
		return emit(b)
	}).AfterFinish(func() error { return j.conclude(pass.Log) }).CloseOnce()
	defer rows.Close()
	err = j.output.Write(j.ctx, j.plan.Schema(), rows, pass)
	report.Output, report.Notes = j.output.Name, pass.Log.Notes()
	return err
}

// conclude runs after the last row, while the output can still be given up.
func (j *job) conclude(log *engine.Log) error {
	if path := j.options.Rejects; path != "" {
		if err := atomicfile.Write(path, 0o666, log.WriteRejects); err != nil {
			return err
		}
	}
	warnings := slices.DeleteFunc(log.Notes(), func(note engine.Note) bool { return !note.Warning })
	if j.options.Strict && len(warnings) > 0 {
		return fmt.Errorf("stopped by --strict after %s", diag.Count(len(warnings), "warning"))
	}
	return nil
}

// Check plans a recipe against its input's columns, and returns the result's. It writes nothing.
func (s *Session) Check(ctx context.Context, r *recipe.Recipe) (rel.Schema, error) {
	return planned(ctx, s, r, func(j *job) (rel.Schema, error) { return j.plan.Schema(), nil })
}

// Explain describes how a recipe would run. It writes nothing.
func (s *Session) Explain(ctx context.Context, r *recipe.Recipe) (string, error) {
	return planned(ctx, s, r, func(j *job) (string, error) {
		explain := s.engine.Explain
		if s.cluster != nil {
			explain = j.explainOnCluster
		}
		text, err := explain(j.plan)
		return text + "write " + j.output.Name + "\n", err
	})
}

func planned[T any](ctx context.Context, s *Session, r *recipe.Recipe, tell func(*job) (T, error)) (told T, err error) {
	ctx, end, err := s.begin(ctx)
	if err != nil {
		return told, err
	}
	defer end()
	j, err := s.prepare(ctx, r, guessMode)
	if err != nil {
		return told, err
	}
	return tell(j)
}

// Output returns where a recipe's rows would go. It touches nothing.
func (s *Session) Output(r *recipe.Recipe) (*sources.Output, error) {
	p, err := s.planner(s.ctx, r, headMode)
	if err != nil {
		return nil, err
	}
	return p.output(r.Get("output"))
}
