package kettle

import (
	"fmt"
	"slices"
	"strings"

	"decant/engine/diag"
	"decant/engine/spec"
	"decant/engine/steps"
	"decant/sessions/recipe"
)

const maxMerges = 2000

// step is the translation of one step, for the hop to one target. Its methods extend its flow.
type step struct {
	*importer
	*node
	*flow
	target *node

	labelled     bool // A recipe step has its name as a note already.
	routed       bool // It chooses the rows for each target itself.
	routesErrors bool // Its translator deals with its error hop.
}

// flowOn returns the rows on a hop. It translates the steps before the hop the first time that it is asked.
func (m *importer) flowOn(h hop) *flow {
	if m.flows[h] != nil {
		return m.flows[h]
	}
	s := &step{importer: m, node: h.from, flow: &flow{}, target: h.to}
	if s.choosesRows() || s.readers() < 2 {
		s.run()
	} else {
		if m.results[h.from] == nil {
			s.run()
			m.share(s.flow, h.from)
			m.results[h.from] = s.flow
		}
		s.flow = s.branch(m.results[h.from]).flow
	}
	if s.target == nil && s.output.Fields == nil {
		s.formatAll()
	}
	s.distribute()
	if s.refused {
		s.replaceWithTodo()
	}
	m.flows[h] = s.flow
	return s.flow
}

// input returns the rows that come from another step. They get a table if this step reads them for each of several targets.
func (s *step) input(from *node) *flow {
	f := s.flowOn(hop{from, s.node})
	if s.choosesRows() && s.readers() > 1 {
		s.share(f, from)
	}
	return f
}

func (s *step) run() {
	t := s.translator()
	if t.role&twoSided == 0 && t.translate != nil {
		s.merge(s.from)
	}
	switch {
	case t.translate == nil:
		s.refuse("there is no translation for this type of step")
	case t.role&needsRows != 0 && s.from == nil:
		s.refuse("no hop leads to it")
	default:
		t.translate(s)
		s.checkSettings(t.role)
	}
	s.claimOutput()
	if s.merges > maxMerges { // A plan is walked along every path, and each split that meets again doubles them.
		s.refuse("its rows would come by more than the limit of %s", diag.Count(maxMerges, "path"))
	}
	if s.problems != nil {
		s.replaceWithTodo()
	}
	s.dropScaffold()
}

// claimOutput refuses an output that an earlier step writes too.
func (s *step) claimOutput() {
	if s.output.Fields == nil || s.refused {
		return
	}
	place := s.output.Fields.Only("file", "sheet", "database", "table").Fingerprint()
	if other := s.writers[place]; other != nil {
		s.refuse("%q writes to the same place, and a recipe writes each file or table once", other.name)
		return
	}
	s.writers[place] = s.node
}

// replaceWithTodo puts a todo step in the place of all that was made for this one. Nothing is known of the columns after it.
func (s *step) replaceWithTodo() {
	var reasons, inputs []string
	for _, problem := range s.problems {
		reasons = append(reasons, problem.Reason)
	}
	fields := []any{"type", spec.Plain(s.kind), "reason", spec.Plain(strings.Join(reasons, "; "))}
	if s.from == nil {
		s.flow = &flow{table: recipe.Table{Source: recipe.Source{Fields: spec.Mapping("inline", []*spec.Value{spec.Mapping(steps.Todo, "")})}}}
	} else {
		s.flow = s.branch(s.input(s.from[0])).flow
		for _, other := range s.from[1:] {
			inputs = append(inputs, s.share(s.input(other), other))
		}
	}
	if inputs != nil {
		fields = append(fields, "other_inputs", inputs)
	}
	if s.target != nil && s.choosesRows() && len(s.to) > 1 {
		fields = append(fields, "target", spec.Plain(s.target.name))
		s.routed = true
	}
	s.labelled = false
	s.add(steps.Todo, fields...)
	s.columns, s.open = nil, true
	if s.to != nil {
		s.note("the steps after it are translated with no knowledge of its fields, as after a query")
	}
}

// toErrors reports whether the rows are those for the error hop. A translator that asks deals with that hop.
func (s *step) toErrors() bool {
	s.routesErrors = true
	return s.target != nil && s.target == s.errorsTo
}

// errorFields adds those fields that the error handling names, given the formula for each.
func (s *step) errorFields(count, descriptions, fields, codes string) {
	s.refuseSet(s.errors, "max_errors", "max_pct_errors")
	add := func(tag string, as kind, formula string) {
		if name := s.errors.get(tag); name != "" {
			s.derive(s.freeName(name), format{kind: as}, formula)
		}
	}
	add("nr_valuename", integer, count)
	add("descriptions_valuename", text, descriptions)
	add("fields_valuename", text, fields)
	add("codes_valuename", text, codes)
}

// distribute keeps the target's share of the rows, where a step hands them out in turn and does not copy them.
func (s *step) distribute() {
	targets := slices.DeleteFunc(slices.Clone(s.to), func(n *node) bool { return n == s.errorsTo })
	turn := slices.Index(targets, s.target)
	if s.routed || len(targets) < 2 || turn < 0 || s.off("distribute") {
		return
	}
	s.note("it deals its rows out in turn to %d steps, and so does the recipe", len(targets))
	row := s.numberRows()
	s.filter(fmt.Sprintf("(%s - 1) %% %d = %d", row.ref(), len(targets), turn))
	s.drop(row.name)
}

// refuse records that the step cannot be carried over. Translation goes on, so that one import reports every problem.
func (s *step) refuse(format string, args ...any) { s.refuseWith(diag.Errorf(format, args...)) }

// refuseWith is refuse for a problem that has a hint.
func (s *step) refuseWith(problem *diag.Error) {
	s.refused = true
	problem.Steps = []diag.Step{s.label()}
	isSame := func(known *diag.Error) bool { return known.Reason == problem.Reason && known.Hint == problem.Hint }
	if !slices.ContainsFunc(s.problems, isSame) {
		s.problems = append(s.problems, problem)
		s.refusals = append(s.refusals, problem)
	}
}

// note records a small difference between the step and its translation.
func (s *step) note(format string, args ...any) { s.addNote(s.label(), diag.Notef(format, args...)) }
