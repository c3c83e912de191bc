package sessions

import (
	"decant/engine/rel"
	"decant/engine/sandbox"
	"decant/engine/spec"
)

// Query implements steps.Env.
func (p *planner) Query(text spec.Template, tables []rel.Table) (rel.Node, error) {
	return sandbox.Plan(p.ctx, string(text), p.Params, p.Zone, tables)
}
