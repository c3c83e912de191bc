package planner

import (
	"fmt"

	"decant/engine/formula"
	"decant/engine/spec"
	"decant/sessions/recipe"
)

// resolver reads each included recipe, and works each parameter's formula out, once until the next Refresh.
func (p *Planner) resolver() recipe.Resolver {
	return recipe.Resolver{
		Load: func(path string) (*recipe.Recipe, error) {
			return remembered(p, "load "+path, func() (*recipe.Recipe, error) { return recipe.LoadIncluded(path) })
		},
		Evaluate: func(text string, settings recipe.Settings) (string, error) {
			return remembered(p, "evaluate "+settings.Fingerprint(spec.Scalar(text)), func() (string, error) {
				return p.compiler(settings).Constant(p.ctx, text)
			})
		},
	}
}

func (p *Planner) compiler(settings recipe.Settings) formula.Compiler {
	return formula.Compiler{Connect: p.Local.Connect, Params: settings.Params, Now: p.started.In(settings.Zone)}
}

// remembered returns what some work gave when it first succeeded.
func remembered[T any](p *Planner, key string, work func() (T, error)) (T, error) {
	key = fmt.Sprint(p.refreshes.Load(), key)
	if known, ok := p.resolved.Load(key); ok {
		return known.(T), nil
	}
	return shared(p.ctx, p, key, func() (T, error) {
		made, err := work()
		if err == nil {
			p.resolved.Store(key, made)
		}
		return made, err
	})
}
