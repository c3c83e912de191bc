package planner

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"decant/engine"
	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sandbox"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/stages"
)

// Builder builds a recipe's stages in one mode, or finds them built.
// An edit leaves the stages before it, and their materialised rows, as they are.
type Builder struct {
	*Scope
	Mode stages.Mode
	// Thrifty makes it fail with a *sources.Withheld where it would read a huge table.
	Thrifty bool
	// guessed is set once some part has been planned from the first rows only.
	guessed *atomic.Bool
	// readers holds how often each named table is read. One that is read again is materialised.
	readers map[string]int
	tables  sync.Map // the stages of the named tables, by name
}

// Builder returns the builder for a mode.
func (s *Scope) Builder(mode stages.Mode) *Builder {
	return &Builder{Scope: s, Mode: mode, guessed: new(atomic.Bool)}
}

// ThriftyBuilder returns the builder that looks at all rows, but not at those of a huge table.
func (s *Scope) ThriftyBuilder() *Builder {
	b := s.Builder(stages.Exact)
	b.Thrifty = true
	return b
}

// Table plans a source and its steps. With an error, it returns the last stage that could be built.
func (b *Builder) Table(ctx context.Context, table recipe.Table) (stages.Stage, error) {
	if slices.ContainsFunc(table.Steps, hasFormula) {
		b.planner.Local.Warm() // while the source is opened
	}
	last, err := b.Source(ctx, table.Source)
	if err != nil {
		return stages.Stage{}, err
	}
	return b.steps(ctx, last, table.Steps)
}

func (b *Builder) steps(ctx context.Context, last stages.Stage, list []recipe.Step) (stages.Stage, error) {
	for _, step := range list {
		next, err := b.Step(ctx, last, step)
		if err != nil {
			return last, err
		}
		last = next
	}
	return last, nil
}

func hasFormula(step recipe.Step) bool {
	kind, err := step.Kind()
	return err == nil && !step.Disabled() && slices.ContainsFunc(kind.Fields().Fields, func(field spec.Field) bool {
		return field.Shape == spec.FormulaShape && step.Fields().Get(field.Name) != nil
	})
}

// Source plans a source's typed rows. With an error of planning, the stage still has its key.
func (b *Builder) Source(ctx context.Context, source recipe.Source) (stages.Stage, error) {
	if name, ok := source.From(); ok {
		return b.named(ctx, name)
	}
	if source.Includes() {
		return b.includedRows(ctx, source)
	}
	p, key := b.planner, b.key(source.Fields)
	input, err := b.input(ctx, key, source)
	if err != nil {
		return stages.Stage{}, b.Locate(source.Fields, "source", err)
	}
	stage, err := shared(ctx, p, fmt.Sprint("plan ", key, b.Mode, b.Thrifty), func() (stages.Stage, error) {
		if stage, built := p.Cache.Plan(key, b.Mode); built {
			return stage, nil
		}
		node, err := input.Plan(p.ctx, &stepEnv{builder: b, ctx: p.ctx})
		if err != nil {
			return stages.Stage{}, err
		}
		return p.Cache.AddPlan(stages.Stage{Key: key, Node: node, Sources: []stages.Key{key}}, b.Mode), nil
	})
	stage.Key = key
	return stage, b.Locate(source.Fields, "source", err)
}

// Step plans a step over the stage before it. With an error of planning, the stage still has its key.
func (b *Builder) Step(ctx context.Context, in stages.Stage, step recipe.Step) (stages.Stage, error) {
	if step.Disabled() {
		return in, nil
	}
	kind, err := step.Kind()
	if err != nil {
		return stages.Stage{}, b.Locate(step.Entry(), "", err)
	}
	env := &stepEnv{builder: b, ctx: ctx, step: b.label(step), input: in.Key, sources: slices.Clone(in.Sources)}
	p, key := b.planner, b.key(step.Fields(), in.Key, env.step, b.definitions(step.Reads()))
	if stage, built := p.Cache.Plan(key, b.Mode); built {
		return stage, nil
	}
	node, err := kind.Build(env, step.Fields(), b.Params, in.Node)
	if err == nil {
		err = p.Backend.Check(node, env.pass(false))
	}
	if err != nil {
		return stages.Stage{Key: key}, b.Locate(step.Entry(), kind.Name, err)
	}
	return p.Cache.AddPlan(stages.Stage{Key: key, Node: rel.NewStep(node, env.step), Sources: env.sources}, b.Mode), nil
}

// Pass returns a pass whose rows are to be kept for later steps, whatever those will need.
func (s *Scope) Pass(head bool) engine.Pass {
	return engine.Pass{Head: head, Retain: true, Detailed: true, Counts: s.planner.Options.CountRows, Zone: s.Zone, Log: s.planner.NewLog()}
}

// Pass is Scope.Pass, and thrifty if the builder is.
func (b *Builder) Pass(head bool) engine.Pass {
	pass := b.Scope.Pass(head)
	pass.Thrifty = b.Thrifty
	return pass
}

// stepEnv is the steps.Env of one step, or the infer.Sampler of one source.
type stepEnv struct {
	builder *Builder
	ctx     context.Context
	step    diag.Step
	input   stages.Key
	sources []stages.Key // those of the step's input, and those that it has opened
}

func (e *stepEnv) pass(head bool) engine.Pass {
	pass := e.builder.Pass(head)
	pass.Log = pass.Log.For(e.step)
	return pass
}

func (e *stepEnv) Open(source spec.Source) (rel.Node, error) {
	last, err := e.builder.Table(e.ctx, recipe.TableOf(source.Value))
	e.sources = append(e.sources, last.Sources...)
	return last.Node, err
}

func (e *stepEnv) Sample(node rel.Node, visit engine.Emit) (whole bool, err error) {
	p, pass := e.builder.planner, e.pass(e.builder.Mode != stages.Exact)
	if p.Options.KeepRows && !pass.Head {
		if _, err := p.Local.Materialize(e.ctx, node, pass); err != nil {
			return false, err
		}
	}
	whole, err = p.Backend.Sample(e.ctx, node, pass, visit)
	if !whole {
		e.builder.guessed.Store(true)
	}
	if e.builder.Mode == stages.Guess && mayComeFromGuess(err) && engine.Guesses(node, rel.UseType) {
		return false, engine.ErrWrongGuess
	}
	return whole, err
}

func (e *stepEnv) Rows(node rel.Node, visit engine.Emit) error {
	pass := e.pass(e.builder.Mode == stages.Head)
	if !pass.Head && engine.Guesses(node, rel.UseType) {
		// Collect materialises the rows, and later passes read those without checking any guess. So they need exact types.
		return engine.ErrWrongGuess
	}
	return e.builder.planner.Backend.Collect(e.ctx, node, pass, visit)
}

func (e *stepEnv) Formula(text spec.Formula, schema rel.Schema) (rel.Expr, error) {
	return e.builder.planner.compiler(e.builder.Settings).Value(e.ctx, string(text), schema)
}

func (e *stepEnv) FormulaForEach(text spec.Formula, schema rel.Schema, columns []int) ([]rel.Expr, error) {
	return e.builder.planner.compiler(e.builder.Settings).ValueForEach(e.ctx, string(text), schema, columns)
}

func (e *stepEnv) Condition(text spec.Formula, schema rel.Schema) (rel.Expr, error) {
	return e.builder.planner.compiler(e.builder.Settings).Condition(e.ctx, string(text), schema)
}

func (e *stepEnv) Query(text spec.Template, tables []rel.Table) (rel.Node, error) {
	return sandbox.Plan(e.ctx, string(text), e.builder.Params, e.builder.Zone, tables)
}
