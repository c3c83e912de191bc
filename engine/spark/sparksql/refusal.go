package sparksql

import (
	"errors"
	"fmt"

	"decant/engine/diag"
	"decant/engine/rel"
	"decant/engine/sqlgen"
)

// Refusal is what errors.As finds in the error for what cannot run on a cluster with the same meaning.
type Refusal struct {
	// Reason calls the cluster "it" or "there". The hint is in the diag.Error that wraps the Refusal.
	Reason string
}

func (r *Refusal) Error() string { return "cannot run on a cluster: " + r.Reason }

// Is makes a Refusal an errors.ErrUnsupported.
func (*Refusal) Is(target error) bool { return target == errors.ErrUnsupported }

// Refuse returns a Refusal, as an error of usage.
func Refuse(format string, args ...any) *diag.Error {
	return diag.Usagef("%w", &Refusal{Reason: fmt.Sprintf(format, args...)})
}

// RefuseFor returns a Refusal with the reason and the hint of another error.
func RefuseFor(err error) *diag.Error {
	parts := diag.From(err)
	return Refuse("%s", parts.Reason).Hintf("%s", parts.Hint)
}

// refuse fails the query, and returns SQL to go on with.
func (s *spark) refuse(format string, args ...any) string {
	return s.refuseWith(Refuse(format, args...))
}

// refuseWith is refuse for an error that has a hint.
func (s *spark) refuseWith(err error) string {
	s.Fail(err)
	return "NULL"
}

// refused fails the query, and returns a relation to go on with.
func (s *spark) refused(node rel.Node, format string, args ...any) *sqlgen.Relation {
	s.refuse(format, args...)
	return &sqlgen.Relation{Columns: nullColumns(len(node.Schema())), Order: []sqlgen.OrderKey{{SQL: "NULL"}}}
}
