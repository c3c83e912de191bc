package steps

import (
	"decant/engine/diag"
	"decant/engine/rel"
)

// Todo names the step that an import leaves in the place of one that it cannot carry over.
const Todo = "todo"

// TodoKind is not among Kinds, since it is there to be replaced and nobody adds one.
var TodoKind = &Kind{
	Name:    Todo,
	Summary: "Stands for a step that an import could not carry over; replace it",
	New:     func() Step { return &todoStep{} },
}

type todoStep struct {
	Type        string   `help:"The type of the step that it stands for"`
	Reason      string   `spec:"required" help:"Why that step was not carried over"`
	OtherInputs []string `help:"The tables that the step read beside these rows"`
	Target      string   `help:"The step that gets these rows, if there were several"`
}

func (s *todoStep) Build(Env, rel.Node) (rel.Node, error) { return nil, Unfinished(s.Type, s.Reason) }

// Unfinished returns the error for a todo step with some type and reason.
func Unfinished(kind, reason string) error {
	return diag.Usagef("the step %s was not imported: %s", kind, reason).Hintf("put steps that do its work in the place of this one")
}
