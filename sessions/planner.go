package sessions

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"decant/engine"
	"decant/engine/formula"
	"decant/engine/rel"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sources"
)

// mode says how many rows a plan is built from.
type mode uint8

const (
	// headMode plans for the sources' first rows alone, for a preview that does not wait.
	headMode mode = iota
	// guessMode guesses columns and types from the first rows. The run checks the
	// guesses that matter and fails with engine.ErrWrongGuess, so a right guess costs no extra pass.
	guessMode
	// exactMode looks at all rows first.
	exactMode
)

// planner builds one recipe's plan. It is the steps.Env.
type planner struct {
	*Session
	recipe.Settings
	ctx    context.Context
	recipe *recipe.Recipe
	mode   mode
	label  string // of the step being built
	seen   *sightings
}

// sightings is what planning has come across.
type sightings struct {
	reads   []string // the places that the sources read
	guessed bool     // some part was planned from the first rows only
}

// stage is a plan up to some step. Its key stands for all that its rows depend on, but for the mode.
type stage struct {
	node rel.Node
	key  string
}

func (s *Session) planner(ctx context.Context, r *recipe.Recipe, mode mode) (*planner, error) {
	settings, err := r.Settings(s.options.Set)
	return &planner{Session: s, Settings: settings, ctx: ctx, recipe: r, mode: mode, seen: &sightings{}}, cmp.Or(s.badEngine, err)
}

func digest(parts ...any) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%#v", parts)))
}

// keyOf stands for some fields with their parameters resolved.
func (p *planner) keyOf(fields *yaml.Node) string {
	text := spec.Fingerprint(fields)
	if resolved, err := p.Params.Expand(text, func(param spec.Param) string { return fmt.Sprintf("%#v", param) }); err == nil {
		text = resolved
	}
	return digest(text, p.Params.Folder, p.Zone.String(), p.readings.Load())
}

// input opens a source, once for the session.
func (p *planner) input(fields *yaml.Node) (*sources.Input, error) {
	key := p.keyOf(fields)
	return shared(p.ctx, p.Session, "open "+key, func() (*sources.Input, error) {
		return remembered(p.Session, p.inputs, key, func() (*sources.Input, error) {
			if p.cluster != nil {
				return sources.OpenOnCluster(p.Session.ctx, p.cluster, fields, p.env())
			}
			declared, err := sources.Sources.Decode(fields, p.Params)
			if err != nil {
				return nil, err
			}
			return declared.Open(p.Session.ctx, p.env())
		})
	})
}

func (p *planner) env() sources.Env {
	return sources.Env{Params: p.Params, Stdout: p.options.Stdout, Zone: p.Zone}
}

func (p *planner) source(fields *yaml.Node) (stage, error) {
	input, err := p.input(fields)
	if err != nil {
		return stage{}, p.locate(fields, "source", err)
	}
	p.seen.reads = append(p.seen.reads, input.Reads...)
	key, lasting := p.keyOf(fields), *p
	lasting.ctx, lasting.label = p.Session.ctx, ""
	if p.options.Interactive {
		lasting.seen = &sightings{}
	}
	node, err := shared(p.ctx, p.Session, digest(key, p.mode), func() (rel.Node, error) {
		return remembered(p.Session, p.built, digest(key, p.mode), func() (rel.Node, error) { return input.Plan(lasting.ctx, &lasting) })
	})
	return stage{node, key}, p.locate(fields, "source", err)
}

// step builds a step over in, or finds it built: an edit leaves the stages before it, and their kept rows, as they are.
func (p *planner) step(in stage, step recipe.Step) (stage, error) {
	if step.Disabled() {
		return in, nil
	}
	kind, err := step.Declared()
	if err != nil {
		return stage{}, p.locate(step.Node, "", err)
	}
	env := *p
	if env.label = kind.Name; !p.options.Interactive {
		env.label = p.recipe.Place(step.Node, kind.Name)
	}
	key := digest(in.key, env.label, p.keyOf(step.Fields()))
	node, err := remembered(p.Session, p.built, digest(key, p.mode), func() (rel.Node, error) {
		before := len(p.seen.reads)
		out, err := kind.Build(&env, step.Fields(), p.Params, in.node)
		if err == nil && p.cluster != nil {
			_, err = p.cluster.Check(out, p.unlabelled())
		}
		if err != nil {
			return nil, err
		}
		p.mu.Lock()
		defer p.mu.Unlock()
		p.opens[key] = slices.Clone(p.seen.reads[before:])
		return rel.NewStep(out, env.label), nil
	})
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen.reads = append(p.seen.reads, p.opens[key]...)
	return stage{node, key}, p.locate(step.Node, kind.Name, err)
}

// locate gives an error its place in the recipe's file. A workbench shows it beside the step instead.
func (p *planner) locate(part *yaml.Node, what string, err error) error {
	if p.options.Interactive {
		return err
	} else if p.recipe.Path == "" {
		what = ""
	}
	return p.recipe.Locate(part, what, err)
}

// chain plans a source and its steps. On failure it returns the last stage that could be built.
func (p *planner) chain(source *yaml.Node, steps []recipe.Step) (stage, error) {
	last, err := p.source(source)
	for i := 0; err == nil && i < len(steps); i++ {
		var next stage
		if next, err = p.step(last, steps[i]); err == nil {
			last = next
		}
	}
	return last, err
}

func (p *planner) pass(head bool) engine.Pass {
	return engine.Pass{Head: head, Retain: true, Zone: p.Zone, Log: engine.NewLog().For(p.label)}
}

// Open implements steps.Env.
func (p *planner) Open(source spec.Source) (rel.Node, error) {
	last, err := p.chain(spec.With(source.Node, "steps", nil), recipe.StepsOf(source.Node))
	return last.node, err
}

// Sample implements planning.Sampler.
func (p *planner) Sample(node rel.Node, visit engine.Emit) (whole bool, err error) {
	if p.cluster != nil {
		return p.sampleOnCluster(node, visit)
	}
	pass := p.pass(p.mode != exactMode)
	// Rows that took work are kept for the run. A source is as quick to read again, unless a grid is to show it.
	if _, isSource := node.(*rel.Scan); !pass.Head && (!isSource || p.options.Interactive) {
		if _, err := p.engine.Keep(p.ctx, node, pass); err != nil {
			return false, err
		}
	}
	err = p.each(node, pass, visit)
	p.seen.guessed = p.seen.guessed || pass.Log.Partial()
	return !pass.Log.Partial(), err
}

// Rows implements steps.Env.
func (p *planner) Rows(node rel.Node, visit engine.Emit) error {
	pass := p.pass(p.mode == headMode)
	if !pass.Head {
		if rel.Guesses(node, rel.UseType) { // kept rows are not checked again
			return engine.ErrWrongGuess
		} else if p.cluster != nil {
			return p.rowsOnCluster(node, visit)
		} else if _, err := p.engine.Keep(p.ctx, node, pass); err != nil {
			return err
		}
	}
	return p.each(node, pass, visit)
}

func (p *planner) each(node rel.Node, pass engine.Pass, visit engine.Emit) error {
	rows, err := p.engine.Rows(p.ctx, node, pass, rel.UseCell)
	if err != nil {
		return err
	}
	return engine.Each(p.ctx, rows, visit)
}

func (p *planner) compiler() formula.Compiler {
	return formula.Compiler{Connect: p.engine.Connect, Params: p.Params, Now: p.started.In(p.Zone)}
}

// Formula implements steps.Env.
func (p *planner) Formula(text spec.Formula, schema rel.Schema) (rel.Expr, error) {
	return p.compiler().Value(p.ctx, string(text), schema)
}

// Condition implements steps.Env.
func (p *planner) Condition(text spec.Formula, schema rel.Schema) (rel.Expr, error) {
	return p.compiler().Condition(p.ctx, string(text), schema)
}
