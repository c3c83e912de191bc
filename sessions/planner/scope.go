package planner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strconv"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/sessions/recipe"
	"decant/sessions/stages"
	"decant/sources"
)

// Scope is one recipe, with its parameters resolved, in a planner.
type Scope struct {
	recipe.Bound
	planner *Planner
}

// Scope resolves a recipe's parameters and time zone.
func (p *Planner) Scope(r *recipe.Recipe) (*Scope, error) {
	bound, err := r.Bind(p.Options.Set, p.resolver())
	if err != nil {
		return nil, err
	}
	return &Scope{Bound: bound, planner: p}, nil
}

// Family returns the scope, and those of the recipes that it includes.
func (s *Scope) Family() (family []*Scope) {
	for _, member := range s.Bound.Family(s.planner.resolver()) {
		family = append(family, &Scope{Bound: member, planner: s.planner})
	}
	return family
}

// Env returns what the recipe's sources and outputs may ask of the session.
func (s *Scope) Env() sources.Env {
	options := s.planner.Options
	return sources.Env{
		Params: s.Params, Zone: s.Zone, ZoneUnset: s.ZoneUnset, Origins: s.planner.origins,
		Files: options.Files, Queries: &s.planner.Queries, Stdout: options.Stdout, AskPassword: options.AskPassword,
	}
}

// key identifies some fields by what they come to, and by whatever else is given.
func (s *Scope) key(fields *spec.Value, more ...any) stages.Key {
	text := fmt.Appendf(nil, "%q %d %#v", s.Fingerprint(fields), s.planner.refreshes.Load(), more)
	return s.planner.Cache.Unspent(stages.Key(fmt.Sprintf("%x", sha256.Sum256(text))))
}

// Input opens a source, once for the planner.
func (s *Scope) Input(ctx context.Context, source recipe.Source) (*sources.Input, error) {
	return s.input(ctx, s.key(source.Fields), source)
}

func (s *Scope) input(ctx context.Context, key stages.Key, source recipe.Source) (*sources.Input, error) {
	p := s.planner
	return shared(ctx, p, "open "+string(key), func() (*sources.Input, error) {
		if input := p.Cache.Input(key); input != nil {
			return input, nil
		}
		input, err := p.Backend.Open(p.ctx, source.Fields, s.Env())
		if err == nil {
			p.Cache.AddInput(key, input)
		}
		return input, err
	})
}

// Opened returns a source's input if it is open already, and otherwise nil.
func (s *Scope) Opened(source recipe.Source) *sources.Input {
	return s.planner.Cache.Input(s.key(source.Fields))
}

// Substitute makes plans read the given input in the place of a source that has not been opened.
func (s *Scope) Substitute(source recipe.Source, input *sources.Input) {
	s.planner.Cache.AddInput(s.key(source.Fields), input)
}

// Afresh opens a source even if it is open already, and returns the source that stands for this reading of it.
func (s *Scope) Afresh(ctx context.Context, source recipe.Source) (recipe.Source, error) {
	reading := source.WithText("reading", strconv.FormatInt(s.planner.readings.Add(1), 10))
	_, err := s.input(ctx, s.key(reading.Fields), source)
	return reading, err
}

// Reads returns the places that a stage's sources read.
func (s *Scope) Reads(stage stages.Stage) (places []string) {
	for _, key := range stage.Sources {
		if input := s.planner.Cache.Input(key); input != nil {
			places = append(places, input.Reads...)
		}
	}
	return places
}

// Locate gives an error about a part of the recipe its line, and that part's name.
func (s *Scope) Locate(part *spec.Value, name string, err error) error {
	if s.isBare() || s.Recipe.Path == "" {
		return err
	}
	return s.Recipe.Locate(part, name, err)
}

// isBare reports whether messages leave out the recipe's lines. The steps of another recipe are on no screen.
func (s *Scope) isBare() bool { return s.planner.Options.BareSteps && !s.IsIncluded() }

// label returns what the notes and errors of a running step call it.
func (s *Scope) label(step recipe.Step) diag.Step {
	if s.isBare() {
		return diag.Step{Name: step.Name()}
	}
	return s.Recipe.Label(step.Entry(), step.Name())
}

// BeginScope is Begin for work on one recipe, whose scope it also returns.
func (p *Planner) BeginScope(ctx context.Context, r *recipe.Recipe) (_ context.Context, _ *Scope, end func(), err error) {
	ctx, end, err = p.Begin(ctx)
	if err != nil {
		return nil, nil, nil, err
	}
	scope, err := p.Scope(r)
	if err != nil {
		end()
		return nil, nil, nil, err
	}
	return ctx, scope, end, nil
}
