package steps

import (
	"slices"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/spec"
)

// respelling is an Env in which a step finds the columns whose names it has in another case, or with other spaces.
// They go by the step's names while it is built, and get their own back afterwards.
type respelling struct {
	Env
	asked []string
	own   map[string]string // each column's own name, by the one that was asked for
	notes []string
}

// build builds a step, and again for each name that it misses.
func (r *respelling) build(step Step, in rel.Node) (rel.Node, error) {
	out, err := step.Build(r.Env, in)
	for name := subjectOf(err); name != "" && !slices.Contains(r.asked, name); name = subjectOf(err) {
		r.asked, r.own, r.notes = append(r.asked, name), map[string]string{}, nil
		out, err = step.Build(r, r.respell(in))
	}
	if err != nil || r.notes == nil {
		return out, err
	}
	schema := out.Schema()
	fields := schema.Refs(schema.All())
	for i, field := range fields {
		// Only the step's first input loses a name here: a join's key keeps the name that it has there.
		own, respelt := r.own[field.Name]
		if respelt && schema.Index(own) < 0 && in.Schema().Index(field.Name) < 0 {
			fields[i].Name = own
		}
	}
	return withNotes(rel.NewProject(out, fields), r.notes), nil
}

// Open implements Env.
func (r *respelling) Open(source spec.Source) (rel.Node, error) {
	other, err := r.Env.Open(source)
	if err != nil {
		return other, err
	}
	return r.respell(other), nil
}

func (r *respelling) respell(in rel.Node) rel.Node {
	schema, known := in.Schema(), len(r.notes)
	fields := schema.Refs(schema.All())
	for _, name := range r.asked {
		at := schema.Alike(name)
		if at < 0 || fields[at].Name != schema[at].Name {
			continue
		}
		fields[at].Name = name
		r.notes = append(r.notes, diag.TakenFor(name, schema[at].Name))
		if _, taken := r.own[name]; !taken {
			r.own[name] = schema[at].Name
		}
	}
	if len(r.notes) == known {
		return in
	}
	return rel.NewProject(in, fields)
}
